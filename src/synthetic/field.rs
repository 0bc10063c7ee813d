//! The smooth functions and the seeded randomness that heads are sculpted from.
//! All are plain arithmetic, so a seed gives the same head on every platform.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// 1 at zero, falling smoothly to 0 at ±1 and beyond.
pub fn ridge(t: f32) -> f32 {
    blob(t, 0.0)
}

/// A round [`ridge`].
pub fn blob(x: f32, y: f32) -> f32 {
    let rest = (1.0 - x * x - y * y).max(0.0);
    rest * rest * rest
}

/// The height of the unit hemisphere.
pub fn dome(x: f32, y: f32) -> f32 {
    (1.0 - x * x - y * y).max(0.0).sqrt()
}

/// A smooth step that is 0 at `from` and 1 at `to`, in either order.
pub fn step(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

pub fn square(value: f32) -> f32 {
    value * value
}

pub fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// The larger of two heights, with the crease between them rounded over `radius`.
pub fn join(a: f32, b: f32, radius: f32) -> f32 {
    a.max(b) + square((radius - (a - b).abs()).max(0.0)) / (4.0 * radius)
}

/// Draws a person's measurements.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        mix(low, high, self.0.random())
    }

    /// Bell-shaped but bounded at three deviations, so that no seed gives a monster.
    pub fn around(&mut self, mean: f32, deviation: f32) -> f32 {
        mean + deviation * (0..3).map(|_| self.between(-1.0, 1.0)).sum::<f32>()
    }

    /// The strength, up to 1, of a trait that only a `share` of people have.
    pub fn sometimes(&mut self, share: f32) -> f32 {
        let strength = self.between(0.4, 1.0);
        if self.between(0.0, 1.0) < share { strength } else { 0.0 }
    }

    pub fn noise(&mut self) -> Noise {
        Noise(self.0.random())
    }
}

/// Value noise in −1..1, with features about one unit wide.
#[derive(Clone, Copy)]
pub struct Noise(u32);

impl Noise {
    pub fn at(self, x: f32, y: f32) -> f32 {
        // The offset keeps coordinates positive, where a cast rounds down.
        let (x, y) = (x + 1024.37, y + 1024.61);
        let (column, row) = (x as i32, y as i32);
        let across = step(0.0, 1.0, x - column as f32);
        let along = |row| mix(self.cell(column, row), self.cell(column + 1, row), across);
        mix(along(row), along(row + 1), step(0.0, 1.0, y - row as f32))
    }

    /// White noise: an independent value for each cell.
    pub fn cell(self, column: i32, row: i32) -> f32 {
        let mut hash = self.0 ^ column.cast_unsigned().wrapping_mul(0x9e37_79b1);
        hash = hash.wrapping_add(row.cast_unsigned().wrapping_mul(0x85eb_ca77));
        hash = (hash ^ (hash >> 16)).wrapping_mul(0x7feb_352d);
        hash = (hash ^ (hash >> 15)).wrapping_mul(0x846c_a68b);
        hash.cast_signed() as f32 / i32::MAX as f32
    }
}

/// One spot of a surface: its height towards the camera and its material.
#[derive(Clone, Copy)]
pub struct Spot {
    pub height: f32,
    pub albedo: f32,
    pub gloss: f32,
}

impl Spot {
    /// Lays `other` over this spot, covering a `share` of it.
    pub fn cover(&mut self, other: Spot, share: f32) {
        self.height = mix(self.height, other.height, share);
        self.paint(other.albedo, other.gloss, share);
    }

    pub fn paint(&mut self, albedo: f32, gloss: f32, share: f32) {
        self.albedo = mix(self.albedo, albedo, share);
        self.gloss = mix(self.gloss, gloss, share);
    }
}
