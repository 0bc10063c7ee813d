//! Finding other people in a set by its patches.
//!
//! One person's images can be as far apart as two strangers', when they are blurred or lit from opposite sides. So an
//! image is taken for someone else's only where the rest of the set shows that the patches can tell.

use rayon::prelude::*;

use super::groups::{grow, medoid, refusal};
use crate::decision::Evidence;
use crate::features::Sample;
use crate::template::{Compression, Distance, PatchSelection, Probe, Recipe, SetError, Template, View, measure};

/// The standard score from which an image joins a group.
const SAME_PERSON: f64 = 4.5;
/// From this score an image is likely of a group, but must not join it: one stranger would draw in all their images.
const LIKELY: f64 = 3.0;
/// Under this score an image is as far from a group as strangers are.
const STRANGER: f64 = 2.2;
/// Most strangers are under this score. From so many images that is proof of a crowd.
const UNRELATED: f64 = 1.0;
const SMALLEST_CROWD: usize = 12;
/// From this smoothness, one person under many lights looks the same as a crowd.
const BLURRED: f64 = 0.6;
/// The patches can tell people apart where the typical image of a group scores this well against the rest of it.
const TELLING: f64 = 6.0;

/// The views of a set under a recipe with a calibration. Each must have its margins.
pub(super) struct Patches<'a> {
    recipe: &'a Recipe,
    views: &'a [&'a View],
    /// Each image by itself.
    probes: Vec<Option<Probe>>,
}

impl<'a> Patches<'a> {
    pub fn new(recipe: &'a Recipe, views: &'a [&'a View]) -> Self {
        let probe = |view: &&View| Probe::of_views(recipe, &[view], &PatchSelection::default()).ok();
        Self { recipe, views, probes: views.par_iter().map(probe).collect() }
    }

    /// How many images are not even likely to show the person of the largest group.
    pub fn unplaced(&self) -> usize {
        let (group, others) = self.group_of(&[], &(0..self.views.len()).collect::<Vec<_>>());
        self.scores(&group, &others).into_iter().filter(|&score| score < Some(LIKELY)).count()
    }

    /// The images that clearly do not show the person of `known` or, with none known, the person who is in most of them.
    pub fn strays(&self, samples: &[Sample], known: &[usize]) -> Result<Vec<usize>, SetError> {
        let all: Vec<usize> = (0..self.views.len()).collect();
        let (group, others) = self.group_of(known, &all);
        let scores = self.scores(&group, &others);
        // Under changing light, most of one person's images are a little nearer than strangers are.
        let unrelated = scores.iter().flatten().filter(|&&score| score < UNRELATED).count();
        if known.is_empty()
            && all.len() >= SMALLEST_CROWD
            && 2 * unrelated > all.len()
            && group.len() < 3
            && self.is_sharp(group[0])
        {
            return Err(SetError::Crowd);
        }
        let scored = others.iter().zip(scores);
        let strays: Vec<_> =
            scored.filter(|(_, score)| score.is_some_and(|score| score < STRANGER)).map(|(&at, _)| at).collect();
        // Several images of one light can each miss a group that they match together.
        if strays.is_empty() || !self.can_tell(&group) || self.score_together(&group, &strays) >= Some(STRANGER) {
            return Ok(Vec::new());
        }
        let (strays, _) = grow(&strays, &others, |strays, others| self.matching(strays, others));
        if !known.is_empty() || 2 * strays.len() < all.len() {
            return Ok(strays);
        }
        Err(refusal(samples, [group, self.group_of(&[], &strays).0]))
    }

    /// Those of `others` that match a group.
    pub fn matching(&self, group: &[usize], others: &[usize]) -> Vec<usize> {
        let scored = others.iter().zip(self.scores(group, others));
        scored.filter(|(_, score)| *score >= Some(SAME_PERSON)).map(|(&image, _)| image).collect()
    }

    fn group_of(&self, known: &[usize], images: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let likeness = |image: usize, other: usize| f64::from(self.views[image].likeness(self.views[other])).powi(3);
        let seed = if known.is_empty() { &[medoid(images, likeness)] } else { known };
        grow(seed, images, |group, others| self.matching(group, others))
    }

    fn is_sharp(&self, image: usize) -> bool {
        let parts = self.probes[image].iter().flat_map(|probe| &probe.parts[..self.recipe.settings().patches.len()]);
        let smoothness: Vec<f64> = parts.flatten().map(|bases| bases.smoothness()).collect();
        smoothness.iter().sum::<f64>() < BLURRED * smoothness.len() as f64
    }

    fn can_tell(&self, group: &[usize]) -> bool {
        let (first, second) = group.split_at(group.len() / 2);
        let both_ways = self.scores(first, second).into_iter().chain(self.scores(second, first));
        let mut scores: Vec<f64> = both_ways.flatten().collect();
        scores.sort_by(f64::total_cmp);
        group.len() >= 3 && scores.get(scores.len() / 2) >= Some(&TELLING)
    }

    /// The standard score of each of `others` by itself against a group.
    fn scores(&self, group: &[usize], others: &[usize]) -> Vec<Option<f64>> {
        let template = (!others.is_empty()).then(|| self.template(group)).flatten();
        others.par_iter().map(|&image| self.score(self.probes[image].as_ref()?, template.as_ref()?)).collect()
    }

    fn score_together(&self, group: &[usize], others: &[usize]) -> Option<f64> {
        self.score(&self.probe(others)?, &self.template(group)?)
    }

    /// Every patch counts: one person with and without glasses differs in some only.
    fn score(&self, probe: &Probe, template: &Template) -> Option<f64> {
        let angles = measure(probe, template, Distance::default()).patches;
        Evidence::new(probe, &probe.shadings, template, &angles)
            .standard_score(self.recipe.settings().calibration.as_ref()?)
    }

    fn template(&self, images: &[usize]) -> Option<Template> {
        Some(Template::of_views(self.recipe, &self.chosen(images), Compression::Svd).ok()?.0)
    }

    fn probe(&self, images: &[usize]) -> Option<Probe> {
        Probe::of_views(self.recipe, &self.chosen(images), &PatchSelection::default()).ok()
    }

    fn chosen(&self, images: &[usize]) -> Vec<&'a View> {
        images.iter().map(|&image| self.views[image]).collect()
    }
}
