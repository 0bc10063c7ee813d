//! How much detail a frame has at each place, on the grid that covers are judged on.

use std::ops::Range;

use crate::imaging::{Plane, Tones};

pub(super) const GRID: [usize; 2] = [63, 72];

/// `[x, y, width, height]` on the grid.
pub(super) type Window = [usize; 4];

/// Planes of [`GRID`]'s size. All are relative to the brightness nearby, so the light's strength does not matter.
pub(super) struct Texture<'a> {
    pub log: &'a Plane,
    /// The contrast of features a few pixels wide.
    pub shading: Plane,
    /// 1 where grain outweighs shading, and 0 elsewhere.
    pub noise: Plane,
}

impl<'a> Texture<'a> {
    pub fn new(Tones { log, smooth, .. }: &'a Tones) -> Self {
        let distance = |a: f32, b: f32| (a - b).abs();
        let (grain, shading) = (log.zip(smooth, distance), smooth.zip(&log.blur(1.5), distance));
        Self { log, noise: grain.zip(&shading, |grain, shading| f32::from(grain > shading)), shading }
    }

    /// The mean shading in a window.
    pub fn detail(&self, window: Window) -> f32 {
        mean(&self.shading, window, |contrast| contrast)
    }

    /// How much darker or lighter than both its sides the boldest line across a window is, in logarithms.
    pub fn line(&self, window: Window) -> f32 {
        /// From the middle of a line to the skin beside it.
        const CLEAR: usize = 3;
        let [columns, rows] = spans(window);
        let boldest = |sign: f32| {
            let step = |x: usize, y: usize, side: usize| sign * (self.log.row(side)[x] - self.log.row(y)[x]);
            let depth = |x, y| step(x, y, y - CLEAR).min(step(x, y, y + CLEAR));
            columns.clone().map(|x| rows.clone().map(|y| depth(x, y)).fold(f32::MIN, f32::max)).sum::<f32>()
        };
        boldest(1.0).max(boldest(-1.0)) / window[2] as f32
    }
}

/// One of three rows of three zones.
pub(super) const fn zone(row: usize, column: usize) -> Window {
    let [width, height] = [GRID[0] / 3, GRID[1] / 3];
    [column * width, row * height, width, height]
}

/// A window, and its like on the other side of the face.
pub(super) fn both_sides(window @ [x, y, width, height]: Window) -> [Window; 2] {
    [window, [GRID[0] - x - width, y, width, height]]
}

#[inline]
pub(super) fn mean(plane: &Plane, window: Window, of: impl Fn(f32) -> f32) -> f32 {
    let [columns, rows] = spans(window);
    // A sum for each column lets the rows be added as vectors.
    let mut sums = [0.0; GRID[0]];
    for y in rows {
        sums.iter_mut().zip(&plane.row(y)[columns.clone()]).for_each(|(sum, &value)| *sum += of(value));
    }
    sums[..window[2]].iter().sum::<f32>() / (window[2] * window[3]) as f32
}

fn spans([x, y, width, height]: Window) -> [Range<usize>; 2] {
    [x..x + width, y..y + height]
}
