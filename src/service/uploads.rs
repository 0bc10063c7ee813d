//! Files as clients send them: how much work they are, and the images in them.

use super::pool::{Lane, Turn};
use super::{Caller, Error, Hold, Reason, Result, Service};
use crate::imaging::{self, Colour, Eyes, Unpacker};
use crate::models::Model;
use crate::registration::{FaceChoice, Photo};
use crate::template::{LivenessPolicy, Recipe};

/// More than a request of the largest size holds as real photos.
const MAX_SET_PIXELS: u64 = 5_000_000_000;
/// A set of more files or pixels than these may take over a second.
const BRIEF_FILES: usize = 32;
const BRIEF_PIXELS: u64 = 50_000_000;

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

impl Upload {
    /// A file of which nothing more is known.
    pub fn new(name: Option<String>, bytes: Vec<u8>) -> Self {
        Self { name, bytes: Ok(bytes), eyes: None, face: None, memory: None }
    }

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

/// The lane for a job on these files.
pub(super) fn lane_for<'a>(uploads: impl Iterator<Item = &'a Upload> + Clone) -> Lane {
    let files = uploads.clone().filter_map(Upload::photo);
    let pixels = || files.map(|file| imaging::declared_pixels(file.bytes)).sum::<Option<u64>>();
    let is_brief = uploads.count() <= BRIEF_FILES && pixels().is_some_and(|sum| sum <= BRIEF_PIXELS);
    if is_brief { Lane::Interactive } else { Lane::Long }
}

impl Service {
    /// A second upload of the same file, with a share of the budget of its own.
    pub fn copy_of(&self, upload: &Upload) -> Result<Upload> {
        let memory = Some(self.memory.hold(upload.bytes.as_ref().map_or(0, Vec::len))?);
        Ok(Upload { name: upload.name.clone(), bytes: upload.bytes.clone(), memory, ..*upload })
    }

    /// A place in the compute queue, for images that may have to wait for a model first.
    pub(super) async fn admit(&self, caller: &Caller, recipe: &Recipe, uploads: &[&[Upload]]) -> Result<Turn> {
        let turn = self.pool.admit(caller)?.in_lane(lane_for(uploads.iter().copied().flatten()));
        let needs_detector = |photo: Photo<'_>| photo.needs_detector(recipe.settings().alignment);
        let detects = uploads.iter().copied().flatten().filter_map(Upload::photo).any(needs_detector);
        let checks_liveness = recipe.settings().liveness() != LivenessPolicy::Off;
        let needed = [
            checks_liveness.then_some(Model::Liveness),
            detects.then_some(Model::Detector),
            recipe.has_embedding().then_some(Model::Embedder),
        ];
        self.await_models(&needed.into_iter().flatten().collect::<Vec<_>>()).await;
        Ok(turn)
    }

    /// The images in `uploads`, and the memory to hold and decode them.
    pub(super) fn open_files(&self, mut uploads: Vec<Upload>, colour: Colour) -> Result<(Vec<Upload>, Hold)> {
        let mut memory = self.memory.hold(0)?;
        uploads.iter_mut().filter_map(|upload| upload.memory.take()).for_each(|share| memory.merge(share));
        let mut refusal = None;
        let mut room = |bytes| memory.grow(bytes).map_err(|error| refusal = Some(error)).is_ok();
        let images = unpack(uploads, Unpacker::within(&mut room)).map_err(|error| refusal.unwrap_or(error))?;
        let files = images.iter().filter_map(|image| image.bytes.as_deref().ok());
        if files.clone().filter_map(imaging::declared_pixels).sum::<u64>() > MAX_SET_PIXELS {
            return Err(Error::TooManyPixels(MAX_SET_PIXELS));
        }
        memory.grow(imaging::decoding_memory(files, self.pool.threads(), colour))?;
        Ok((images, memory))
    }
}
