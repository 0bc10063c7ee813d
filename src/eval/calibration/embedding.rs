//! Fitting the model of strangers' embeddings.

use faer::{Col, Mat};

use super::regression::{fit_normal, round};
use super::{FEWEST_PEOPLE, FitError};
use crate::features::{Embedding, Sample};
use crate::simd::dot;
use crate::template::EmbeddingCalibration;

/// The most embeddings of one set that are compared with each other.
const COMPARED: usize = 800;
/// The data says too little about faint faces unless one pair in a hundred is this faint.
const FAINT: f64 = 0.5;

/// Fits to strangers within each of `sets`, where a set holds the samples of each of its people.
///
/// Where the sets have too few faint faces to show how those behave, the weights of faintness stay those of `usual`.
pub fn fit_embedding(usual: &EmbeddingCalibration, sets: &[&[Vec<Sample>]]) -> Result<EmbeddingCalibration, FitError> {
    let (mut pairs, mut weights) = (Vec::new(), Vec::new());
    for found in sets.iter().filter(|people| people.len() >= FEWEST_PEOPLE).map(|people| strangers(people)) {
        // Each set counts the same, whatever its size.
        weights.extend(found.iter().map(|_| 1.0 / found.len() as f64));
        pairs.extend(found);
    }
    if pairs.is_empty() {
        return Err(FitError::TooFewPeople);
    }
    let has_faint = 100 * pairs.iter().filter(|(_, terms)| terms[1] > FAINT).count() > pairs.len();
    let terms = if has_faint { 2 } else { 1 };
    let design = Mat::from_fn(pairs.len(), terms, |i, j| pairs[i].1[j]);
    let (mean, spread) = fit_normal(design.as_ref(), terms, &Col::from_fn(pairs.len(), |i| pairs[i].0), &weights);
    let mut fitted = usual.clone();
    for term in 0..terms {
        (fitted.mean[term], fitted.spread[term]) = (round(mean[term]), round(spread[term]));
    }
    Ok(fitted)
}

/// The cosine and the terms of each pair of two people's embeddings.
fn strangers(people: &[Vec<Sample>]) -> Vec<(f64, [f64; 2])> {
    let each = (COMPARED / people.len()).max(1);
    let mut faces = Vec::new();
    for (person, samples) in people.iter().enumerate().take(COMPARED) {
        let embeddings = samples.iter().filter_map(|sample| sample.embedding.as_ref()).filter(|one| one.shows_a_face());
        let describe = |one: &Embedding| (person, one.column(), one.strength());
        faces.extend(embeddings.step_by(samples.len().div_ceil(each).max(1)).map(describe));
    }
    let mut pairs = Vec::new();
    for (at, (person, a, strength)) in faces.iter().enumerate() {
        for (_, b, other_strength) in faces[..at].iter().filter(|(other, ..)| other != person) {
            let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            pairs.push((cosine.into(), EmbeddingCalibration::terms([*strength, *other_strength])));
        }
    }
    pairs
}
