//! Which parts of a frame show a face, rather than a mask, a glare or deep shadow.
//!
//! The frame is judged in three rows of three zones, by the relative contrast of its shading.

use std::array::from_fn;

use rayon::prelude::*;

use super::texture::{GRID, Texture, mean, zone};
use super::worn::{NOISY_LANDMARK, Worn};
use crate::features::Patch;
use crate::imaging::{Plane, Tones};
use crate::registration::Frame;

/// The rows above the brows.
const FOREHEAD: usize = 6;

/// Even smooth skin has more contrast than this; paint, glare and black have less.
const FLAT: f32 = 0.0007;
/// The contrast that a fifth of an eye, a nose or a mouth exceeds. Cloth over them does not.
const LANDMARK: [[f32; 3]; 3] = [[0.018, 0.0, 0.018], [0.0, 0.012, 0.0], [0.0, 0.012, 0.0]];
/// The share of pixels where grain outweighs shading, from which a plain zone and a landmark's are noise.
const NOISE: [f32; 2] = [0.51, NOISY_LANDMARK];
/// How much darker than the skin a lens is, in logarithms. Brows and lashes are as dark, but smaller.
const LENS: f32 = 1.0;
/// A zone that changes less than this share of the most changing one is pasted on, not lit.
const FROZEN: f32 = 0.02;

/// How many of a set's frames are looked at for that.
const SAMPLE: usize = 32;

/// By rows.
type Zones = [[bool; 3]; 3];

/// What a frame says by itself, without its set.
struct Reading {
    tones: Tones,
    /// The zones that have a face's amount of detail.
    detailed: Zones,
    worn: Worn,
}

impl Reading {
    fn new(frame: &Frame) -> Self {
        let tones = Tones::new(frame.plane().resize(GRID));
        let texture = Texture::new(&tones);
        let is_detailed = |zone, landmark: f32| {
            mean(&texture.shading, zone, |contrast| f32::from(contrast < FLAT)) < 0.35
                && mean(&texture.shading, zone, |contrast| f32::from(contrast >= landmark)) > 0.2
                && mean(&texture.noise, zone, |share| share) < NOISE[usize::from(landmark > 0.0)]
        };
        let detailed = from_fn(|row| from_fn(|column| is_detailed(zone(row, column), LANDMARK[row][column])));
        Self { detailed, worn: Worn::of(&texture), tones }
    }
}

/// The zones of one frame that can be seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Visibility(Zones);

impl Visibility {
    pub const WHOLE: Self = Self([[true; 3]; 3]);

    /// What each frame of a set shows, with the tones that it was judged by.
    pub fn of_set<'a>(frames: &'a [&Frame]) -> impl IndexedParallelIterator<Item = (Self, Tones)> + 'a {
        let read = |frame: &&Frame| Reading::new(frame);
        let (sample, rest) = frames.split_at(frames.len().min(SAMPLE));
        let sample: Vec<Reading> = sample.par_iter().map(read).collect();
        let logs: Vec<&Plane> = sample.iter().map(|reading| &reading.tones.log).collect();
        let lit = changing_zones(&logs);
        // A light from above can darken both eyes as much, but not in every frame.
        let dark_eyes = logs.len() > 1 && 4 * logs.iter().filter(|log| has_dark_eyes(log)).count() >= 3 * logs.len();
        let usual: Vec<Worn> = sample.iter().map(|reading| reading.worn).collect();
        sample.into_par_iter().chain(rest.par_iter().map(read)).map(move |Reading { tones, detailed, worn }| {
            let zones = from_fn(|row| from_fn(|column| lit[row][column] && detailed[row][column]));
            (Self::of(zones, Worn { heavy_glasses: worn.heavy_glasses || dark_eyes, ..worn }.or_usual(&usual)), tones)
        })
    }

    fn of([mut top, mut middle, mut bottom]: Zones, worn: Worn) -> Self {
        if worn.mask {
            (middle, bottom) = ([false; 3], [false; 3]);
        }
        // The eyes show through lighter rims, but it takes the mouth to tell apart two people in the same ones.
        if worn.heavy_glasses || worn.rims && !bottom[1] {
            (top, middle[0], middle[2]) = ([false; 3], false, false);
        }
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
    let cheek = |column| mean(log, zone(1, column), |value| value);
    let forehead = |[x, y, width, _]: [usize; 4]| mean(log, [x, y, width, FOREHEAD], |value| value);
    let dark = (0..3).map(|column| forehead(zone(0, column))).fold(cheek(0).min(cheek(2)), f32::min) - LENS;
    [0, 2].into_iter().all(|column| mean(log, zone(0, column), |value| f32::from(value < dark)) > 0.3)
}

/// A sticker or an overlay has texture, and would match its copy on a stranger. But it ignores the light.
fn changing_zones(logs: &[&Plane]) -> Zones {
    let mut change = Plane::zeros(GRID[0], GRID[1]);
    for log in logs {
        change = change.zip(&log.zip(logs[0], |a, b| (a - b).abs()), f32::max);
    }
    let zones: [[f32; 3]; 3] = from_fn(|row| from_fn(|column| mean(&change, zone(row, column), |value| value)));
    let most = zones.as_flattened().iter().copied().fold(0.0, f32::max);
    zones.map(|row| row.map(|zone| most < 0.05 || zone > FROZEN * most))
}
