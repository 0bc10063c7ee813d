//! Recipes, and what they make of a set of samples: a template to store, or a probe to search with.

mod basis;
mod calibration;
mod columns;
mod compress;
mod drift;
mod embedding;
mod encoding;
mod fitted;
mod likeness;
mod measurement;
mod overlaps;
mod preset;
mod probe;
mod recipe;
mod request;
mod selection;
mod settings;
mod shift;
mod span;
mod view;

pub(crate) use basis::Bases;
pub use calibration::{CUES, Calibration, CoverModel, CoverWeights, EmbeddingCalibration, LightWeights, TERMS};
pub(crate) use columns::patch_columns;
pub use compress::Template;
pub(crate) use drift::drift;
pub(crate) use embedding::EmbeddingSpace;
pub use encoding::UnreadableTemplate;
pub use measurement::Distance;
pub(crate) use measurement::image_angles;
pub(crate) use measurement::{EmbeddingAngle, Measurement, Meeting, measure, meet};
pub(crate) use overlaps::Overlaps;
pub use preset::Preset;
pub use probe::Probe;
pub(crate) use recipe::Part;
pub use recipe::{Recipe, RecipeError};
pub use request::{PatchChoice, RecipeRequest};
pub use selection::{Feature, PatchSelection};
pub use settings::{Compression, EmbeddingSettings, FalseMatchRate, LivenessPolicy, RECIPE_VERSION, Settings};
pub use span::Report;
pub(crate) use view::View;

use crate::grassmann::GeometryError;
use crate::registration::Digest;

/// Why a set of usable frames still makes no template or probe.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SetError {
    /// Every patch is flat or covered, or there were no frames.
    #[error("no patch of these images shows a face: they are flat, covered or noise")]
    NoDetail,
    /// The probe and a template together could fill a patch, where everyone meets at angle 0.
    #[error(
        "patch `{patch}` has too few pixels for a probe of {rank} independent images: \
         everyone would match; send at most {most}"
    )]
    TooManyImages {
        /// The patch's name.
        patch: String,
        /// The probe's rank.
        rank: usize,
        /// The highest rank that the patch has room for.
        most: usize,
    },
    /// The images fall into two groups that are strangers to each other.
    #[error(
        "these images show two people: {} of them look like one person and {} like another; enrol each alone",
        .groups[0].len(),
        .groups[1].len()
    )]
    TwoPeople {
        /// The frames that are surely in each group, the larger group first.
        groups: [Vec<Digest>; 2],
    },
    /// The images show many people, none of them in most.
    #[error("these images show several people, and no one is in most of them; enrol each person alone")]
    Crowd,
    /// No image that is added shows the person whom the subject's own images show.
    #[error("these images show someone other than this subject; check the id, or enrol them under another")]
    AnotherPerson,
    /// The images of a probe do not all show one person.
    #[error("these images show more than one person; send each person's images by themselves")]
    MixedProbe,
    /// A decomposition failed.
    #[error("the images could not be compressed: {0}")]
    Geometry(#[from] GeometryError),
}

impl SetError {
    /// A stable name for programs and metrics.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoDetail => "no-detail",
            Self::TooManyImages { .. } => "too-many-images",
            Self::TwoPeople { .. } | Self::Crowd | Self::AnotherPerson | Self::MixedProbe => "two-people",
            Self::Geometry(_) => "not-compressible",
        }
    }
}
