//! A grid of real values, and its resampling.

use super::geometry::{Affine, Point};

/// Row-major values. Beyond its edges a plane repeats its border.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Plane {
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
        self.zip(self, |value, _| f(value))
    }

    pub fn zip(&self, other: &Self, f: impl Fn(f32, f32) -> f32) -> Self {
        let mut zipped = self.clone();
        crate::simd::vectorised(
            #[inline(always)]
            || {
                // Owning `f` tells the compiler that the writes cannot change what it captured.
                let f = f;
                zipped.values.iter_mut().zip(&other.values).for_each(|(a, &b)| *a = f(*a, b));
            },
        );
        zipped
    }

    /// The same picture on another grid.
    pub fn resize(&self, [width, height]: [usize; 2]) -> Self {
        let map = Affine::scaling(self.width as f32 / width as f32, self.height as f32 / height as f32);
        self.warp(map, [width, height])
    }

    /// Fills a new grid by looking each of its pixels up through `map`. A pixel that covers several
    /// of ours averages as many bilinear samples.
    pub fn warp(&self, map: Affine, [width, height]: [usize; 2]) -> Self {
        let [across, down] = samples(map);
        if map.0[0][1] == 0.0 && map.0[1][0] == 0.0 {
            return self.stretch(map, [width, height], [across, down]);
        }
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

    /// [`warp`](Self::warp) for a map that does not turn, which can work by whole rows.
    fn stretch(&self, map: Affine, size: [usize; 2], samples: [usize; 2]) -> Self {
        let resample_rows = |plane: &Self, axis: usize| {
            let mut resampled = Self::zeros(plane.width, size[axis]);
            let weight = 1.0 / samples[axis] as f32;
            for (y, out) in resampled.values.chunks_exact_mut(plane.width).enumerate() {
                for sample in 0..samples[axis] {
                    let at = map.0[axis][axis] * (y as f32 + (sample as f32 + 0.5) * weight) + map.0[axis][2];
                    let (low, high, share) = between(at, plane.height);
                    let pairs = plane.row(low).iter().zip(plane.row(high));
                    out.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += weight * (a + share * (b - a)));
                }
            }
            resampled
        };
        if map == Affine::scaling(1.0, 1.0) && size == [self.width, self.height] {
            return self.clone();
        }
        resample_rows(&resample_rows(self, 1).transposed(), 0).transposed()
    }

    fn transposed(&self) -> Self {
        let mut turned = Self::zeros(self.height, self.width);
        for (x, out) in turned.values.chunks_exact_mut(self.height).enumerate() {
            out.iter_mut().zip(self.values.chunks_exact(self.width)).for_each(|(out, row)| *out = row[x]);
        }
        turned
    }

    /// The value at a point, where pixel centres lie at halves.
    #[inline]
    pub fn bilinear(&self, x: f32, y: f32) -> f32 {
        let ((left, right, across), (top, bottom, down)) = (between(x, self.width), between(y, self.height));
        let along = |row: &[f32]| row[left] + across * (row[right] - row[left]);
        let (upper, lower) = (along(self.row(top)), along(self.row(bottom)));
        upper + down * (lower - upper)
    }
}

/// Whether grey levels are all one tone.
pub(crate) fn is_flat(values: &[f32]) -> bool {
    values.iter().all(|value| (value - values[0]).abs() < 0.01)
}

/// How many samples a new pixel takes, across and down.
fn samples(map: Affine) -> [usize; 2] {
    map.steps().map(|step| (step - 0.2).ceil().max(1.0) as usize)
}

/// The two pixels that `at` lies between, and how far it is from the first.
#[inline]
fn between(at: f32, size: usize) -> (usize, usize, f32) {
    let at = (at - 0.5).clamp(0.0, (size - 1) as f32);
    let low = at as u32 as usize;
    (low, (low + 1).min(size - 1), at - low as f32)
}
