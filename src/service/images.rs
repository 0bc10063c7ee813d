//! From uploaded files to frames, templates and probes, with an account of each file.
//!
//! Everything here computes, so it runs on the pool.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Error, Result, Service};
use crate::face::{Eyes, Frame, Photo, Refusal};
use crate::search::Enrolled;
use crate::template::{PatchSelection, Probe, Recipe, SetError};

pub const MAX_SET_IMAGES: usize = 1_000;

/// One image as a client sent it.
pub struct Upload {
    pub name: Option<String>,
    /// The file, or why the transport could not produce one.
    pub bytes: std::result::Result<Vec<u8>, Reason>,
    pub eyes: Option<Eyes>,
}

/// Why an image was left out.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Reason {
    /// Stable, for programs.
    #[schema(example = "empty")]
    pub code: &'static str,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = ImageStatus)]
pub enum Status {
    Used,
    /// The same as an earlier image of the set or the subject, and counted once.
    Repeated,
    Refused,
}

/// What became of one image.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ImageOutcome {
    /// Its place in the set, from 0.
    pub index: usize,
    /// The file name, if the request gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(example = "left-light.png")]
    pub name: Option<String>,
    pub status: Status,
    /// The eyes that the face was registered by, in the image's pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eyes: Option<Eyes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

/// A set with at least one usable image.
pub(super) struct RegisteredSet {
    /// One for each of `images` that is `Used`, in order.
    pub frames: Vec<Frame>,
    pub images: Vec<ImageOutcome>,
}

impl Upload {
    /// Refuses a set of too many images. A transport can ask before it has read them all.
    pub fn check_count(count: usize) -> Result<()> {
        if count > MAX_SET_IMAGES {
            return Err(Error::TooManyImages { holder: "set", limit: MAX_SET_IMAGES });
        }
        Ok(())
    }
}

impl Service {
    pub(super) fn register(&self, recipe: &Recipe, uploads: Vec<Upload>) -> Result<RegisteredSet> {
        Upload::check_count(uploads.len())?;
        let _timer = self.metrics.time("register");
        let mut images = Vec::new();
        let mut readable = Vec::new();
        for (index, upload) in uploads.iter().enumerate() {
            if let Ok(bytes) = &upload.bytes {
                let eyes = upload.eyes;
                readable.push((index, Photo { bytes, eyes }));
            }
            images.push(ImageOutcome {
                index,
                name: upload.name.clone(),
                status: Status::Refused,
                eyes: None,
                reason: upload.bytes.as_ref().err().cloned(),
            });
        }

        let (indices, photos): (Vec<usize>, Vec<Photo>) = readable.into_iter().unzip();
        let faces = self.registrar.register(&photos, recipe.framing());
        let mut frames = Vec::new();
        for (index, face) in indices.into_iter().zip(faces) {
            let image = &mut images[index];
            match face {
                Ok(face) => {
                    image.status = Status::Used;
                    image.eyes = Some(face.eyes);
                    frames.push(face.frame);
                }
                Err(Refusal::Repeated) => image.status = Status::Repeated,
                Err(refusal) => {
                    image.reason = Some(Reason { code: refusal.code(), detail: refusal.to_string() });
                }
            }
        }

        for reason in images.iter().filter_map(|image| image.reason.as_ref()) {
            self.metrics.count_refusal(reason.code);
        }
        if frames.is_empty() {
            return Err(Error::NoUsableImage(images));
        }
        Ok(RegisteredSet { frames, images })
    }

    pub(super) fn compress(&self, recipe: &Recipe, frames: &[Frame], images: &[ImageOutcome]) -> Result<Enrolled> {
        let _timer = self.metrics.time("compress");
        let enrolled = Enrolled::new(recipe, frames).map_err(unusable(images))?;
        self.metrics.count_compression(&enrolled.report);
        Ok(enrolled)
    }

    pub(super) fn probe(
        &self,
        recipe: &Recipe,
        patches: &PatchSelection,
        uploads: Vec<Upload>,
    ) -> Result<(Probe, Vec<ImageOutcome>)> {
        let set = self.register(recipe, uploads)?;
        let _timer = self.metrics.time("encode_probe");
        let probe = Probe::new(recipe, &set.frames, patches).map_err(unusable(&set.images))?;
        Ok((probe, set.images))
    }
}

fn unusable(images: &[ImageOutcome]) -> impl FnOnce(SetError) -> Error {
    |cause| Error::UnusableSet { cause, images: images.to_vec() }
}
