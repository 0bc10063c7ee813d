//! A frame at one size, and the normalisations that are made from it.

use std::f32::consts::TAU;

use super::plane::Plane;

/// The directions of edge that are told apart, around the whole circle.
pub(crate) const DIRECTIONS: usize = 6;

/// Grey levels, their logarithms, and those without their finest detail.
pub(crate) struct Tones {
    pub(crate) grey: Plane,
    pub(crate) log: Plane,
    pub(crate) smooth: Plane,
}

impl Tones {
    pub(crate) fn new(grey: Plane) -> Self {
        let log = grey.log();
        Self { smooth: log.blur(0.6), log, grey }
    }

    /// Light multiplies the skin's reflectance, so in logarithms it is a smooth term that can be subtracted.
    pub(crate) fn contrast(&self) -> Plane {
        let detail = self.log.zip(&self.smooth, |value, mean| value - mean);
        let energy = detail.map(|value| value * value).blur(1.5);
        detail.zip(&energy, |value, energy| value / (energy.sqrt() + 0.003))
    }
}

/// How much stronger than nearby the edges of [`Tones::contrast`] are, in each direction.
pub(crate) fn edges(contrast: &Plane) -> [Plane; DIRECTIONS] {
    let (across, down) = (contrast.slope(0), contrast.slope(1));
    let turn = TAU / DIRECTIONS as f32;
    std::array::from_fn(|channel| {
        // A gradient is a sum of the two directions that it lies between; this is one direction's part.
        let [(sin_before, cos_before), (sin_after, cos_after)] =
            [-1.0, 1.0].map(|side| ((channel as f32 + side) * turn).sin_cos());
        let scale = turn.sin().recip();
        let part = move |x: f32, y: f32| {
            let (from_before, to_after) = (y * cos_before - x * sin_before, x * sin_after - y * cos_after);
            let least = if from_before < to_after { from_before } else { to_after };
            scale * if least > 0.0 { least } else { 0.0 }
        };
        let pooled = across.zip(&down, part).blur(2.0).map(f32::sqrt);
        // Every face has edges everywhere; only their excess over the neighbourhood tells people apart.
        pooled.zip(&pooled.blur(2.0), |value, mean| value - mean)
    })
}
