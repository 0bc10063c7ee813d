//! Calibrating on some people so as to be judged on the others.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::calibration::{self, FitError};
use super::{Person, Population};
use crate::features::Sample;
use crate::template::{Calibration, EmbeddingCalibration, Recipe, RecipeError, Settings};

/// A calibration, and the people that it has never seen.
#[derive(Debug, Clone)]
pub struct Holdout {
    /// Fitted within each population.
    pub calibration: Calibration,
    /// The same for the embedding, if the recipe has one.
    pub embedding: Option<EmbeddingCalibration>,
    /// How many people it was fitted to.
    pub fitted: usize,
    /// The others, pooled over the populations.
    pub held_out: Vec<Person>,
}

impl Holdout {
    /// Fits to a seeded half of the people who have a usable image. A name is never on both sides.
    pub fn fit(recipe: &Recipe, populations: &[Population], seed: u64) -> Result<Self, FitError> {
        let mut held_out = Population::pooled(populations).people;
        let usable = held_out.iter().filter(|person| person.images.iter().any(Option::is_some));
        let mut names: Vec<_> = usable.map(|person| person.name.clone()).collect();
        names.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        names.truncate(names.len() / 2);
        let fitted: HashSet<_> = names.into_iter().collect();
        held_out.retain(|person| !fitted.contains(&person.name));

        let samples = |population: &Population| -> Vec<Vec<Sample>> {
            let people = population.people.iter().filter(|person| fitted.contains(&person.name));
            people.map(|person| person.images.iter().flatten().cloned().collect()).collect()
        };
        let sets: Vec<_> = populations.iter().map(samples).collect();
        let sets: Vec<_> = sets.iter().map(Vec::as_slice).collect();
        let usual = recipe.settings().embedding.as_ref();
        let embedding = usual.map(|usual| calibration::fit_embedding(&usual.calibration, &sets)).transpose()?;
        Ok(Self { calibration: calibration::fit(recipe, &sets)?, embedding, fitted: fitted.len(), held_out })
    }

    /// The recipe that it was fitted under, judged by these calibrations.
    pub fn applied_to(&self, recipe: Recipe) -> Result<Recipe, RecipeError> {
        let mut settings = Settings { calibration: Some(self.calibration.clone()), ..recipe.into() };
        if let Some((embedding, fitted)) = settings.embedding.as_mut().zip(self.embedding.clone()) {
            embedding.calibration = fitted;
        }
        settings.try_into()
    }
}
