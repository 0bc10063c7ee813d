//! Fitting the model of strangers' patches.

use std::array::from_fn;
use std::sync::LazyLock;

use faer::{Col, Mat};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::regression::{fit_normal, round};
use super::{FEWEST_PEOPLE, FitError};
use crate::decision::{ALL_TERMS, Evidence};
use crate::features::Sample;
use crate::registration::Frame;
use crate::synthetic::{Head, Light};
use crate::template::{
    Calibration, CoverModel, Distance, LightWeights, PatchSelection, Probe, Recipe, RecipeError, TERMS, Template,
    measure,
};

/// People are compared within groups of this size, so the work grows linearly.
const GROUP: usize = 12;
/// The blur of templates and of probes, as shares of the frame's width.
const BLURS: [(f32, f32); 7] =
    [(0.0, 0.0), (0.0, 0.0), (0.012, 0.012), (0.028, 0.028), (0.0, 0.02), (0.02, 0.0), (0.055, 0.055)];
const SET_SIZES: [usize; 3] = [1, 3, 16];
/// Real faces differ more from synthetic ones than from each other.
const SYNTHETIC_DOUBT: f64 = 1.5;

/// About the most samples that a fit on synthetic people works on at once.
pub(crate) const FRAMES_AT_ONCE: usize = 64;

/// The recipe, with a calibration fitted on synthetic people if it has none.
pub fn ensure(recipe: Recipe) -> Result<Recipe, RecipeError> {
    static PEOPLE: LazyLock<Vec<Vec<Frame>>> = LazyLock::new(|| {
        let person = |seed| {
            let head = Head::new(seed);
            Light::varied(seed % 2, 16).iter().map(|light| Frame::of_crop(&head.render(light))).collect()
        };
        (0..GROUP as u64).map(person).collect()
    });
    if recipe.settings().calibration.is_some() {
        return Ok(recipe);
    }
    let fitted =
        fit(&recipe, &[&PEOPLE]).map_err(|_| RecipeError::Invalid("these patches show nothing of a face".into()))?;
    recipe.with_calibration(Calibration { doubt: SYNTHETIC_DOUBT, ..fitted })
}

/// Fits to strangers within each of `sets`, where a set holds the samples of each of its people.
///
/// Set sizes, patches and sharpness are varied here, so the result holds beyond the data's own.
pub fn fit<S: Into<Sample> + Clone + Sync>(recipe: &Recipe, sets: &[&[Vec<S>]]) -> Result<Calibration, FitError> {
    // The heaviest blur leaves raw pixels nothing but the light, and would swamp what the others show.
    let is_raw = recipe.settings().has_raw_pixels();
    let blurs = &BLURS[..BLURS.len() - usize::from(is_raw)];
    let mut samples = Vec::new();
    for people in sets.iter().filter(|people| people.len() >= FEWEST_PEOPLE) {
        let groups = people.chunks(people.len().div_ceil(people.len().div_ceil(GROUP)));
        let rounds = groups.flat_map(|group| blurs.iter().map(move |&blurs| (group, blurs))).enumerate();
        let found: Vec<_> =
            rounds.flat_map(|(seed, (group, blurs))| strangers(recipe, group, blurs, seed as u64)).collect();
        // Each set counts the same, whatever its size.
        let weight = 1.0 / found.len() as f64;
        samples.extend(found.into_iter().map(|evidence| (evidence, weight)));
    }
    if samples.is_empty() {
        return Err(FitError::TooFewPeople);
    }
    Ok(regress(recipe, &samples))
}

/// Everyone's probes against everyone else's templates, on all patches and on a random few.
fn strangers(
    recipe: &Recipe,
    people: &[Vec<impl Into<Sample> + Clone + Sync>],
    (template_blur, probe_blur): (f32, f32),
    seed: u64,
) -> Vec<Evidence> {
    let draw = |person: usize, size: usize, blur: f32, rng: &mut ChaCha8Rng| -> Vec<Frame> {
        people[person]
            .sample(rng, size)
            .map(|sample| sample.clone().into())
            .map(|sample: Sample| if blur > 0.0 { sample.frame.blurred(blur) } else { sample.frame })
            .collect()
    };
    let rng = |person: usize, purpose: u64| ChaCha8Rng::seed_from_u64(seed << 32 | (person as u64) << 1 | purpose);
    let enrol = |person: usize| {
        let size = SET_SIZES[(person + seed as usize) % SET_SIZES.len()];
        Template::new(recipe, &draw(person, size, template_blur, &mut rng(person, 0)))
            .ok()
            .map(|(template, _)| template)
    };
    let templates: Vec<_> = (0..people.len()).into_par_iter().map(enrol).collect();

    let probe_everyone = |person: usize| {
        let mut rng = rng(person, 1);
        let mut found = Vec::new();
        for size in [1, [3, 3, 10][person % 3]] {
            let samples = draw(person, size, probe_blur, &mut rng);
            let Ok(probe) = Probe::new(recipe, &samples, &PatchSelection::default()) else { continue };
            for template in templates.iter().enumerate().filter_map(|(other, t)| t.as_ref().filter(|_| other != person))
            {
                let mut measured = measure(&probe, template, Distance::default());
                found.push(Evidence::new(&probe, &probe.shadings, template, &measured.patches));
                measured.patches.shuffle(&mut rng);
                measured.patches.truncate(*[1, 2, 3, 6].choose(&mut rng).unwrap_or(&1));
                found.push(Evidence::new(&probe, &probe.shadings, template, &measured.patches));
            }
        }
        found.retain(|evidence| !evidence.patches.is_empty());
        found
    };
    (0..people.len()).into_par_iter().flat_map_iter(probe_everyone).collect()
}

fn regress(recipe: &Recipe, samples: &[(Evidence, f64)]) -> Calibration {
    let patches = &recipe.settings().patches;
    let observations: Vec<_> = samples.iter().filter_map(|(evidence, _)| evidence.observation()).collect();
    let design = Mat::from_fn(samples.len(), ALL_TERMS + patches.len(), |i, j| {
        let share_of_patch = || samples[i].0.mean(|one| f64::from(one.patch == j - ALL_TERMS));
        observations[i].1.get(j).copied().or_else(share_of_patch).unwrap_or_default()
    });
    let observed = Col::from_fn(samples.len(), |i| observations[i].0);
    let weights: Vec<f64> = samples.iter().map(|(_, weight)| *weight).collect();
    let (mean, spread) = fit_normal(design.as_ref(), ALL_TERMS, &observed, &weights);
    let offsets = patches.iter().enumerate().map(|(j, patch)| (patch.name.clone(), round(mean[ALL_TERMS + j])));
    Calibration {
        mean: from_fn(|j| round(mean[j])),
        patches: offsets.collect(),
        spread: from_fn(|j| round(spread[j])),
        doubt: Calibration::DOUBT,
        light: LightWeights {
            mean: from_fn(|j| round(mean[TERMS + j])),
            spread: from_fn(|j| round(spread[TERMS + j])),
        },
        covers: CoverModel::default(),
    }
}
