//! From a registered face to the columns of numbers that are compared.

mod covers;
mod lighting;
mod patches;

pub(crate) use covers::Visibility;
pub(crate) use lighting::{Lighting, Side};
pub(crate) use patches::{Crop, FeatureMap};
pub use patches::{Layer, Normalisation, Patch, Sample, Shift};
