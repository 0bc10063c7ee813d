//! Everything that a recipe fixes, as it is stored and shown.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Calibration, EmbeddingCalibration};
use crate::features::{Layer, Normalisation, Patch};
use crate::grassmann::Metric;
use crate::registration::Alignment;

/// The version of the recipes that this release makes. Version 2 added the embedding.
pub const RECIPE_VERSION: u8 = 2;

/// How a gallery turns images into templates and compares them. It is stored whole with the gallery,
/// so a change of defaults never changes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Recipe)]
pub struct Settings {
    /// Which release's presets it came from. A recipe that was stored without one is of version 1.
    #[serde(default = "first_version")]
    #[schema(required)]
    pub version: u8,
    /// How images become face frames.
    pub alignment: Alignment,
    /// The face frame's width and height in pixels, 7:8.
    pub frame: [usize; 2],
    /// The normalised views of the frame.
    pub layers: Vec<Layer>,
    /// The regions that are compared.
    pub patches: Vec<Patch>,
    /// The learned embedding that is compared beside the patches; null for none.
    #[serde(default)]
    #[schema(required)]
    pub embedding: Option<EmbeddingSettings>,
    /// How a patch's span is cut down to `rank`.
    pub compression: Compression,
    /// The most dimensions in a stored subspace.
    pub rank: usize,
    /// How many random halvings Karcher compression averages.
    pub splits: usize,
    /// The most dimensions in a probe's subspace; null keeps every image.
    pub probe_rank: Option<usize>,
    /// Bits to a stored value: 8 or 16.
    pub bits: u8,
    /// How a patch's angles become its distance.
    pub metric: Metric,
    /// How many of the smallest angles the metric sees; null for all.
    pub angles: Option<usize>,
    /// How often a stranger may be matched.
    pub false_match_rate: FalseMatchRate,
    /// Which probes may match. A recipe that was stored without this has the usual one of its kind.
    #[serde(default)]
    #[schema(required, nullable = false)]
    pub liveness: Option<LivenessPolicy>,
    /// How near strangers come under this recipe. A gallery fits one on synthetic people if it has none.
    pub calibration: Option<Calibration>,
    /// Whether patches that are masked, blown out or black are found and left out.
    pub skip_covered: bool,
    /// Whether each image's sample is stored, so that images can be added and the gallery rebuilt.
    pub keep_frames: bool,
}

fn first_version() -> u8 {
    1
}

/// How a set's embeddings become a subspace, and how near strangers come in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EmbeddingSettings {
    /// The most dimensions in a template's subspace and in a probe's. More bring strangers nearer.
    pub rank: usize,
    /// `svd` or `karcher`.
    pub compression: Compression,
    /// How near strangers come.
    pub calibration: EmbeddingCalibration,
}

impl Default for EmbeddingSettings {
    fn default() -> Self {
        Self { rank: 1, compression: Compression::Svd, calibration: EmbeddingCalibration::default() }
    }
}

/// How the span of a patch's images is reduced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    /// The paper's Algorithm 3. A set of fewer than twice `rank` images gets `svd`.
    Karcher,
    /// The leading singular vectors.
    Svd,
    /// The whole span, up to half the patch's pixels.
    None,
}

/// Which probes may match, by whether they show a live face. Each is stricter than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LivenessPolicy {
    /// Any, as a photo archive needs.
    Off,
    /// Any but a clear fake.
    RefuseFakes,
    /// Only one that is seen to be live, so no grey, infrared or tightly cropped image.
    RequireLive,
}

/// The shares of strangers' attempts that may end in a match.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FalseMatchRate {
    /// Per search of the whole gallery, whatever its size.
    pub identify: f64,
    /// Per comparison with one subject.
    pub verify: f64,
}

impl Default for FalseMatchRate {
    fn default() -> Self {
        Self { identify: 0.01, verify: 0.001 }
    }
}

impl Settings {
    /// Which probes may match.
    pub fn liveness(&self) -> LivenessPolicy {
        self.liveness.unwrap_or_else(|| self.usual_liveness())
    }

    /// Aligned crops show too little to judge, and the paper's recipe needs no model.
    pub(crate) fn usual_liveness(&self) -> LivenessPolicy {
        let is_checked = self.alignment == Alignment::Detect && !self.has_raw_pixels();
        if is_checked { LivenessPolicy::RefuseFakes } else { LivenessPolicy::Off }
    }

    /// Raw pixels are the mark of the paper's recipe.
    pub(crate) fn has_raw_pixels(&self) -> bool {
        self.layers.iter().any(|layer| layer.normalisation == Normalisation::None)
    }

    /// Whether these measure as `other` does, with at most its patches and ranks, so that its calibration holds.
    pub(super) fn is_narrowing_of(&self, other: &Self) -> bool {
        (self.frame, &self.layers) == (other.frame, &other.layers)
            && self.patches.iter().all(|patch| other.patches.contains(patch))
            && (self.compression != Compression::None && self.rank <= other.rank)
            && self.probe_rank.unwrap_or(usize::MAX) <= other.probe_rank.unwrap_or(usize::MAX)
    }

    /// Whether frames are cut into the same columns under both.
    pub(crate) fn cuts_as(&self, other: &Self) -> bool {
        (self.frame, &self.layers, &self.patches, self.skip_covered)
            == (other.frame, &other.layers, &other.patches, other.skip_covered)
    }

    /// Whether templates made under `other` are the same under these: only the judgement of them may differ.
    pub fn makes_the_templates_of(&self, other: &Self) -> bool {
        let Self { version, metric, angles, false_match_rate, liveness, .. } = *other;
        let calibration = other.calibration.clone();
        let mut judged_alike =
            Self { version, metric, angles, false_match_rate, liveness, calibration, ..self.clone() };
        if let Some((ours, theirs)) = judged_alike.embedding.as_mut().zip(other.embedding.as_ref()) {
            ours.calibration = theirs.calibration.clone();
        }
        judged_alike == *other
    }
}
