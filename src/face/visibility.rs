//! Which parts of a frame show a face, rather than a mask, a glare or deep shadow.
//!
//! The frame is judged in three rows of three zones, by the relative contrast of its shading.

use std::array::from_fn;

use rayon::prelude::*;

use super::plane::Plane;
use super::{Frame, Patch, Tones};

const GRID: [usize; 2] = [63, 72];
/// The rows above the brows.
const FOREHEAD: usize = 6;
const ZONE: [usize; 2] = [GRID[0] / 3, GRID[1] / 3];

/// Even smooth skin has more contrast than this; paint, glare and black have less.
const FLAT: f32 = 0.0007;
/// The contrast that a fifth of an eye, a nose or a mouth exceeds. Cloth over them does not.
const LANDMARK: [[f32; 3]; 3] = [[0.018, 0.0, 0.018], [0.0, 0.012, 0.0], [0.0, 0.012, 0.0]];
/// The share of pixels where grain outweighs shading, from which a plain zone and a landmark's are noise.
const NOISE: [f32; 2] = [0.51, 0.46];
/// How much darker than the skin a lens is, in logarithms. Brows and lashes are as dark, but smaller.
const LENS: f32 = 1.0;
/// A zone that changes less than this share of the most changing one is pasted on, not lit.
const FROZEN: f32 = 0.02;

/// How many of a set's frames are looked at for that.
const SAMPLE: usize = 32;

/// The zones of one frame that can be seen, by rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Visibility([[bool; 3]; 3]);

impl Visibility {
    pub const WHOLE: Self = Self([[true; 3]; 3]);

    /// What each frame of a set shows, with the tones that it was judged by.
    pub fn of_set<'a>(frames: &'a [&Frame]) -> impl IndexedParallelIterator<Item = (Self, Tones)> + 'a {
        let tones = |frame: &&Frame| Tones::new(frame.plane().resize(GRID));
        let (sample, rest) = frames.split_at(frames.len().min(SAMPLE));
        let sample: Vec<Tones> = sample.par_iter().map(tones).collect();
        let mut lit = changing_zones(&sample);
        // A light from above can darken both eyes as much, but not in every frame.
        if sample.len() > 1 && 4 * sample.iter().filter(|tones| has_dark_eyes(&tones.log)).count() >= 3 * sample.len() {
            (lit[0], lit[1][0], lit[1][2]) = ([false; 3], false, false);
        }
        sample.into_par_iter().chain(rest.par_iter().map(tones)).map(move |tones| (Self::of(&tones, lit), tones))
    }

    fn of(Tones { log, smooth, .. }: &Tones, lit: [[bool; 3]; 3]) -> Self {
        let (grain, shading) =
            (log.zip(smooth, |a, b| (a - b).abs()), smooth.zip(&log.blur(1.5), |a, b| (a - b).abs()));
        let noise = grain.zip(&shading, |grain, shading| f32::from(grain > shading));
        let [top, middle, bottom]: [[bool; 3]; 3] = from_fn(|row| {
            from_fn(|column| {
                lit[row][column]
                    && zone_mean(&shading, row, column, |contrast| f32::from(contrast < FLAT)) < 0.35
                    && zone_mean(&shading, row, column, |contrast| f32::from(contrast >= LANDMARK[row][column])) > 0.2
                    && zone_mean(&noise, row, column, |value| value) < NOISE[usize::from(LANDMARK[row][column] > 0.0)]
            })
        });
        // Cheeks, jaws and the bridge are too plain to tell from cloth, so they follow their row's landmarks.
        let follow = |[left, centre, right]: [bool; 3]| [left && centre, centre, right && centre];
        Self([[top[0], top[1] && (top[0] || top[2]), top[2]], follow(middle), follow(bottom)])
    }

    /// Whether most of a patch can be seen.
    pub fn shows(self, patch: &Patch, frame: [usize; 2]) -> bool {
        let overlap = |start: usize, length: usize, zone: usize, side: usize| {
            (start + length).min((zone + 1) * side / 3).saturating_sub(start.max(zone * side / 3)) as isize
        };
        let zones = (0..3).flat_map(|row| (0..3).map(move |column| (row, column)));
        let votes = zones.flat_map(|(row, column)| {
            patch.rectangles.iter().map(move |&[x, y, width, height]| {
                let area = overlap(x, width, column, frame[0]) * overlap(y, height, row, frame[1]);
                if self.0[row][column] { area } else { -area }
            })
        });
        votes.sum::<isize>() > 0
    }
}

/// Whether much of both eye zones is far darker than the skin all around them, as behind dark glasses.
fn has_dark_eyes(log: &Plane) -> bool {
    let cheek = |column| zone_mean(log, 1, column, |value| value);
    let forehead = |column: usize| {
        (0..FOREHEAD).flat_map(|y| &log.row(y)[column * ZONE[0]..][..ZONE[0]]).sum::<f32>()
            / (FOREHEAD * ZONE[0]) as f32
    };
    let dark = [0, 1, 2].map(forehead).into_iter().fold(cheek(0).min(cheek(2)), f32::min) - LENS;
    [0, 2].into_iter().all(|column| zone_mean(log, 0, column, |value| f32::from(value < dark)) > 0.3)
}

/// A sticker or an overlay has texture, and would match its copy on a stranger. But it ignores the light.
fn changing_zones(set: &[Tones]) -> [[bool; 3]; 3] {
    let mut change = Plane::zeros(GRID[0], GRID[1]);
    for tones in set {
        change = change.zip(&tones.log.zip(&set[0].log, |a, b| (a - b).abs()), f32::max);
    }
    let zones: [[f32; 3]; 3] = from_fn(|row| from_fn(|column| zone_mean(&change, row, column, |value| value)));
    let most = zones.as_flattened().iter().copied().fold(0.0, f32::max);
    zones.map(|row| row.map(|zone| most < 0.05 || zone > FROZEN * most))
}

fn zone_mean(plane: &Plane, row: usize, column: usize, of: impl Fn(f32) -> f32) -> f32 {
    let lines = (row * ZONE[1]..(row + 1) * ZONE[1]).map(|y| &plane.row(y)[column * ZONE[0]..][..ZONE[0]]);
    let mut sums = [0.0; ZONE[0]];
    lines.for_each(|line| sums.iter_mut().zip(line).for_each(|(sum, &value)| *sum += of(value)));
    sums.iter().sum::<f32>() / (ZONE[0] * ZONE[1]) as f32
}
