//! Finding other people in a set of photos, by their embeddings.

use super::groups::{grow, medoid, refusal};
use crate::features::{DIMENSIONS, Sample};
use crate::simd::dot;
use crate::template::{EmbeddingCalibration, Recipe, SetError};

/// The standard score from which an image joins a group. One stranger in 400 reaches it.
const SAME_PERSON: f64 = 2.8;
/// Under this score, which most strangers are, two images are taken for two people with no more to go by.
const STRANGER: f64 = 1.5;
/// Two images alone must be under this score, since refusing them leaves nothing to enrol.
const FAR_STRANGER: f64 = 1.0;
/// An image that is fainter than this may fail to match its own set, and proves nothing by that.
const CLEAR_FACE: f32 = 9.0;

/// The embeddings of a set.
pub(super) struct Faces<'a> {
    samples: &'a [Sample],
    calibration: &'a EmbeddingCalibration,
    /// The column and the strength of each sample in which the network saw a face.
    embeddings: Vec<Option<([f32; DIMENSIONS], f32)>>,
}

/// Refuses a probe in which some image clearly shows another person than the rest. Only embeddings can tell that of a
/// probe by itself; with patches alone it comes out in the search.
pub fn check_probe(recipe: &Recipe, samples: &[Sample]) -> Result<(), SetError> {
    let Some(faces) = Faces::new(recipe, samples) else { return Ok(()) };
    let (group, others) = faces.largest_group(&(0..samples.len()).collect::<Vec<_>>());
    let is_stranger = |(image, score): (&usize, Option<f64>)| {
        faces.strength(*image) >= CLEAR_FACE && score.is_some_and(|score| score < STRANGER)
    };
    if others.iter().zip(faces.scores(&group, &others)).any(is_stranger) { Err(SetError::MixedProbe) } else { Ok(()) }
}

impl<'a> Faces<'a> {
    /// `None` unless most of the samples have an embedding of a face.
    pub fn new(recipe: &'a Recipe, samples: &'a [Sample]) -> Option<Self> {
        let calibration = &recipe.settings().embedding.as_ref()?.calibration;
        let faces = samples.iter().map(|sample| sample.embedding.as_ref().filter(|one| one.shows_a_face()));
        let embeddings: Vec<_> = faces.map(|face| face.map(|one| (one.column(), one.strength()))).collect();
        (2 * embeddings.iter().flatten().count() > samples.len()).then_some(Self { samples, calibration, embeddings })
    }

    /// The images that do not show the person of `known` or, with none known, the person who is in most of them.
    /// `rescue` says which of some images match a group by their patches, as dark ones may when their embeddings fail.
    pub fn strays(
        &self,
        known: &[usize],
        rescue: impl Fn(&[usize], &[usize]) -> Vec<usize>,
    ) -> Result<Vec<usize>, SetError> {
        let all: Vec<usize> = (0..self.samples.len()).collect();
        let (group, mut strays) = match known {
            [] => self.largest_group(&all),
            _ => grow(known, &all, |group, others| self.matching(group, others)),
        };
        let rescued = if strays.is_empty() { Vec::new() } else { rescue(&group, &strays) };
        strays.retain(|image| !rescued.contains(image));
        if !known.is_empty() || 2 * strays.len() < all.len() {
            return Ok(strays);
        }
        // At exactly half, the group must have no equal. Of two images that are not clearly two people, one is kept.
        let rival = self.largest_group(&strays).0;
        let is_unrivalled = match all.len() {
            2 => {
                all.iter().any(|&image| self.strength(image) < CLEAR_FACE)
                    || self.scores(&group, &strays)[0] >= Some(FAR_STRANGER)
            }
            _ => rival.len() < strays.len(),
        };
        if 2 * strays.len() == all.len() && is_unrivalled {
            Ok(strays)
        } else {
            Err(refusal(self.samples, [group, rival]))
        }
    }

    fn largest_group(&self, images: &[usize]) -> (Vec<usize>, Vec<usize>) {
        // Only a match lends support, and between equals the clearer face is the better start.
        let support = |image: usize, other: usize| {
            let cosine =
                self.embeddings[image].zip(self.embeddings[other]).map_or(0.0, |((a, _), (b, _))| cosine(&a, &b));
            cosine.max(0.0).powi(3) + 1e-4 * f64::from(self.strength(image))
        };
        grow(&[medoid(images, support)], images, |group, others| self.matching(group, others))
    }

    fn matching(&self, group: &[usize], others: &[usize]) -> Vec<usize> {
        let scored = others.iter().zip(self.scores(group, others));
        scored.filter(|(_, score)| *score >= Some(SAME_PERSON)).map(|(&image, _)| image).collect()
    }

    /// The standard score of the mean cosine of each of `others` with a group's images (average linkage). The cosine
    /// with their mean would rise for everyone once a stranger had joined.
    fn scores(&self, group: &[usize], others: &[usize]) -> Vec<Option<f64>> {
        let (mut sum, mut strengths, mut count) = ([0.0; DIMENSIONS], 0.0, 0.0);
        for (column, strength) in group.iter().filter_map(|&image| self.embeddings[image].as_ref()) {
            sum.iter_mut().zip(column).for_each(|(sum, value)| *sum += value / dot(column, column).sqrt());
            (strengths, count) = (strengths + strength, count + 1.0);
        }
        let score = |&image: &usize| {
            let (column, strength) = self.embeddings[image].as_ref().filter(|_| count > 0.0)?;
            Some(self.calibration.standard_score(
                (dot(&sum, column) / count / dot(column, column).sqrt()).into(),
                [strengths / count, *strength],
            ))
        };
        others.iter().map(score).collect()
    }

    fn strength(&self, image: usize) -> f32 {
        self.embeddings[image].map_or(0.0, |(_, strength)| strength)
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f64 {
    (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).into()
}
