//! A cheap summary of a face frame, to compare the images of one set whatever their light.

use crate::imaging::{Plane, Tones, edges};
use crate::simd::dot;

const SIZE: [usize; 2] = [42, 48];
/// Edges are pooled, so one value in this many each way holds them.
const EDGE_SPACING: usize = 3;

/// A unit vector, or zero for a flat frame.
#[derive(Debug, Clone)]
pub(super) struct Look(Vec<f32>);

impl Look {
    /// Fine detail, which agrees only between frames that are registered to a pixel.
    pub fn detail(frame: &Plane) -> Self {
        Self::unit(Tones::new(frame.resize(SIZE)).contrast().values)
    }

    /// Coarse shape, which stays with a person as their head moves.
    pub fn shape(frame: &Plane) -> Self {
        let channels = edges(&Tones::new(frame.clone()).contrast());
        let rows = channels.iter().flat_map(|plane| plane.values.chunks_exact(plane.width).step_by(EDGE_SPACING));
        Self::unit(rows.flat_map(|row| row.iter().step_by(EDGE_SPACING)).copied().collect())
    }

    /// The cosine between two looks of one kind.
    pub fn likeness(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    fn unit(mut values: Vec<f32>) -> Self {
        let length = dot(&values, &values).sqrt().max(1e-3);
        values.iter_mut().for_each(|value| *value /= length);
        Self(values)
    }
}

/// The sum of some looks.
pub(super) struct Crowd {
    sum: Vec<f32>,
    squared_length: f32,
}

impl Crowd {
    pub fn of<'a>(looks: impl IntoIterator<Item = &'a Look>) -> Self {
        let mut sum = Vec::new();
        for look in looks {
            sum.resize(look.0.len(), 0.0);
            sum.iter_mut().zip(&look.0).for_each(|(sum, value)| *sum += value);
        }
        Self { squared_length: dot(&sum, &sum), sum }
    }

    /// Grows as the looks agree with each other.
    pub fn coherence(&self) -> f32 {
        self.squared_length
    }

    /// The cosine between a look and the mean.
    pub fn likeness(&self, look: &Look) -> f32 {
        dot(&self.sum, &look.0) / self.squared_length.sqrt()
    }

    /// Whether `look` agrees better than `member` does with all the other members.
    pub fn prefers(&self, look: &Look, member: &Look) -> bool {
        let agreement = |look: &Look| dot(&self.sum, &look.0) - look.likeness(member);
        agreement(look) > agreement(member)
    }
}
