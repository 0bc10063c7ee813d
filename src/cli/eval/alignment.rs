//! Telling face crops from photos, where the user has not said which the images are.

use std::fs;
use std::path::Path;

use image::ImageReader;
use rayon::prelude::*;

use super::dataset::Listing;
use crate::cli::model_files::ModelFolder;
use crate::models::Model;
use crate::registration::{Alignment, Detector, Photo, Registrar};
use crate::template::Recipe;

/// How many files are looked at.
const SAMPLE: usize = 48;
/// The widest image that may be taken for a crop. It is the widest frame.
const CROP_WIDTH: u32 = 224;
/// A crop's eyes are 0.6 of its width apart, and those of a head shot that shows the hair 0.4 or less.
const HEAD_SHOT_EYES: f32 = 0.46;

/// What the images are taken for, and why.
#[derive(Clone, Copy)]
pub enum Finding {
    Given(Alignment),
    Photos,
    /// As small as crops, but with room around the face.
    HeadShots,
    Crops,
    /// As small as crops, with no detector to look closer.
    Unchecked,
}

impl Finding {
    pub fn of(listing: &Listing, models: &ModelFolder) -> Self {
        let size = |file: &Path| ImageReader::open(file).ok()?.with_guessed_format().ok()?.into_dimensions().ok();
        let images = listing.sample(SAMPLE).into_iter().filter_map(|file| Some((file, size(file)?)));
        let (small, large): (Vec<_>, Vec<_>) =
            images.partition(|&(_, (width, height))| width <= CROP_WIDTH.min(height));
        if large.len() > small.len() {
            return Self::Photos;
        }
        // Crops need no detector, so none is downloaded only to check them.
        let detector = models.read(Model::Detector).ok().and_then(|file| Detector::new(file, 0).ok());
        let Some(detector) = detector else { return Self::Unchecked };
        let registrar = Registrar::default();
        registrar.set_detector(detector);
        let is_head_shot = |&&(file, (width, _)): &&(&Path, (u32, u32))| {
            eye_span(&registrar, file).is_some_and(|span| span < HEAD_SHOT_EYES * width as f32)
        };
        if 2 * small.par_iter().filter(is_head_shot).count() > small.len() { Self::HeadShots } else { Self::Crops }
    }

    pub fn alignment(self) -> Alignment {
        match self {
            Self::Given(alignment) => alignment,
            Self::Photos | Self::HeadShots => Alignment::Detect,
            Self::Crops | Self::Unchecked => Alignment::Aligned,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Given(Alignment::Aligned) => "aligned",
            Self::Given(Alignment::Detect) => "detect",
            Self::Photos => "detect, since most images look like photos (for crops, pass --alignment aligned)",
            Self::HeadShots => "detect, since most images have room around the face",
            Self::Crops => "aligned, since most images are small crops (for photos, pass --alignment detect)",
            Self::Unchecked => {
                "aligned, as a guess: the images are small, and there is no detector to check them. \
                 If they show hair or background, pass --alignment detect, or the error rates will be too high"
            }
        }
    }
}

/// In pixels. `None` if no face is found.
fn eye_span(registrar: &Registrar, file: &Path) -> Option<f32> {
    let photo = Photo { bytes: &fs::read(file).ok()?, ..Photo::default() };
    Some(registrar.register(&[photo], Recipe::default().framing()).remove(0).ok()?.eyes.span())
}
