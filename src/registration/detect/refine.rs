//! A close look at one face, which confirms it and places its landmarks.

use std::f32::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::anchors::faces_in;
use super::views::{brighten, view};
use super::{Sighting, roll};
use crate::imaging::{Affine, ColourPlane, Picture, Plane};
use crate::models::Network;
use crate::registration::landmarks;

/// The sides of the views that a face is looked at in, which it half fills. The second is for doubtful ones.
const CLOSE_VIEW: usize = 96;
const CLOSER_VIEW: usize = 128;
const SURE_SCORE: f32 = 0.8;
const MIN_SCORE: f32 = 0.6;
/// Landmarks that a close look moves by less than this share of the eye distance need no other.
const SETTLED: f32 = 0.2;
/// The network also answers to a face that is upside down, with wrong landmarks, but never with this score.
const UPRIGHT_SCORE: f32 = 0.915;
/// A face is taken for turned if it scores at least this much that way, and better than unturned by the lead.
pub(super) const TURNED_SCORE: f32 = 0.87;
const TURNED_LEAD: f32 = 0.015;

/// Looks again until the face is upright and centred in the view. `None` if it was no face after all.
pub(super) fn refine(network: &Network, picture: &Picture, rough: Sighting) -> Option<Sighting> {
    let mut face = rough;
    for _ in 0..3 {
        let before = level(picture, face);
        face = close_look(network, picture, &before, CLOSE_VIEW)
            .filter(|face| face.score >= SURE_SCORE)
            .or_else(|| close_look(network, picture, &before, CLOSER_VIEW))?;
        if face.drift_from(&before) < SETTLED {
            break;
        }
    }
    (face.score >= MIN_SCORE).then_some(face)
}

/// The face, or what it clearly is when it is taken for sideways or upside down.
pub(super) fn right_way_up(network: &Network, picture: &Picture, face: Sighting) -> Sighting {
    if face.score >= UPRIGHT_SCORE {
        return face;
    }
    let bar = TURNED_SCORE.max(face.score + TURNED_LEAD);
    let turned = [1.0, 2.0, 3.0].into_par_iter().filter_map(|quarters| {
        let seen = close_look(network, picture, &face.turned(face.centre, quarters * FRAC_PI_2), CLOSE_VIEW)?;
        refine(network, picture, Some(seen).filter(|seen| seen.score >= SURE_SCORE)?)
    });
    let clear = turned.filter(|turned| turned.score >= bar && turned.quarters() != face.quarters());
    clear.max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(face)
}

/// The mean of an upright view and its mirror image, whose errors partly cancel.
fn close_look(network: &Network, picture: &Picture, face: &Sighting, side: usize) -> Option<Sighting> {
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
        let mut faces = faces_in(network, &view).into_iter().map(|seen| seen.mapped(map));
        faces.find(|seen| seen.offset_from(face) < 0.5)
    };
    let seen: Vec<_> = [(view, map), (mirrored, mirror.then(map))].into_par_iter().filter_map(central).collect();
    match seen[..] {
        [] => None,
        [only] => Some(Sighting { error: only.drift_from(face), ..only }),
        _ => Some(Sighting::mean(&seen)),
    }
}

/// Turns the landmarks about the middle of the face to the tilt that the picture shows.
fn level(picture: &Picture, face: Sighting) -> Sighting {
    let map = centred(&face, roll::VIEW, roll::FACE_WIDTH);
    let grey = ColourPlane { grey: picture.view(map, [roll::VIEW; 2]), chroma: None };
    face.turned(map.apply([roll::VIEW as f32 / 2.0; 2]), roll::roll(&picture.mount(grey, map).grey))
}

/// The map of a square view with the face upright in its middle.
fn centred(face: &Sighting, side: usize, face_width: f32) -> Affine {
    Affine::translation(-0.5 * side as f32, -0.5 * side as f32)
        .then(Affine::scaling(1.0 / face_width, 1.0 / face_width))
        .then(Affine::translation(0.5, 0.5))
        .then(landmarks::upright(&face.marks))
}
