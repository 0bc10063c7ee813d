//! A set made ready for a gallery: checked, compressed and graded.

use std::collections::HashSet;

use super::Quality;
use super::by_embedding::Faces;
use super::by_patches::Patches;
use crate::features::Sample;
use crate::registration::Digest;
use crate::template::{Preset, Recipe, Report, SetError, Template, View, drift};

/// The most images whose patches are examined at once: half for a group, and half for those compared with it.
const EXAMINED: usize = 64;

/// A subject's template, with an account of it.
#[derive(Debug, Clone)]
pub struct Enrolled {
    /// What is searched.
    pub template: Template,
    /// How the set was compressed.
    pub report: Report,
    /// How good the set is.
    pub quality: Quality,
    /// The images that were left out because they show someone else.
    pub strays: Vec<Digest>,
}

impl Enrolled {
    /// As [`Template::new`], but images of someone else are left out, and a set with no majority is refused.
    pub fn new(recipe: &Recipe, set: &[impl Into<Sample> + Clone]) -> Result<Self, SetError> {
        Self::extending(recipe, &[], &Sample::distinct(set))
    }

    /// Adds images to those that a subject has, which are trusted. Those that show someone else are left out.
    pub fn extending(recipe: &Recipe, trusted: &[Sample], added: &[Sample]) -> Result<Self, SetError> {
        let mut samples = Sample::distinct(&[trusted, added].concat());
        let trusted: HashSet<Digest> = trusted.iter().map(Sample::digest).collect();
        let known: Vec<usize> = (0..samples.len()).filter(|&at| trusted.contains(&samples[at].digest())).collect();
        let mut views = View::of_set(recipe, &samples);
        let mut unplaced = Check::new(recipe, &samples, &views).unplaced();
        let is_checked = samples.len() > known.len().max(1) && (unplaced != Some(0) || samples.len() > EXAMINED);
        let strays = if is_checked { Check::new(recipe, &samples, &views).strays(&known)? } else { Vec::new() };
        if !strays.is_empty() {
            samples.retain(|sample| !strays.contains(&sample.digest()));
            if samples.len() == known.len() {
                return Err(SetError::AnotherPerson);
            }
            // What is covered is judged over the whole set, so the strays must have no say in it.
            views = View::of_set(recipe, &samples);
            unplaced = Check::new(recipe, &samples, &views).unplaced();
        }
        let (mut template, report) = Template::of_set(recipe, &views)?;
        let first: Vec<usize> = (0..samples.len().min(EXAMINED)).collect();
        template.is_unconfirmed = unplaced.is_some_and(|count| 4 * count > first.len());
        let drift = Check::new(recipe, &samples, &views).with_views(&first, drift);
        Ok(Self { quality: Quality::of(recipe, &samples, &template, drift), template, report, strays })
    }
}

/// The distinct samples of a set, and their views under its recipe.
struct Check<'a> {
    recipe: &'a Recipe,
    samples: &'a [Sample],
    views: &'a [View],
}

impl<'a> Check<'a> {
    fn new(recipe: &'a Recipe, samples: &'a [Sample], views: &'a [View]) -> Self {
        Self { recipe, samples, views }
    }

    /// How many of the first images the patches cannot place with the others; `None` where embeddings do that job.
    fn unplaced(&self) -> Option<usize> {
        let first: Vec<usize> = (0..self.samples.len().min(EXAMINED)).collect();
        let needs_patches = first.len() > 1 && Faces::new(self.recipe, self.samples).is_none();
        needs_patches.then(|| self.with_views(&first, |judge, views| Patches::new(judge, views).unplaced()))
    }

    fn strays(&self, known: &[usize]) -> Result<Vec<Digest>, SetError> {
        let strays = match Faces::new(self.recipe, self.samples) {
            Some(faces) => faces.strays(known, |group, others| self.matching_by_patches(group, others))?,
            None => self.strays_by_patches(known)?,
        };
        Ok(strays.into_iter().map(|image| self.samples[image].digest()).collect())
    }

    fn matching_by_patches(&self, group: &[usize], others: &[usize]) -> Vec<usize> {
        let batches = others.chunks(EXAMINED / 2).flat_map(|others| {
            let (images, [group, others]) = choose(group, others);
            let matching =
                self.with_views(&images, |judge, views| Patches::new(judge, views).matching(&group, &others));
            matching.into_iter().map(move |at| images[at])
        });
        batches.collect()
    }

    /// Of a long set only a part is examined. A few strays among so many hardly move its template.
    fn strays_by_patches(&self, known: &[usize]) -> Result<Vec<usize>, SetError> {
        let added: Vec<usize> = (0..self.samples.len()).filter(|image| known.binary_search(image).is_err()).collect();
        let (images, [known, _]) = choose(known, &added);
        let samples: Vec<Sample> = images.iter().map(|&image| self.samples[image].clone()).collect();
        let strays = self.with_views(&images, |judge, views| Patches::new(judge, views).strays(&samples, &known))?;
        Ok(strays.into_iter().map(|at| images[at]).collect())
    }

    /// Gives `work` the views of some images, in ascending order, under the default recipe. A recipe under study may be
    /// too weak to tell two people from two lights. Only patches are viewed, so this needs no model.
    fn with_views<T>(&self, images: &[usize], work: impl FnOnce(&Recipe, &[&View]) -> T) -> T {
        let judge = Preset::Default.recipe(self.recipe.settings().alignment);
        let have_margins = images.iter().all(|&image| image < View::probed(self.recipe));
        if have_margins && self.recipe.settings().cuts_as(judge.settings()) {
            return work(&judge, &images.iter().map(|&image| &self.views[image]).collect::<Vec<_>>());
        }
        let frames: Vec<_> = images.iter().map(|&image| self.samples[image].frame.clone()).collect();
        work(&judge, &View::of_set(&judge, &frames).iter().collect::<Vec<_>>())
    }
}

/// At most [`EXAMINED`] images of two lists in ascending order, and the places of each list's images among them.
fn choose(first: &[usize], second: &[usize]) -> (Vec<usize>, [Vec<usize>; 2]) {
    let first = &first[..first.len().min(EXAMINED / 2)];
    let lists = [first, &second[..second.len().min(EXAMINED - first.len())]];
    let mut images = lists.concat();
    images.sort_unstable();
    let places = lists.map(|list| list.iter().map(|image| images.partition_point(|other| other < image)).collect());
    (images, places)
}
