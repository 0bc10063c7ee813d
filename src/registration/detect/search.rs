//! Where the network looks: at the whole picture in small, finer only when it must, then closely at each face.

use rayon::prelude::*;

use super::anchors::{GRAIN, faces_in};
use super::{Detector, Sighting, roll};
use crate::imaging::{Affine, ColourPlane, Picture, Plane, WHITE, is_flat};
use crate::registration::landmarks;

/// The long side of the first scan. Each further scan doubles it.
const FIRST_SCAN: usize = 128;
const LAST_SCAN: usize = 8192;
/// A thorough search does not stop before this scan.
const THOROUGH_SCAN: usize = 1024;
/// Finer scans are cut into tiles, which overlap by more than any face that a coarser scan missed.
const TILE: usize = 512;
const OVERLAP: usize = 64;
/// A face this many times as wide as every other is the one that a picture was taken of.
pub(in crate::registration) const DOMINANCE: f32 = 1.5;
/// A scan can miss a face under this many pixels across.
const SURE_EXTENT: f32 = 22.0;
/// A face this large in a scan cannot have a rival that the scan was too coarse for.
const CLEAR_EXTENT: f32 = DOMINANCE * SURE_EXTENT;
/// The most faces that are looked at closely in one picture, largest first.
const MAX_FACES: usize = 64;
/// The sides of the views that a face is looked at in, which it half fills. The second is for doubtful ones.
const CLOSE_VIEW: usize = 96;
const CLOSER_VIEW: usize = 128;
const SURE_SCORE: f32 = 0.8;
const MIN_SCORE: f32 = 0.6;
/// Landmarks that a close look moves by less than this share of the eye distance need no other.
const SETTLED: f32 = 0.2;

/// How hard to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::registration) enum Effort {
    /// For the largest face and those that rival it.
    Quick,
    /// For every face over about a fiftieth of the long side, and for smaller ones if there are none.
    Thorough,
}

/// The whole picture at the size of the first scan.
pub(in crate::registration) struct Overview(pub ColourPlane);

impl Overview {
    pub fn of(picture: &Picture) -> Self {
        let (map, size) = tiles(picture, FIRST_SCAN)[0];
        Self(view(picture, map, size))
    }
}

impl Detector {
    /// The faces in a picture, from left to right.
    pub(in crate::registration) fn find(
        &self,
        picture: &Picture,
        overview: &Overview,
        effort: Effort,
    ) -> Vec<Sighting> {
        let long = long_side(picture);
        let mut search = Search { detector: self, picture, faces: Vec::new(), looks_left: MAX_FACES };
        let first = tiles(picture, FIRST_SCAN)[0].0;
        search.confirm(self.scan(&overview.0, first));
        if search.faces.is_empty() {
            // A face that fills the picture is seen better from a step back.
            let back = Affine::translation(-0.25 * FIRST_SCAN as f32, -0.25 * FIRST_SCAN as f32);
            let back = back.then(Affine::scaling(2.0, 2.0));
            let (view, map) = (overview.0.map(|plane| plane.warp(back, [FIRST_SCAN; 2])), back.then(first));
            search.confirm(self.scan(&picture.mount(view, map), map));
        }
        let mut side = FIRST_SCAN;
        while !search.is_done(side as f32 / long, effort == Effort::Quick || side >= THOROUGH_SCAN)
            && is_worth_scanning(2 * side, long)
        {
            side *= 2;
            let tiles = tiles(picture, side).into_par_iter();
            search.confirm(tiles.flat_map_iter(|(map, size)| self.scan(&view(picture, map, size), map)).collect());
        }
        search.faces.sort_by(|a, b| a.centre[0].total_cmp(&b.centre[0]));
        search.faces
    }

    fn scan(&self, view: &ColourPlane, into_picture: Affine) -> Vec<Sighting> {
        let faces = brighten(view, &view.grey.values).map_or_else(Vec::new, |view| faces_in(&self.network, &view));
        faces.into_iter().map(|face| face.mapped(into_picture)).collect()
    }

    /// Looks again until the face is upright and centred in the view. `None` if it was no face after all.
    fn refine(&self, picture: &Picture, rough: Sighting) -> Option<Sighting> {
        let mut face = rough;
        for _ in 0..3 {
            let before = level(picture, face);
            face = self
                .close_look(picture, &before, CLOSE_VIEW)
                .filter(|face| face.score >= SURE_SCORE)
                .or_else(|| self.close_look(picture, &before, CLOSER_VIEW))?;
            if face.drift_from(&before) < SETTLED {
                break;
            }
        }
        (face.score >= MIN_SCORE).then_some(face)
    }

    /// The mean of an upright view and its mirror image, whose errors partly cancel.
    fn close_look(&self, picture: &Picture, face: &Sighting, side: usize) -> Option<Sighting> {
        let face_width = side as f32 / 2.0;
        let map = centred(face, side, face_width);
        let view = view(picture, map, [side; 2]);
        let inner = side / 4..3 * side / 4;
        let skin: Vec<f32> = inner.clone().flat_map(|y| &view.grey.row(y)[inner.clone()]).copied().collect();
        let view = brighten(&view, &skin)?;
        let mut mirrored = view.clone();
        mirrored.iter_mut().flat_map(|plane| plane.values.chunks_exact_mut(side)).for_each(<[f32]>::reverse);
        let mirror = Affine([[-1.0, 0.0, side as f32], [0.0, 1.0, 0.0]]);

        let central = |(view, map): ([Plane; 3], Affine)| {
            let mut faces = faces_in(&self.network, &view).into_iter().map(|seen| seen.mapped(map));
            faces.find(|seen| seen.offset_from(face) < 0.5)
        };
        let seen: Vec<_> = [(view, map), (mirrored, mirror.then(map))].into_par_iter().filter_map(central).collect();
        match seen[..] {
            [] => None,
            [only] => Some(Sighting { error: only.drift_from(face), ..only }),
            _ => Some(Sighting::mean(&seen)),
        }
    }
}

struct Search<'a> {
    detector: &'a Detector,
    picture: &'a Picture,
    faces: Vec<Sighting>,
    looks_left: usize,
}

impl Search<'_> {
    fn confirm(&mut self, mut rough: Vec<Sighting>) {
        rough.sort_by(|a, b| b.extent().total_cmp(&a.extent()));
        for face in rough {
            let is_new = |face: &Sighting| {
                self.picture.contains(face.centre) && !self.faces.iter().any(|known| known.overlaps(face))
            };
            if self.looks_left > 0 && is_new(&face) {
                self.looks_left -= 1;
                let refined = self.detector.refine(self.picture, face).filter(is_new);
                self.faces.extend(refined);
            }
        }
    }

    fn is_done(&self, scale: f32, may_stop: bool) -> bool {
        self.looks_left == 0 || may_stop && self.faces.iter().any(|face| face.extent() * scale >= CLEAR_EXTENT)
    }
}

/// Turns the landmarks about the middle of the face to the tilt that the picture shows.
fn level(picture: &Picture, face: Sighting) -> Sighting {
    let map = centred(&face, roll::VIEW, roll::FACE_WIDTH);
    let grey = ColourPlane { grey: picture.view(map, [roll::VIEW; 2]), chroma: None };
    let turn = Affine::rotation(roll::roll(&picture.mount(grey, map).grey));
    let [x, y] = map.apply([roll::VIEW as f32 / 2.0; 2]);
    face.mapped(Affine::translation(-x, -y).then(turn).then(Affine::translation(x, y)))
}

/// The map of a square view with the face upright in its middle.
fn centred(face: &Sighting, side: usize, face_width: f32) -> Affine {
    Affine::translation(-0.5 * side as f32, -0.5 * side as f32)
        .then(Affine::scaling(1.0 / face_width, 1.0 / face_width))
        .then(Affine::translation(0.5, 0.5))
        .then(landmarks::upright(&face.marks))
}

fn view(picture: &Picture, map: Affine, size: [usize; 2]) -> ColourPlane {
    picture.mount(picture.colour_view(map, size), map)
}

fn long_side(picture: &Picture) -> f32 {
    let [width, height] = picture.size();
    width.max(height)
}

/// A face that only a tiled scan at full size could find has too few pixels to be recognised.
fn is_worth_scanning(side: usize, long: f32) -> bool {
    side <= LAST_SCAN && long / side as f32 >= if side <= TILE { 0.75 } else { 1.8 }
}

/// The maps and sizes of views that cover the picture when its long side is scaled to `side`.
fn tiles(picture: &Picture, side: usize) -> Vec<(Affine, [usize; 2])> {
    let step = long_side(picture) / side as f32;
    let [columns, rows] = picture.size().map(|length| {
        let length = ((length / step).round() as usize).max(1).next_multiple_of(GRAIN);
        let starts = (0..length.saturating_sub(OVERLAP).max(1)).step_by(TILE - OVERLAP);
        starts.map(|start| (start as f32, TILE.min(length - start))).collect::<Vec<_>>()
    });
    let tile = |(x, width), (y, height)| (Affine::translation(x, y).then(Affine::scaling(step, step)), [width, height]);
    rows.iter().flat_map(|&row| columns.iter().map(move |&column| tile(column, row))).collect()
}

/// Stretches the levels of `sample` up to white, and lifts the shadows if they prevail. `None` if it is flat.
fn brighten(view: &ColourPlane, sample: &[f32]) -> Option<[Plane; 3]> {
    if is_flat(sample) {
        return None;
    }
    let mut sample: Vec<f32> = sample.iter().copied().step_by(3).collect();
    let rank = sample.len() * 995 / 1000;
    let top = sample.select_nth_unstable_by(rank, f32::total_cmp).1.max(1.0);
    let mean = sample.iter().sum::<f32>() / (sample.len() as f32 * top);
    let lift = ((0.55 - mean) / 0.2).clamp(0.0, 1.0);
    // A well-lit face keeps some room for its highlights.
    let top = top * (1.15 - 0.15 * lift);
    let curve = |value: f32| {
        let level = (value / top).min(1.0);
        WHITE * (level + lift * (level.sqrt() - level))
    };
    Some(view.rgb().map(|plane| plane.map(curve)))
}
