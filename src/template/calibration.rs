//! What a recipe knows of strangers: how near they come, and how much that varies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The number of things about a comparison that predict a stranger's angle.
pub const TERMS: usize = 8;

/// The number of things that tell whether a part of the face is covered, with the constant.
pub const CUES: usize = 18;

/// A model of `ln tan θ`, where θ is a stranger's mean minimal angle; on that scale the spread hardly
/// depends on the mean.
///
/// Its terms are 1, `p`, `t`, `a + b`, `ab`, `abp`, `abt` and `m`: `p` and `t` are the logarithms of the
/// probe's and the template's ranks, `a` and `b` their smoothness, and `m` is the logarithm of the
/// number of patches used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// The weight of each term in the mean.
    #[schema(value_type = Vec<f64>, min_items = 8, max_items = 8)]
    pub mean: [f64; TERMS],
    /// What each patch adds to the mean when it is used alone.
    pub patches: BTreeMap<String, f64>,
    /// The weight of each term in the logarithm of the standard deviation.
    #[schema(value_type = Vec<f64>, min_items = 8, max_items = 8)]
    pub spread: [f64; TERMS],
    /// How many standard deviations the mean may be off for one probe, before a gallery corrects it.
    pub doubt: f64,
    /// What it adds that two sets are lit alike. A calibration that was stored without this adds nothing.
    #[serde(default)]
    pub light: LightWeights,
    /// Which parts of a comparison count. The built-in model by default.
    #[serde(default)]
    pub covers: CoverModel,
}

/// Strangers look alike when their shadows fall alike, most of all against a template of one image.
///
/// The terms are `l` and `l · (1 − t / ln 4)`, where `l` runs from 0 for opposite lights to 1 for the same light.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LightWeights {
    /// The weight of each term in the mean.
    #[schema(value_type = Vec<f64>, min_items = 2, max_items = 2)]
    pub mean: [f64; 2],
    /// The weight of each term in the logarithm of the standard deviation.
    #[schema(value_type = Vec<f64>, min_items = 2, max_items = 2)]
    pub spread: [f64; 2],
}

/// For each part of the face that things are worn on, how to tell that it is covered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverModel {
    /// The cosine between a bare face and the average face, in each of nine zones by rows.
    #[schema(value_type = Vec<f64>, min_items = 9, max_items = 9)]
    pub typical_likeness: [f64; 9],
    /// The left or the right half.
    pub side: CoverWeights,
    /// The eyes and the cheeks, as under glasses.
    pub eyes: CoverWeights,
    /// All below the eyes, as under a mask or a scarf.
    pub lower: CoverWeights,
    /// All above the mouth.
    pub upper: CoverWeights,
    /// In place of the eyes' `shared` when nothing else shows, as over a mask.
    #[schema(value_type = Vec<f64>, min_items = 18, max_items = 18)]
    pub eyes_alone: [f64; CUES],
}

/// The weight of each cue in two log odds (logistic regression).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverWeights {
    /// That the probe alone wears a cover there, which would hide a match.
    #[schema(value_type = Vec<f64>, min_items = 18, max_items = 18)]
    pub on_probe: [f64; CUES],
    /// That the probe and the subject wear the same cover there, which would fake one.
    #[schema(value_type = Vec<f64>, min_items = 18, max_items = 18)]
    pub shared: [f64; CUES],
}

impl Calibration {
    /// Every weight of the model of strangers.
    pub(super) fn weights(&self) -> impl Iterator<Item = &f64> {
        let light = self.light.mean.iter().chain(&self.light.spread);
        self.mean.iter().chain(&self.spread).chain(self.patches.values()).chain(light)
    }

    /// The doubt that a fit to real faces leaves, wide enough for another camera and other people.
    pub const DOUBT: f64 = 0.85;
}

/// A model of the cosine between two strangers' embeddings.
///
/// Its terms are 1 and the product of the two sets' faintness, since the network draws faces that it sees poorly
/// towards each other. Faintness is 0 from a strength of 12.5, and 1 at 8.5.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingCalibration {
    /// The weight of each term in the mean.
    #[schema(value_type = Vec<f64>, min_items = 2, max_items = 2)]
    pub mean: [f64; 2],
    /// The weight of each term in the logarithm of the standard deviation.
    #[schema(value_type = Vec<f64>, min_items = 2, max_items = 2)]
    pub spread: [f64; 2],
    /// How many standard deviations the mean may be off at one site, before a gallery corrects it.
    pub doubt: f64,
}

impl EmbeddingCalibration {
    /// The terms for two sets of these strengths.
    pub(crate) fn terms(strengths: [f32; 2]) -> [f64; 2] {
        [1.0, strengths.map(|strength| (12.5 - f64::from(strength)).max(0.0) / 4.0).iter().product()]
    }
}
