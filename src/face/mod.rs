//! From image files to columns of numbers: decoding, registration, normalisation and patches.

mod decode;
mod detect;
mod filter;
mod follow;
mod frame;
mod geometry;
mod landmarks;
mod layer;
mod lighting;
mod locate;
mod look;
mod patch;
mod picture;
mod plane;
mod refusal;
mod register;
mod still;
pub mod synthetic;
mod unpack;
mod visibility;

pub use decode::{MAX_PIXELS, is_video};
pub use detect::{Detection, Detector, FaceBox, MODEL_FILE, MODEL_SHA256, WrongModel};
pub use follow::{FaceChoice, Selection};
pub use frame::{Digest, Frame, UnreadableFrame};
pub use geometry::{Eyes, Point};
pub use landmarks::Landmarks;
pub(crate) use layer::FeatureMap;
pub use layer::{Layer, Normalisation, Shift};
pub use lighting::{Lighting, Side};
pub(crate) use patch::Crop;
pub use patch::{Patch, Sample};
pub use refusal::Refusal;
pub use register::{Alignment, Face, Framing, MIN_FACE_WIDTH, Photo, Placement, Registrar, Several};
pub use unpack::{Entry, MAX_IMAGES, Overflow, Unpacker};
pub(crate) use visibility::Visibility;
