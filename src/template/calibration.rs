//! What a recipe knows of strangers: how near they come, and how much that varies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The number of things about a comparison that predict a stranger's angle.
pub const TERMS: usize = 8;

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
}

impl Calibration {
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

impl Default for EmbeddingCalibration {
    /// Fitted to half the people of LFW, MFR2, CFP and Yale B.
    fn default() -> Self {
        Self { mean: [0.01, 0.12], spread: [-2.35, 0.2], doubt: 0.7 }
    }
}

impl EmbeddingCalibration {
    /// The terms for two sets of these strengths.
    pub(crate) fn terms(strengths: [f32; 2]) -> [f64; 2] {
        [1.0, strengths.map(|strength| (12.5 - f64::from(strength)).max(0.0) / 4.0).iter().product()]
    }
}
