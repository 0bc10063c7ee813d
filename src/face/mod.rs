//! From image files to columns of numbers: decoding, registration, normalisation and patches.

mod decode;
mod frame;
mod geometry;
mod layer;
mod lighting;
mod patch;
mod picture;
mod plane;
mod refusal;
mod register;
pub mod synthetic;
mod visibility;

pub use decode::MAX_PIXELS;
pub use frame::{Digest, Frame, UnreadableFrame};
pub use geometry::{Eyes, Point};
pub(crate) use layer::FeatureMap;
pub use layer::{Layer, Normalisation, Shift};
pub use lighting::{Lighting, Side};
pub(crate) use patch::Crop;
pub use patch::{Patch, Sample};
pub use refusal::Refusal;
pub use register::{Alignment, Face, Framing, MIN_FACE_WIDTH, Photo, Registrar};
pub(crate) use visibility::Visibility;
