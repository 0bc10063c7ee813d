//! From image files to columns of numbers: decoding, registration, normalisation and patches.

mod decode;
mod frame;
mod geometry;
mod layer;
mod patch;
mod picture;
mod plane;
mod refusal;
mod register;
pub mod synthetic;

pub use decode::MAX_PIXELS;
pub use frame::{Digest, Frame, UnreadableFrame};
pub use geometry::{Eyes, Point};
pub(crate) use layer::FeatureMap;
pub use layer::{Layer, Normalisation, Shift};
pub(crate) use patch::Crop;
pub use patch::{Patch, Sample};
pub use refusal::Refusal;
pub use register::{Alignment, Face, Framing, MIN_FACE_WIDTH, Photo, Registrar};
