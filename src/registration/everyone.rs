//! Registering every face of a photo.

use rayon::prelude::*;

use super::crop::FaceCrop;
use super::detect::{Detector, Effort, Overview, Sighting};
use super::face::{self, Face, Framing, Placement};
use super::surroundings::Surroundings;
use super::{frame, landmarks};
use crate::imaging::{Detection, Eyes, Picture, Refusal};

pub(super) fn register(
    detector: &Detector,
    picture: &Picture,
    framing: Framing,
) -> Vec<(Detection, Result<Face, Refusal>)> {
    let overview = Overview::of(picture);
    let digest = frame::digest(&overview.0.grey);
    let cut = |face: &Sighting, detection: Detection| {
        face::check_width(landmarks::upright(&face.marks).steps()[0])?;
        if !picture.has_rows_of(face.bounds().corners()) {
            return Err(Refusal::cut_short());
        }
        Ok(Face {
            frame: face::frame(
                &landmarks::cut(picture, &face.marks, framing.size),
                frame::digest_at(digest, face.centre),
            )?,
            crop: Some(FaceCrop::cut(picture, &face.marks)),
            surroundings: framing.surroundings.then(|| Surroundings::cut(picture, detection.bounds, face.quarters())),
            eyes: Eyes([detection.landmarks.left_eye, detection.landmarks.right_eye]),
            placement: Placement::Detector,
            detection: Some(detection),
            registration_error: Some(face.error),
            several: None,
        })
    };
    let faces = detector.find(picture, &overview, Effort::Thorough).into_par_iter();
    faces
        .map(|face| (face, face.detection(picture.size())))
        .map(|(face, detection)| (detection, cut(&face, detection)))
        .collect()
}
