//! Layers: the normalised views of a frame that patches are cut from.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use crate::imaging::{DIRECTIONS, Plane, Tones, edges};
use crate::registration::Frame;

/// How grey levels become the values that are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Normalisation {
    /// Raw pixels, as in the paper.
    None,
    /// Log pixels less their local mean, over their local contrast: fine detail that survives hard light.
    Contrast,
    /// The strength of the edges of `contrast` in six directions, pooled: coarse shape that survives a turned head.
    Edges,
}

/// One view of the frame. Every patch has a subspace in every layer, and its angles are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// What the values are.
    pub normalisation: Normalisation,
    /// The width and height that the frame is scaled to first.
    pub size: [usize; 2],
    /// One pixel in this many is kept, each way.
    #[serde(default = "one")]
    pub spacing: usize,
    /// The layer's part in a patch's angle, relative to the other layers.
    #[serde(default = "one")]
    pub weight: f64,
    /// How far a probe may be moved to meet a template. None by default.
    #[serde(default)]
    pub shift: Shift,
}

/// The shift search: the face moves as a whole, and each patch may move further at a price.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shift {
    /// The most steps in each direction.
    pub steps: usize,
    /// The layer's pixels to a step.
    pub pixels: usize,
    /// Radians that a patch must gain for each squared step away from the face's shift.
    pub price: f32,
}

impl Default for Shift {
    fn default() -> Self {
        Self { steps: 0, pixels: 1, price: 0.05 }
    }
}

impl Shift {
    /// The number of shifts along one axis.
    pub(crate) fn side(&self) -> usize {
        2 * self.steps + 1
    }

    /// The steps that one image may move against the others of its set, before they shift together.
    pub(crate) fn slack(&self) -> usize {
        self.steps.min(1)
    }

    /// The furthest shift, in pixels.
    pub(super) fn reach(&self) -> usize {
        (self.steps + self.slack()) * self.pixels
    }
}

fn one<T: From<u8>>() -> T {
    T::from(1)
}

/// A frame as one layer sees it.
///
/// Channels are interleaved, and the border is repeated into a margin for the shift search.
pub(crate) struct FeatureMap {
    /// Values to a row.
    pub(super) stride: usize,
    pub(super) values: Vec<f32>,
}

impl FeatureMap {
    fn new<const CHANNELS: usize>(channels: [&Plane; CHANNELS], margin: usize) -> Self {
        let padded = channels.map(|channel| channel.padded(margin));
        let mut values = vec![0.0; CHANNELS * padded[0].values.len()];
        for (i, pixel) in values.as_chunks_mut::<CHANNELS>().0.iter_mut().enumerate() {
            *pixel = std::array::from_fn(|channel| padded[channel].values[i]);
        }
        Self { stride: CHANNELS * padded[0].width, values }
    }
}

impl Layer {
    /// Every pixel, with no shift search.
    pub fn plain(normalisation: Normalisation, size: [usize; 2]) -> Self {
        Self { normalisation, size, spacing: 1, weight: 1.0, shift: Shift::default() }
    }

    pub(crate) fn channels(&self) -> usize {
        if self.normalisation == Normalisation::Edges { DIRECTIONS } else { 1 }
    }

    /// The frame as each of `layers` sees it. Neighbours of one size share their first steps, and may share those of `known`.
    pub(crate) fn views(layers: &[Self], frame: &Frame, known: Option<&Tones>) -> Vec<FeatureMap> {
        let mut maps = Vec::with_capacity(layers.len());
        for layers in layers.chunk_by(|a, b| a.size == b.size) {
            let made = LazyCell::new(|| Tones::new(frame.plane().resize(layers[0].size)));
            let tones =
                known.filter(|known| [known.grey.width, known.grey.height] == layers[0].size).unwrap_or_else(|| &made);
            let detail = LazyCell::new(|| tones.contrast());
            maps.extend(layers.iter().map(|layer| match layer.normalisation {
                Normalisation::None => FeatureMap::new([&tones.grey], layer.shift.reach()),
                Normalisation::Contrast => FeatureMap::new([&detail], layer.shift.reach()),
                Normalisation::Edges => FeatureMap::new(edges(&detail).each_ref(), layer.shift.reach()),
            }));
        }
        maps
    }
}
