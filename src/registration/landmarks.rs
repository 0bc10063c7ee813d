//! Five landmarks, and the face frame that they place.
//!
//! Face coordinates are in frame widths: 0 to 1 across and 0 to 8/7 down.

use super::frame::EYES;
use crate::imaging::{Affine, Marks, Picture, Plane};

const FRAME_HEIGHT: f32 = 8.0 / 7.0;
const NOSE: usize = 2;
/// Where a face that looks at the camera has its landmarks.
const FRONTAL: Marks = [
    [EYES[0][0], EYES[0][1] * FRAME_HEIGHT],
    [EYES[1][0], EYES[1][1] * FRAME_HEIGHT],
    [0.5, 0.61],
    [0.25, 0.87],
    [0.75, 0.87],
];
/// The furthest that the nose is believed to lean. Beyond it the warp would fold over.
const MAX_LEAN: f32 = 0.3;
/// The share of the lean that is undone: all of it suits turned heads, but hard light also moves the nose's mark.
const TRUST: f32 = 0.7;

/// From face coordinates to the picture, by the eyes and the mouth's corners, which lie nearly in one plane.
pub(super) fn upright(marks: &Marks) -> Affine {
    let flat = |marks: &Marks| [marks[0], marks[1], marks[3], marks[4]];
    Affine::similarity(&flat(&FRONTAL), &flat(marks))
}

/// Cuts out the face frame. How far the nose leans out of its place tells how the head is turned,
/// and each pixel follows it as far as it stands out of the face's plane.
pub(super) fn cut(picture: &Picture, marks: &Marks, size: [usize; 2]) -> Plane {
    let plane = upright(marks);
    let nose = plane.inverse().apply(marks[NOSE]);
    let step = [1.0 / size[0] as f32, FRAME_HEIGHT / size[1] as f32];
    let lean = [0, 1].map(|axis| TRUST * (nose[axis] - FRONTAL[NOSE][axis]).clamp(-MAX_LEAN, MAX_LEAN) / step[axis]);
    let relief = relief(size, step);
    picture.bent_view(Affine::scaling(step[0], step[1]).then(plane), &relief, lean)
}

/// The depth of a common head, a parabolic cylinder with a nose: about 0 at the eyes and the mouth's
/// corners, and 1 at the tip of the nose.
fn relief([width, height]: [usize; 2], step: [f32; 2]) -> Plane {
    let from_nose = |axis: usize, at: usize| (at as f32 + 0.5) * step[axis] - FRONTAL[NOSE][axis];
    let bell = |offset: f32, sigma: f32| (-0.5 * (offset / sigma).powi(2)).exp();
    let columns: Vec<_> = (0..width).map(|x| from_nose(0, x)).map(|u| (0.075 - u * u, bell(u, 0.1))).collect();
    let rows = (0..height).map(|y| 0.25 * bell(from_nose(1, y), 0.17));
    let depths = rows.flat_map(|nose| columns.iter().map(move |(cylinder, ridge)| (cylinder + nose * ridge) / 0.3));
    Plane { width, height, values: depths.collect() }
}
