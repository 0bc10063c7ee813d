//! Layers: the normalised views of a frame that patches are cut from.

use serde::{Deserialize, Serialize};

use super::Frame;
use super::plane::Plane;

/// How grey levels become the values that are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Normalisation {
    /// Raw pixels, as in the paper.
    None,
    /// Log pixels less their local mean, over their local contrast.
    Contrast,
}

/// One view of the frame. Every patch has a subspace in every layer, and its angles are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// What the values are.
    pub normalisation: Normalisation,
    /// The width and height that the frame is scaled to first.
    pub size: [usize; 2],
    /// How many of this layer's pixels a probe may be shifted by, each way.
    #[serde(default)]
    pub shift: usize,
}

/// A frame as one layer sees it.
pub(crate) struct FeatureMap {
    pub(super) channels: Vec<Plane>,
}

impl Layer {
    pub(crate) fn channels(&self) -> usize {
        1
    }

    pub(crate) fn view(&self, frame: &Frame) -> FeatureMap {
        let grey = frame.plane().resize(self.size);
        let channels = match self.normalisation {
            Normalisation::None => vec![grey],
            Normalisation::Contrast => vec![contrast(&grey)],
        };
        FeatureMap { channels }
    }
}

fn contrast(grey: &Plane) -> Plane {
    let log = grey.map(|value| (value + 2.0).ln());
    let detail = log.zip(&log.blur(1.0), |value, mean| value - mean);
    let energy = detail.map(|value| value * value).blur(2.0);
    detail.zip(&energy, |value, energy| value / (energy.sqrt() + 0.02))
}
