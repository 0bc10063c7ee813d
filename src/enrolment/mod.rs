//! Checking a set, compressing it and grading it.

mod by_embedding;
mod by_patches;
mod enrolled;
mod groups;
mod quality;

pub use by_embedding::check_probe;
pub use enrolled::Enrolled;
pub use quality::Quality;
