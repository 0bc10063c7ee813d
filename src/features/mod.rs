//! From a registered face to the columns of numbers that are compared.

mod covers;
mod embedding;
mod lighting;
mod liveness;
mod patches;
mod sample;

pub(crate) use covers::Visibility;
pub(crate) use embedding::DIMENSIONS;
pub use embedding::{Embedder, Embedding};
pub(crate) use lighting::{Lighting, Shading, Side};
pub use liveness::LivenessModel;
pub(crate) use patches::{Crop, FeatureMap};
pub use patches::{Layer, Normalisation, Patch, RandomPixels, Shift};
pub use sample::{Sample, UnreadableSample};
