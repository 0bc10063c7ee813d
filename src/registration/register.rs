//! Registration: from the images of a set to face frames.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::crop::FaceCrop;
use super::face::{Face, Framing, Photo, Placement, check_width, frame};
use super::frame::{self, EYES};
use super::{Detector, Surroundings, everyone, locate};
use crate::imaging::{Affine, Colour, Detection, Eyes, FaceBox, Picture, Refusal, decode};

/// Width over height of a face crop. Crops are often stretched to a square; camera frames are wider.
const CROP_SHAPES: RangeInclusive<f32> = 0.7..=1.15;

/// A face of a photo of several people, and what registering it came to.
pub type FoundFace = (Detection, Result<Face, Refusal>);

/// Turns sets of images into face frames. Photos without given eyes need a [`Detector`].
#[derive(Debug, Default)]
pub struct Registrar {
    detector: OnceLock<Detector>,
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
            .map_or_else(Vec::new, |detector| detector.install(|| locate::locate(detector, &sought, framing)));

        let mut outcomes = [placed.into_iter(), located.into_iter()];
        let faces = photos.iter().filter_map(|photo| outcomes[usize::from(is_sought(photo))].next());
        let mut seen = HashSet::new();
        let mut once = |face: Face| if seen.insert(face.frame.digest()) { Ok(face) } else { Err(Refusal::Repeated) };
        faces.map(|face| face.and_then(&mut once)).collect()
    }

    /// Every face of one image file, from left to right, whatever the framing's alignment. One that is too small or too
    /// flat to register comes with its reason.
    pub fn register_everyone(&self, file: &[u8], framing: Framing) -> Result<Vec<FoundFace>, Refusal> {
        let picture = decode(file, Colour::Kept)?;
        let detector = self.detector.get().ok_or(Refusal::NoDetector)?;
        Ok(detector.install(|| everyone::register(detector, &picture, framing)))
    }

    /// The faces in each image file, from left to right, as [`FaceChoice::Index`] counts them.
    pub fn detect(&self, files: &[&[u8]]) -> Vec<Result<Vec<Detection>, Refusal>> {
        match self.detector.get() {
            Some(detector) => detector.install(|| {
                files.par_iter().map(|file| Ok(locate::detect(detector, &decode(file, Colour::Kept)?))).collect()
            }),
            None => files.par_iter().map(|file| decode(file, Colour::Dropped).and(Err(Refusal::NoDetector))).collect(),
        }
    }
}

/// Registers a photo without the detector.
fn place(photo: &Photo<'_>, framing: Framing) -> Result<Face, Refusal> {
    let picture = decode(photo.bytes, framing.colour)?;
    let [width, height] = framing.size.map(|side| side as f32);
    let frame_eyes = EYES.map(|[x, y]| [x * width, y * height]);
    let (map, placement) = match photo.eyes {
        Some(eyes) => (Affine::similarity(&frame_eyes, &inside(eyes, &picture)?.ordered().0), Placement::GivenEyes),
        None if photo.needs_detector(framing.alignment) => return Err(Refusal::NoDetector),
        None => (whole(&picture, [width, height])?, Placement::Aligned),
    };
    check_width(map.steps()[0] * width)?;
    if !picture.has_rows_of(FaceBox([0.0, 0.0, width, height]).corners().map(|corner| map.apply(corner))) {
        return Err(Refusal::cut_short());
    }
    let plane = picture.view(map, framing.size);
    let eyes = frame_eyes.map(|eye| map.apply(eye));
    let has_crop = framing.colour == Colour::Kept && placement == Placement::GivenEyes;
    Ok(Face {
        frame: frame(&plane, frame::digest(&plane))?,
        crop: has_crop.then(|| FaceCrop::of_eyes(&picture, &eyes)),
        surroundings: framing.surroundings.then(|| match placement {
            Placement::Aligned => Surroundings::Cropped,
            _ => Surroundings::of_eyes(&picture, Eyes(eyes)),
        }),
        eyes: Eyes(eyes),
        placement,
        detection: None,
        registration_error: None,
        several: None,
    })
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
