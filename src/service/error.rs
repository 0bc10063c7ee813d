//! Every way in which the service can refuse or fail.

use super::{GalleryName, ImageOutcome, Reason, SubjectId};
use crate::face::Overflow;
use crate::store::StoreError;
use crate::template::{RecipeError, SetError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no gallery `{0}`; create it with PUT")]
    GalleryNotFound(GalleryName),
    #[error("there is no subject `{0}` in this gallery")]
    SubjectNotFound(SubjectId),
    #[error(
        "gallery `{0}` has subjects that were enrolled under another recipe; \
         erase it first, or choose another name"
    )]
    RecipeConflict(GalleryName),
    #[error("gallery `{0}` was erased or given another recipe during this request")]
    GalleryChanged(GalleryName),
    #[error(
        "this gallery keeps no frames, so images cannot be added to a subject; \
         send the whole set with PUT"
    )]
    FramesNotKept,
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error("{}", no_usable_image(.0))]
    NoUsableImage(Vec<ImageOutcome>),
    #[error("{cause}")]
    UnusableSet { cause: SetError, images: Vec<ImageOutcome> },
    #[error("a {holder} has at most {limit} images")]
    TooManyImages { holder: &'static str, limit: usize },
    #[error(transparent)]
    Overflow(#[from] Overflow),
    #[error("metadata takes at most {limit} bytes as JSON, not {size}")]
    MetadataTooLarge { size: usize, limit: usize },
    #[error("the compute queue is full; try again shortly")]
    Overloaded,
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    /// The reason that says most about a set of which nothing was used: one that the sender can put right,
    /// before those of damaged images, before those of stray files.
    pub fn main_reason(images: &[ImageOutcome]) -> Option<&Reason> {
        images.iter().filter_map(|image| image.reason.as_ref()).min_by_key(|reason| match reason.code {
            "no-detector" | "several-faces" => 0,
            "unsupported-format" | "video" => 2,
            "not-an-image" | "empty" => 3,
            _ => 1,
        })
    }
}

fn no_usable_image(images: &[ImageOutcome]) -> String {
    match Error::main_reason(images) {
        Some(reason) => format!("no image of the set can be used: {}", reason.detail),
        None => "the set has no images".to_owned(),
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Internal(error.into())
    }
}
