//! A grid of real values, with the filters that registration and normalisation need.

use super::geometry::{Affine, Point};

/// Row-major values. Beyond its edges a plane repeats its border.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn zeros(width: usize, height: usize) -> Self {
        Self { width, height, values: vec![0.0; width * height] }
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn map(&self, f: impl Fn(f32) -> f32) -> Self {
        Self { values: self.values.iter().map(|&value| f(value)).collect(), ..*self }
    }

    pub fn zip(&self, other: &Self, f: impl Fn(f32, f32) -> f32) -> Self {
        Self { values: self.values.iter().zip(&other.values).map(|(&a, &b)| f(a, b)).collect(), ..*self }
    }

    /// The logarithm of grey levels, in which a change of light is an added term.
    pub fn log(&self) -> Self {
        self.map(|value| (value + 1.0).ln())
    }

    /// A Gaussian blur, with `sigma` in pixels.
    pub fn blur(&self, sigma: f32) -> Self {
        let reach = (3.0 * sigma).ceil() as usize;
        let mut kernel: Vec<f32> =
            (0..=2 * reach).map(|i| (-0.5 * ((i as f32 - reach as f32) / sigma).powi(2)).exp()).collect();
        let total: f32 = kernel.iter().sum();
        kernel.iter_mut().for_each(|weight| *weight /= total);

        let mut blurred = Self::zeros(self.width, self.height);
        let mut line = vec![0.0; self.width + 2 * reach];
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (y, out) in blurred.values.chunks_exact_mut(self.width).enumerate() {
                    line.fill(0.0);
                    for (i, &weight) in kernel.iter().enumerate() {
                        let source = (y + i).saturating_sub(reach).min(self.height - 1);
                        add_scaled(&mut line[reach..], self.row(source), weight);
                    }
                    let (first, last) = (line[reach], line[reach + self.width - 1]);
                    line[..reach].fill(first);
                    line[reach + self.width..].fill(last);
                    for (i, &weight) in kernel.iter().enumerate() {
                        add_scaled(out, &line[i..], weight);
                    }
                }
            },
        );
        blurred
    }

    /// The same picture on another grid.
    pub fn resize(&self, [width, height]: [usize; 2]) -> Self {
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        let map = Affine::scaling(self.width as f32 / width as f32, self.height as f32 / height as f32);
        self.warp(map, [width, height])
    }

    /// Fills a new grid by looking each of its pixels up through `map`. A pixel that covers several
    /// of ours averages as many bilinear samples.
    pub fn warp(&self, map: Affine, [width, height]: [usize; 2]) -> Self {
        let [across, down] = samples(map);
        let weight = 1.0 / (across * down) as f32;
        let [step_x, step_y] = map.0.map(|row| row[0]);
        let mut warped = Self::zeros(width, height);
        for (y, out) in warped.values.chunks_exact_mut(width).enumerate() {
            for (i, j) in (0..down).flat_map(|j| (0..across).map(move |i| (i, j))) {
                let [x0, y0] = map.apply([(i as f32 + 0.5) / across as f32, y as f32 + (j as f32 + 0.5) / down as f32]);
                for (x, out) in out.iter_mut().enumerate() {
                    *out += weight * self.bilinear(x0 + x as f32 * step_x, y0 + x as f32 * step_y);
                }
            }
        }
        warped
    }

    /// As [`warp`](Self::warp), onto the grid of `relief`, with each pixel first moved by its relief times `lean`.
    pub fn bend(&self, map: Affine, relief: &Self, lean: Point) -> Self {
        let [across, down] = samples(map);
        let within = |i: usize, count: usize| (i as f32 + 0.5) / count as f32;
        let spots: Vec<_> =
            (0..down).flat_map(|j| (0..across).map(move |i| [within(i, across), within(j, down)])).collect();
        let mut bent = relief.clone();
        for (y, row) in bent.values.chunks_exact_mut(relief.width).enumerate() {
            for (x, value) in row.iter_mut().enumerate() {
                let corner = [x as f32 + *value * lean[0], y as f32 + *value * lean[1]];
                let points = spots.iter().map(|spot| map.apply([corner[0] + spot[0], corner[1] + spot[1]]));
                *value = points.map(|[x, y]| self.bilinear(x, y)).sum::<f32>() / spots.len() as f32;
            }
        }
        bent
    }

    #[inline]
    fn bilinear(&self, x: f32, y: f32) -> f32 {
        let between = |at: f32, size: usize| {
            let at = (at - 0.5).clamp(0.0, (size - 1) as f32);
            let low = at as u32 as usize;
            (low, (low + 1).min(size - 1), at - low as f32)
        };
        let ((left, right, across), (top, bottom, down)) = (between(x, self.width), between(y, self.height));
        let along = |row: &[f32]| row[left] + across * (row[right] - row[left]);
        let (upper, lower) = (along(self.row(top)), along(self.row(bottom)));
        upper + down * (lower - upper)
    }
}

/// Whether grey levels are all one tone.
pub(super) fn is_flat(values: &[f32]) -> bool {
    values.iter().all(|value| (value - values[0]).abs() < 0.01)
}

/// How many samples a new pixel takes, across and down.
fn samples(map: Affine) -> [usize; 2] {
    map.steps().map(|step| (step - 0.2).ceil().max(1.0) as usize)
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
