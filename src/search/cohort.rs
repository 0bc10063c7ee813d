//! The subjects that show how strangers score against a probe.
//!
//! They are those with the lowest keys, which owe nothing to the probe.

use super::scored::Scored;
use crate::decision::{Judge, Prior, Strangers};
use crate::index::Index;
use crate::template::{Probe, Settings};

/// Patches are scored from templates, which must be read. Embeddings are scored from their codes, at next to no cost.
pub(super) const PATCH_COHORT: usize = 10;
const EMBEDDING_COHORT: usize = 512;
/// Averaging embeddings removes each one's noise and keeps what a site's camera gives to every face. So the site's shift
/// is larger by about this factor, which is √(n / (1 + (n − 1)ρ)) for n = 5 images at a mean cosine ρ of 0.65.
const DOUBT_OF_SEVERAL: f64 = 1.18;

pub(super) struct Cohort<K> {
    /// The subjects to measure.
    pub keys: Vec<K>,
    embedding_scores: Vec<(K, f64)>,
}

impl<K> Cohort<K> {
    /// For a comparison with no gallery.
    pub const NONE: Self = Self { keys: Vec::new(), embedding_scores: Vec::new() };
}

impl<K: Ord + Clone + Send + Sync> Cohort<K> {
    pub fn new(index: &Index<K>, probe: &Probe) -> Self {
        let mut embedding_scores = Vec::new();
        if let Some((settings, own)) = probe.recipe.settings().embedding.as_ref().zip(probe.embedding.as_ref()) {
            embedding_scores.extend(index.embedding_cosines(probe).take(EMBEDDING_COHORT).map(
                |(key, cosine, strength)| {
                    (key.clone(), settings.calibration.standard_score(cosine, [own.strength, strength]))
                },
            ));
        }
        Self { keys: index.keys().take(PATCH_COHORT).cloned().collect(), embedding_scores }
    }

    /// How strangers score. The candidate of each feature, first the patches' and then the embedding's, is left out.
    pub fn judge(&self, settings: &Settings, measured: &[Scored<K>], candidates: [Option<&Scored<K>>; 2]) -> Judge {
        let patches = candidates[0].and_then(|candidate| {
            let others = measured.iter().filter(|one| one.key != candidate.key && self.keys.contains(&one.key));
            let prior = Prior::of_patches(settings.calibration.as_ref()?.doubt);
            Some(Strangers::new(others.filter_map(|one| Some(one.scores.patches?.whole)).collect(), prior))
        });
        let embedding = candidates[1].zip(settings.embedding.as_ref()).map(|(candidate, settings)| {
            let others = self.embedding_scores.iter().filter(|(key, _)| *key != candidate.key);
            let doubt = settings.calibration.doubt * if candidate.is_of_several { DOUBT_OF_SEVERAL } else { 1.0 };
            Strangers::new(others.map(|&(_, score)| score).collect(), Prior::of_embedding(doubt))
        });
        Judge { patches, embedding }
    }
}
