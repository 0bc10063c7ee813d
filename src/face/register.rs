//! Registration: from the images of a set to face frames.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decode::decode;
use super::frame::{self, Digest, EYES};
use super::geometry::Affine;
use super::picture::Picture;
use super::plane::Plane;
use super::{Detection, Detector, Eyes, FaceChoice, Frame, Refusal, Selection, locate};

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
    /// Each image is already the face frame and is only scaled to it, unless it comes with eyes or a choice of face.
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
#[derive(Debug, Clone, Copy, Default)]
pub struct Photo<'a> {
    /// The file's content.
    pub bytes: &'a [u8],
    /// Where the caller says that the eyes are.
    pub eyes: Option<Eyes>,
    /// Which face the caller means. Given eyes overrule it.
    pub face: Option<FaceChoice>,
}

/// An image that was registered.
#[derive(Debug, Clone)]
pub struct Face {
    /// The face, cut out and upright.
    pub frame: Frame,
    /// Where the frame's eyes lie in the image.
    pub eyes: Eyes,
    /// What put the frame there.
    pub placement: Placement,
    /// The box and landmarks, when the detector or the set placed the frame.
    pub detection: Option<Detection>,
    /// How far those landmarks are likely to be off, as a share of the distance between the eyes.
    pub registration_error: Option<f32>,
    /// Present if the image shows other faces too.
    pub several: Option<Several>,
}

/// What placed a frame in its image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// The image is the frame.
    Aligned,
    /// The eyes that the caller gave.
    GivenEyes,
    /// The landmarks found in this image.
    Detector,
    /// The place that the head has throughout a still set.
    Set,
}

/// How one of an image's faces came to be taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Several {
    /// How many were seen.
    pub faces: usize,
    /// Why this one.
    pub selection: Selection,
}

/// Turns sets of images into face frames. Photos without given eyes need a [`Detector`].
#[derive(Debug, Default)]
pub struct Registrar {
    detector: OnceLock<Detector>,
}

impl Photo<'_> {
    /// Whether only the detector can place this photo's face.
    pub fn needs_detector(&self, alignment: Alignment) -> bool {
        self.eyes.is_none() && (alignment == Alignment::Detect || self.face.is_some())
    }
}

impl Registrar {
    /// Supplies the detector, which may arrive while the registrar is in use. The first one stays.
    pub fn set_detector(&self, detector: Detector) {
        self.detector.get_or_init(|| detector);
    }

    /// What became of each photo, in order. Photos are worked on in parallel.
    pub fn register(&self, photos: &[Photo<'_>], framing: Framing) -> Vec<Result<Face, Refusal>> {
        let detector = self.detector.get();
        let is_sought = |photo: &Photo<'_>| detector.is_some() && photo.needs_detector(framing.alignment);
        let (sought, placed): (Vec<Photo<'_>>, Vec<_>) = photos.iter().partition(|photo| is_sought(photo));
        let placed: Vec<_> = placed.par_iter().map(|photo| place(photo, framing)).collect();
        let located = detector
            .filter(|_| !sought.is_empty())
            .map_or_else(Vec::new, |detector| detector.install(|| locate::locate(detector, &sought, framing.size)));

        let mut outcomes = [placed.into_iter(), located.into_iter()];
        let faces = photos.iter().filter_map(|photo| outcomes[usize::from(is_sought(photo))].next());
        let mut seen = HashSet::new();
        let mut once = |face: Face| if seen.insert(face.frame.digest()) { Ok(face) } else { Err(Refusal::Repeated) };
        faces.map(|face| face.and_then(&mut once)).collect()
    }

    /// The faces in each image file, from left to right, as [`FaceChoice::Index`] counts them.
    pub fn detect(&self, files: &[&[u8]]) -> Vec<Result<Vec<Detection>, Refusal>> {
        match self.detector.get() {
            Some(detector) => {
                detector.install(|| files.par_iter().map(|file| Ok(locate::detect(detector, &decode(file)?))).collect())
            }
            None => files.par_iter().map(|file| decode(file).and(Err(Refusal::NoDetector))).collect(),
        }
    }
}

/// Registers a photo without the detector.
fn place(photo: &Photo<'_>, framing: Framing) -> Result<Face, Refusal> {
    let picture = decode(photo.bytes)?;
    let [width, height] = framing.size.map(|side| side as f32);
    let frame_eyes = EYES.map(|[x, y]| [x * width, y * height]);
    let (map, placement) = match photo.eyes {
        Some(eyes) => (Affine::similarity(&frame_eyes, &inside(eyes, &picture)?.ordered().0), Placement::GivenEyes),
        None if photo.needs_detector(framing.alignment) => return Err(Refusal::NoDetector),
        None => (whole(&picture, [width, height])?, Placement::Aligned),
    };
    check_width(map.steps()[0] * width)?;
    let plane = picture.view(map, framing.size);
    Ok(Face {
        frame: frame(&plane, frame::digest(&plane))?,
        eyes: Eyes(frame_eyes.map(|eye| map.apply(eye))),
        placement,
        detection: None,
        registration_error: None,
        several: None,
    })
}

pub(super) fn check_width(pixels: f32) -> Result<(), Refusal> {
    match pixels.round() as u32 {
        width @ ..MIN_FACE_WIDTH => Err(Refusal::TooSmall(width)),
        _ => Ok(()),
    }
}

pub(super) fn frame(plane: &Plane, digest: Digest) -> Result<Frame, Refusal> {
    if super::plane::is_flat(&plane.values) { Err(Refusal::Blank) } else { Ok(Frame::new(plane, digest)) }
}

fn inside(eyes: Eyes, picture: &Picture) -> Result<Eyes, Refusal> {
    let [width, height] = picture.size();
    let within = eyes.0.iter().all(|&eye| picture.contains(eye));
    if within { Ok(eyes) } else { Err(Refusal::EyesOutside(width as u32, height as u32)) }
}

fn whole(picture: &Picture, frame: [f32; 2]) -> Result<Affine, Refusal> {
    let [width, height] = picture.size();
    if !CROP_SHAPES.contains(&(width / height)) {
        return Err(Refusal::NotAligned(width as u32, height as u32));
    }
    Ok(Affine::scaling(width / frame[0], height / frame[1]))
}
