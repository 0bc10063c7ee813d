//! From uploaded files to samples, templates and probes, with an account of each file.
//!
//! Everything here computes, so it runs on the pool.

use std::collections::HashSet;

use serde::Serialize;
use utoipa::ToSchema;

use super::pool::Turn;
use super::{Error, Hold, Result, Service};
use crate::enrolment::{Enrolled, check_probe};
use crate::features::Sample;
use crate::imaging::{self, Colour, Detection, Eyes, Refusal, Unpacker};
use crate::models::Model;
use crate::registration::{Digest, FaceChoice, FaceCrop, Photo, Placement, Several};
use crate::template::{Feature, PatchSelection, Probe, Recipe, SetError};

/// The most images of a probe that are used, where each must be embedded. More would cost time and add nothing.
const EMBEDDED: usize = 16;

/// One file as a client sent it.
pub struct Upload {
    pub name: Option<String>,
    /// The file, or why the transport could not produce one.
    pub bytes: std::result::Result<Vec<u8>, Reason>,
    pub eyes: Option<Eyes>,
    pub face: Option<FaceChoice>,
    /// The share of the budget that the file has.
    pub memory: Option<Hold>,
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
    /// The file name, if the request gave one; then `/PATH` for a zip's entry and `#N` for an animation's frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "left-light.png")]
    pub name: Option<String>,
    pub status: Status,
    /// The id of its sample, which never changes. Two faces of one photo have two ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "5d41402abc4b2a76b9719d911017c592")]
    pub id: Option<String>,
    /// The eyes that the face was registered by, in the image's pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub eyes: Option<Eyes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub placement: Option<Placement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub face: Option<Detection>,
    /// How far the landmarks are likely to be off, as a share of the distance between the eyes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub registration_error: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub several: Option<Several>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub reason: Option<Reason>,
    /// The faces to choose from, left to right, when it is unclear which is meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faces: Vec<Detection>,
}

/// A set with at least one usable image.
pub(super) struct RegisteredSet {
    _memory: Hold,
    /// One for each of `images` that is `Used`, in order.
    pub samples: Vec<Sample>,
    pub images: Vec<ImageOutcome>,
}

impl Upload {
    /// Refuses a set of too many images. A transport can ask before it has read them all.
    pub fn check_count(count: usize) -> Result<()> {
        if count > imaging::MAX_IMAGES {
            return Err(Error::TooManyImages { holder: "set", limit: imaging::MAX_IMAGES });
        }
        Ok(())
    }

    pub(super) fn photo(&self) -> Option<Photo<'_>> {
        Some(Photo { bytes: self.bytes.as_ref().ok()?, eyes: self.eyes, face: self.face })
    }
}

impl From<&Refusal> for Reason {
    fn from(refusal: &Refusal) -> Self {
        Self { code: refusal.code(), detail: refusal.to_string() }
    }
}

impl ImageOutcome {
    pub(super) fn refused(index: usize, name: Option<String>, reason: Option<Reason>) -> Self {
        Self {
            index,
            name,
            status: Status::Refused,
            id: None,
            eyes: None,
            placement: None,
            face: None,
            registration_error: None,
            several: None,
            reason,
            faces: Vec::new(),
        }
    }
}

/// Puts the images of each zip and animation in its place. What was said of a file holds for all its images.
fn unpack(uploads: Vec<Upload>, mut unpacker: Unpacker) -> Result<Vec<Upload>> {
    let mut images = Vec::new();
    for (index, upload) in uploads.into_iter().enumerate() {
        let Ok(file) = upload.bytes else {
            images.push(upload);
            continue;
        };
        for entry in unpacker.unpack(file)? {
            let name = match (upload.name.clone(), entry.suffix.as_str()) {
                (name, "") => name,
                (name, suffix) => Some(name.unwrap_or_else(|| format!("file-{index}")) + suffix),
            };
            let bytes = entry.bytes.map_err(|refusal| Reason::from(&refusal));
            images.push(Upload { name, bytes, eyes: upload.eyes, face: upload.face, memory: None });
        }
    }
    Upload::check_count(images.len())?;
    Ok(images)
}

/// About what one image takes from its registration to its template: its frame, its layers cut into columns, and
/// its crop.
pub(super) fn working_memory(recipe: &Recipe) -> usize {
    let settings = recipe.settings();
    let area = |[width, height]: [usize; 2]| width * height;
    let crop = if recipe.has_embedding() { 3 * FaceCrop::BYTES } else { 0 };
    crop + 6 * area(settings.frame) + 12 * settings.layers.iter().map(|layer| area(layer.size)).sum::<usize>()
}

fn sample_id(digest: Digest) -> String {
    format!("{:032x}", u128::from_be_bytes(digest))
}

impl Service {
    /// A place in the compute queue, for images that may have to wait for a model first.
    pub(super) async fn admit(&self, recipe: &Recipe, uploads: impl Iterator<Item = &Upload>) -> Result<Turn> {
        let turn = self.pool.admit()?;
        let detects = uploads.filter_map(Upload::photo).any(|photo| photo.needs_detector(recipe.settings().alignment));
        let needed = [detects.then_some(Model::Detector), recipe.has_embedding().then_some(Model::Embedder)];
        self.await_models(&needed.into_iter().flatten().collect::<Vec<_>>()).await;
        Ok(turn)
    }

    pub(super) fn reason(&self, refusal: &Refusal) -> Reason {
        let mut reason = Reason::from(refusal);
        if *refusal == Refusal::NoDetector {
            let absence = self.absence(Model::Detector);
            reason.detail += &format!(": {absence}. Photos with `eyes`, and `aligned` galleries, need no detector");
        }
        reason
    }

    /// The images in `uploads`, and the memory to hold and decode them.
    pub(super) fn open_files(&self, mut uploads: Vec<Upload>, colour: Colour) -> Result<(Vec<Upload>, Hold)> {
        let mut memory = self.memory.hold(0)?;
        uploads.iter_mut().filter_map(|upload| upload.memory.take()).for_each(|share| memory.merge(share));
        let mut refusal = None;
        let mut room = |bytes| memory.grow(bytes).map_err(|error| refusal = Some(error)).is_ok();
        let images = unpack(uploads, Unpacker::within(&mut room)).map_err(|error| refusal.unwrap_or(error))?;
        let files = images.iter().filter_map(|image| image.bytes.as_deref().ok());
        memory.grow(imaging::decoding_memory(files, self.pool.threads(), colour))?;
        Ok((images, memory))
    }

    pub(super) fn register(&self, recipe: &Recipe, uploads: Vec<Upload>) -> Result<RegisteredSet> {
        let _timer = self.metrics.time("register");
        let (uploads, mut memory) = self.open_files(uploads, recipe.framing().colour)?;
        memory.grow(uploads.len() * working_memory(recipe))?;
        let photos: Vec<_> = uploads.iter().filter_map(Upload::photo).collect();
        let mut faces = self.registrar.register(&photos, recipe.framing()).into_iter();
        let (mut images, mut samples) = (Vec::new(), Vec::new());
        for (index, Upload { name, bytes, .. }) in uploads.into_iter().enumerate() {
            let mut image = ImageOutcome::refused(index, name, None);
            match bytes.map(|_| faces.next().expect("one for each photo")) {
                Ok(Ok(face)) => {
                    image.status = Status::Used;
                    image.eyes = Some(face.eyes);
                    image.placement = Some(face.placement);
                    image.face = face.detection;
                    image.registration_error = face.registration_error;
                    image.several = face.several;
                    image.id = Some(sample_id(face.frame.digest()));
                    samples.push(Sample::from(face));
                }
                Ok(Err(Refusal::Repeated)) => image.status = Status::Repeated,
                Ok(Err(refusal)) => {
                    image.reason = Some(self.reason(&refusal));
                    image.faces = refusal.faces().to_vec();
                }
                Err(reason) => image.reason = Some(reason),
            }
            images.push(image);
        }

        for reason in images.iter().filter_map(|image| image.reason.as_ref()) {
            self.metrics.count_refusal(reason.code);
        }
        if samples.is_empty() {
            return Err(Error::NoUsableImage(images));
        }
        Ok(RegisteredSet { _memory: memory.split(samples.len() * working_memory(recipe)), samples, images })
    }

    /// Samples gain their embeddings here, if the recipe has one. The first `trusted` are known to show the subject, and
    /// any other that shows someone else is marked in `images` as refused.
    pub(super) fn compress(
        &self,
        recipe: &Recipe,
        samples: &mut [Sample],
        trusted: usize,
        images: &mut [ImageOutcome],
    ) -> Result<Enrolled> {
        if recipe.has_embedding() {
            self.embed(samples)?;
        }
        let _timer = self.metrics.time("compress");
        let enrolled =
            Enrolled::extending(recipe, &samples[..trusted], &samples[trusted..]).map_err(unusable(images))?;
        let strays: HashSet<_> = enrolled.strays.iter().map(|&digest| Some(sample_id(digest))).collect();
        for image in images.iter_mut().filter(|image| strays.contains(&image.id)) {
            (image.status, image.reason) = (Status::Refused, Some(Reason::from(&Refusal::Stray)));
            self.metrics.count_refusal(Refusal::Stray.code());
        }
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
        let mut samples = Sample::distinct(&set.samples);
        if recipe.has_embedding() && patches.has(Feature::Embedding) {
            // They are in the order of their digests, so the first are a fair sample.
            samples.truncate(EMBEDDED);
            self.embed(&mut samples)?;
            check_probe(recipe, &samples).map_err(unusable(&set.images))?;
        }
        let _timer = self.metrics.time("encode_probe");
        let probe = Probe::new(recipe, &samples, patches).map_err(unusable(&set.images))?;
        Ok((probe, set.images))
    }
}

fn unusable(images: &[ImageOutcome]) -> impl FnOnce(SetError) -> Error {
    |cause| Error::UnusableSet { cause, images: images.to_vec() }
}
