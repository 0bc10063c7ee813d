//! How the light on a face changes over a set.

use std::array::from_fn;

use crate::registration::Frame;
use crate::simd::dot;

/// Coarse enough that shading, not expression or registration, makes the difference.
const GRID: [usize; 2] = [6, 6];
/// The share of all brightness by which one half must lead the other for the light to count as on its side.
const SIDE_LEAD: f32 = 0.1;
/// Any shadow that is darker than this share of the whole counts the same.
const DEEPEST_SHADOW: f32 = 0.02;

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

/// Where the light falls on a face: its brightness on a coarse grid, as a unit vector, so that exposure plays no part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shading(pub [f32; GRID[0] * GRID[1]]);

impl Shading {
    pub fn of(frame: &Frame) -> Self {
        let grid = frame.plane().resize(GRID);
        Self::unit(from_fn(|at| grid.values[at]))
    }

    pub fn mean<'a>(shadings: impl IntoIterator<Item = &'a Self>) -> Self {
        let add = |sum: [f32; _], shading: &Self| from_fn(|at| sum[at] + shading.0[at]);
        Self::unit(shadings.into_iter().fold([0.0; _], add))
    }

    /// In radians.
    pub fn angle_to(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0).clamp(-1.0, 1.0).acos()
    }

    /// The shading of some zones alone. A zone is a third of a third of the face, counted by rows.
    pub fn within(&self, zones: &[bool; 9]) -> Self {
        Self::unit(from_fn(|at| if zones[at / GRID[0] / 2 * 3 + at % GRID[0] / 2] { self.0[at] } else { 0.0 }))
    }

    /// The logarithm of the brightness of each zone, over the mean of those that are `shown`.
    pub fn zones(&self, shown: &[bool; 9]) -> [f32; 9] {
        let Self(values) = self.within(shown);
        let whole = values.iter().sum::<f32>() / shown.iter().filter(|&&is_shown| is_shown).count() as f32;
        from_fn(|zone| {
            let corner = zone / 3 * 2 * GRID[0] + zone % 3 * 2;
            let sum: f32 = [0, 1, GRID[0], GRID[0] + 1].iter().map(|offset| values[corner + offset]).sum();
            (sum / whole).max(DEEPEST_SHADOW).ln()
        })
    }

    fn unit(values: [f32; GRID[0] * GRID[1]]) -> Self {
        let length = dot(&values, &values).sqrt().max(f32::MIN_POSITIVE);
        Self(values.map(|value| value / length))
    }
}

impl Lighting {
    /// A change of exposure alone is no variation.
    pub fn of(frames: &[&Frame]) -> Self {
        let shadings: Vec<_> = frames.iter().map(|frame| Shading::of(frame)).collect();
        let mean = Shading::mean(&shadings);
        let angle = |shading: &Shading| shading.angle_to(&mean);
        let squares: f32 = shadings.iter().map(|shading| angle(shading).powi(2)).sum();

        let lit_from = |side: Side, Shading(shading): &Shading| {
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
