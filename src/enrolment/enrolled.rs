//! A set made ready for a gallery: checked, compressed and graded.

use super::subset::Subset;
use super::{Quality, crowd, two_people};
use crate::features::Sample;
use crate::template::{Preset, Recipe, Report, SetError, Template, View, drift};

/// A subject's template, with an account of it.
#[derive(Debug, Clone)]
pub struct Enrolled {
    /// What is searched.
    pub template: Template,
    /// How the set was compressed.
    pub report: Report,
    /// How good the set is.
    pub quality: Quality,
}

impl Enrolled {
    /// As [`Template::new`], but a set that shows two people, or a crowd, is refused.
    pub fn new(recipe: &Recipe, set: &[impl Into<Sample> + Clone]) -> Result<Self, SetError> {
        let samples = Sample::distinct(set);
        let views = View::of_set(recipe, &samples);
        let views: Vec<_> = views.iter().collect();
        // A recipe under study may be too weak to tell two people from two lights, so the default one judges.
        let judge = Preset::Default.recipe(recipe.settings().alignment);
        let other_views = (!recipe.settings().cuts_as(judge.settings())).then(|| View::of_set(&judge, &samples));
        let judged = other_views.as_ref().map_or_else(|| views.clone(), |views| views.iter().collect());
        let sample = Subset::new(&judge, &judged);
        crowd::check(&sample)?;
        two_people::check(&sample)?;
        let (template, report) = Template::of_views(recipe, &views, recipe.settings().compression)?;
        Ok(Self { quality: Quality::of(recipe, &samples, &template, drift(&judge, &judged)), template, report })
    }
}
