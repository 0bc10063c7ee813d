//! Comparing a probe with templates, ranking a gallery, and deciding on a match.

mod decision;
mod enrolment;
mod evidence;
mod explanation;
mod index;
mod measurement;
mod quality;
mod ranking;
mod shift;
mod two_people;

pub use enrolment::Enrolled;
pub(crate) use evidence::Evidence;
pub use explanation::{PatchPictures, basis_picture, explain};
pub use index::Index;
pub use measurement::Distance;
pub(crate) use measurement::measure;
pub use quality::Quality;
pub use ranking::{Comparison, Query, Ranking, Verdict, compare};
