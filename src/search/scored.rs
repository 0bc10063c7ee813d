//! One subject's measurement with its scores, and what is reported of it.

use super::answer::{Comparison, FeatureScore};
use crate::decision::{Chances, Scores};
use crate::template::{Distance, Feature, Measurement, Probe, Settings, Template, measure};

pub(super) struct Scored<K> {
    pub key: K,
    pub measurement: Measurement,
    pub scores: Scores,
    /// Whether its template was made from more than one image.
    pub is_of_several: bool,
}

impl<K> Scored<K> {
    pub fn new(key: K, probe: &Probe, template: &Template, distance: Distance) -> Self {
        let measurement = measure(probe, template, distance);
        let is_of_several = template.parts.iter().flatten().any(|bases| bases.rank() > 1);
        Self { key, scores: Scores::new(probe, template, &measurement), measurement, is_of_several }
    }

    pub fn is_mixed(&self) -> bool {
        self.scores.patches.is_some_and(|score| score.is_mixed)
    }

    /// For a search of `population` subjects.
    pub fn comparison(&self, settings: &Settings, chances: Chances, population: usize) -> Comparison {
        let Measurement { distance, patches, embedding } = &self.measurement;
        let confidence = |chance: f64| ((-chance).ln_1p() * population as f64).exp();
        let mean_angle = patches.iter().map(|(_, angle)| angle).sum::<f64>() / patches.len() as f64;
        let features = [
            embedding.map(|meeting| (Feature::Embedding, meeting.angle, chances.embedding)),
            (!patches.is_empty()).then_some((Feature::Patches, mean_angle, chances.patches)),
        ];
        let score = |(feature, angle, chance)| (feature, FeatureScore { angle, confidence: confidence(chance) });
        Comparison {
            distance: *distance,
            patches: patches.iter().map(|&(patch, angle)| (settings.patches[patch].name.clone(), angle)).collect(),
            features: features.into_iter().flatten().map(score).collect(),
            chance: chances.fused,
            confidence: confidence(chances.fused),
        }
    }
}
