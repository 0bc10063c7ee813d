//! How the light on a face changes over a set.

use crate::registration::Frame;
use crate::simd::dot;

/// Coarse enough that shading, not expression or registration, makes the difference.
const GRID: [usize; 2] = [6, 6];
/// The share of all brightness by which one half must lead the other for the light to count as on its side.
const SIDE_LEAD: f32 = 0.1;

/// Where a light stands, as the image shows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// The spread of the lighting in a set.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Lighting {
    /// The root mean square angle, in degrees, between a frame's shading and the set's mean shading.
    pub variation: f32,
    /// The sides that no frame is lit from.
    pub unlit_sides: Vec<Side>,
}

impl Lighting {
    /// A change of exposure alone is no variation.
    pub fn of(frames: &[&Frame]) -> Self {
        let unit = |values: Vec<f32>| {
            let length = dot(&values, &values).sqrt().max(f32::MIN_POSITIVE);
            values.into_iter().map(|value| value / length).collect::<Vec<_>>()
        };
        let shadings: Vec<_> = frames.iter().map(|frame| unit(frame.plane().resize(GRID).values)).collect();
        let mean = unit((0..GRID[0] * GRID[1]).map(|i| shadings.iter().map(|shading| shading[i]).sum()).collect());
        let angle = |shading: &Vec<f32>| dot(shading, &mean).min(1.0).acos();
        let squares: f32 = shadings.iter().map(|shading| angle(shading).powi(2)).sum();

        let lit_from = |side: Side, shading: &Vec<f32>| {
            let towards = |(i, value): (usize, &f32)| {
                if (i % GRID[0] < GRID[0] / 2) == (side == Side::Left) { *value } else { -value }
            };
            shading.iter().enumerate().map(towards).sum::<f32>() > SIDE_LEAD * shading.iter().sum::<f32>()
        };
        let unlit = |side: &Side| !shadings.iter().any(|shading| lit_from(*side, shading));
        Self {
            variation: (squares / frames.len().max(1) as f32).sqrt().to_degrees(),
            unlit_sides: [Side::Left, Side::Right].into_iter().filter(unlit).collect(),
        }
    }
}
