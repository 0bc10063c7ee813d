//! Registration: from the images of a set to face frames.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decode::decode;
use super::frame::{self, EYES};
use super::geometry::Affine;
use super::picture::Picture;
use super::{Eyes, Frame, Refusal};

/// The fewest pixels that a face may have from one side of its frame to the other.
pub const MIN_FACE_WIDTH: u32 = 16;

/// Width over height of a face crop. Crops are often stretched to a square; camera frames are wider.
const CROP_SHAPES: RangeInclusive<f32> = 0.7..=1.15;

/// How images become face frames.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Alignment {
    /// Photos, registered by given eyes or else by the detector.
    #[default]
    Detect,
    /// Each image is already the face frame and is only scaled to it, unless it comes with eyes.
    Aligned,
}

/// The part of a recipe that registration needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Framing {
    /// How the face is found.
    pub alignment: Alignment,
    /// The frame's width and height in pixels.
    pub size: [usize; 2],
}

/// One image file of a set.
#[derive(Debug, Clone, Copy)]
pub struct Photo<'a> {
    /// The file's content.
    pub bytes: &'a [u8],
    /// Where the caller says that the eyes are.
    pub eyes: Option<Eyes>,
}

/// An image that was registered.
#[derive(Debug, Clone)]
pub struct Face {
    /// The face, cut out and upright.
    pub frame: Frame,
    /// Where the frame's eyes lie in the image.
    pub eyes: Eyes,
}

/// Turns sets of images into face frames.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Registrar {}

impl Registrar {
    /// What became of each photo, in order. Photos are worked on in parallel.
    pub fn register(&self, photos: &[Photo<'_>], framing: Framing) -> Vec<Result<Face, Refusal>> {
        let faces: Vec<_> = photos.par_iter().map(|photo| register(photo, framing)).collect();
        let mut seen = HashSet::new();
        let mut once = |face: Face| if seen.insert(face.frame.digest()) { Ok(face) } else { Err(Refusal::Repeated) };
        faces.into_iter().map(|face| face.and_then(&mut once)).collect()
    }
}

fn register(photo: &Photo<'_>, framing: Framing) -> Result<Face, Refusal> {
    let picture = decode(photo.bytes)?;
    let [width, height] = framing.size.map(|side| side as f32);
    let frame_eyes = EYES.map(|[x, y]| [x * width, y * height]);
    let map = match (photo.eyes, framing.alignment) {
        (Some(eyes), _) => Affine::similarity(&frame_eyes, &inside(eyes, &picture)?.ordered().0),
        (None, Alignment::Aligned) => whole(&picture, [width, height])?,
        (None, Alignment::Detect) => return Err(Refusal::NoDetector),
    };
    let face_width = (map.steps()[0] * width).round() as u32;
    if face_width < MIN_FACE_WIDTH {
        return Err(Refusal::TooSmall(face_width));
    }
    let plane = picture.view(map, framing.size);
    if plane.values.iter().all(|value| (value - plane.values[0]).abs() < 0.01) {
        return Err(Refusal::Blank);
    }
    Ok(Face { frame: Frame::new(&plane, frame::digest(&plane)), eyes: Eyes(frame_eyes.map(|eye| map.apply(eye))) })
}

fn inside(eyes: Eyes, picture: &Picture) -> Result<Eyes, Refusal> {
    let [width, height] = picture.size();
    let within = eyes.0.iter().all(|[x, y]| (0.0..=width).contains(x) && (0.0..=height).contains(y));
    if within { Ok(eyes) } else { Err(Refusal::EyesOutside(width as u32, height as u32)) }
}

fn whole(picture: &Picture, frame: [f32; 2]) -> Result<Affine, Refusal> {
    let [width, height] = picture.size();
    if !CROP_SHAPES.contains(&(width / height)) {
        return Err(Refusal::NotAligned(width as u32, height as u32));
    }
    Ok(Affine::scaling(width / frame[0], height / frame[1]))
}
