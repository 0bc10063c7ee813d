//! Checking a set, compressing it and grading it.

mod crowd;
mod enrolled;
mod quality;
mod subset;
mod two_people;

pub use enrolled::Enrolled;
pub use quality::Quality;
