//! Everything that a recipe fixes, as it is stored and shown.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::face::{Alignment, Layer, Patch};
use crate::grassmann::Metric;

/// How a gallery turns images into templates and compares them. It is stored whole with the gallery,
/// so a change of defaults never changes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Recipe)]
pub struct Settings {
    /// How images become face frames.
    pub alignment: Alignment,
    /// The face frame's width and height in pixels, 7:8.
    pub frame: [usize; 2],
    /// The normalised views of the frame.
    pub layers: Vec<Layer>,
    /// The regions that are compared.
    pub patches: Vec<Patch>,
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
    /// Whether registered frames are stored, so that images can be added and the gallery rebuilt.
    pub keep_frames: bool,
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
