//! Filters on planes.

use std::array::from_fn;

use wide::f32x8;

use super::plane::Plane;
use crate::simd::{self, TILE};

impl Plane {
    /// The logarithm of grey levels, in which a change of light is an added term.
    pub fn log(&self) -> Self {
        lanewise([self], |[grey]| (grey + 1.0).ln())
    }

    /// The plane with its border repeated `margin` times on every side.
    pub fn padded(&self, margin: usize) -> Self {
        let (width, height) = (self.width + 2 * margin, self.height + 2 * margin);
        let mut values = Vec::with_capacity(width * height + TILE);
        for y in 0..height {
            let row = self.row(y.saturating_sub(margin).min(self.height - 1));
            values.resize(values.len() + margin, row[0]);
            values.extend_from_slice(row);
            values.resize(values.len() + margin, row[self.width - 1]);
        }
        Self { width, height, values }
    }

    /// A Gaussian blur, with `sigma` in pixels.
    pub fn blur(&self, sigma: f32) -> Self {
        let reach = (3.0 * sigma).ceil() as usize;
        let mut kernel: Vec<f32> = (0..=reach).map(|i| (-0.5 * (i as f32 / sigma).powi(2)).exp()).collect();
        let total = 2.0 * kernel.iter().sum::<f32>() - kernel[0];
        kernel.iter_mut().for_each(|weight| *weight /= total);

        // Both passes run over the rows laid end to end; what wraps from one row into the next falls in the margin.
        let Self { width: stride, mut values, .. } = self.padded(reach);
        for step in [stride, 1] {
            simd::convolve(&mut values, step, &kernel);
        }
        for y in 1..self.height {
            values.copy_within(y * stride..y * stride + self.width, y * self.width);
        }
        values.truncate(self.values.len());
        Self { values, ..*self }
    }

    /// The central difference along an axis.
    pub fn slope(&self, axis: usize) -> Self {
        let padded = self.padded(1);
        let mut values = Vec::with_capacity(self.values.len());
        for y in 0..self.height {
            let (before, after) = match axis {
                0 => (padded.row(y + 1), &padded.row(y + 1)[2..]),
                _ => (&padded.row(y)[1..], &padded.row(y + 2)[1..]),
            };
            values.extend(after[..self.width].iter().zip(before).map(|(after, before)| (after - before) / 2.0));
        }
        Self { values, ..*self }
    }
}

/// Applies a function of eight values at a time to planes of one size.
pub(super) fn lanewise<const N: usize>(planes: [&Plane; N], f: impl Fn([f32x8; N]) -> f32x8) -> Plane {
    let count = planes[0].values.len();
    let mut values = Vec::with_capacity(count + 8);
    for start in (0..count).step_by(8) {
        let lanes = planes.map(|plane| match plane.values[start..].first_chunk() {
            Some(lanes) => *lanes,
            None => from_fn(|i| plane.values[(start + i).min(count - 1)]),
        });
        values.extend(f(lanes.map(f32x8::from_array)).to_array());
    }
    values.truncate(count);
    Plane { values, ..*planes[0] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blur_is_the_gaussian_sum_with_the_border_repeated() {
        let plane = Plane { width: 13, height: 9, values: (0..117).map(|i| (i * i % 23) as f32).collect() };
        let blurred = plane.blur(1.5);
        let taps = || (-5..=5_isize).map(|i| (i, (-(i * i) as f32 / 4.5).exp()));
        let total: f32 = taps().map(|(_, weight)| weight).sum();
        for (x, y) in (0..9_usize).flat_map(|y| (0..13_usize).map(move |x| (x, y))) {
            let at = |dx, dy| plane.row(y.saturating_add_signed(dy).min(8))[x.saturating_add_signed(dx).min(12)];
            let sum: f32 = taps().flat_map(|(dy, a)| taps().map(move |(dx, b)| a * b * at(dx, dy))).sum();
            assert!((blurred.row(y)[x] - sum / (total * total)).abs() < 1e-4, "at {x}, {y}");
        }
    }
}
