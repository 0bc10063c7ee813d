//! Comparing a probe with templates, ranking a gallery, and deciding on a match.

mod code;
mod codes;
mod crowd;
mod decision;
mod enrolment;
mod evidence;
mod explanation;
mod gallery;
mod index;
mod inquiry;
mod measurement;
mod quality;
mod ranking;
mod sample;
mod shift;
mod sketch;
mod two_people;

pub use code::{Code, UnreadableCode};
pub use enrolment::Enrolled;
pub(crate) use evidence::Evidence;
pub use explanation::{PatchPictures, basis_picture, explain};
pub use gallery::Gallery;
pub use index::Index;
pub use inquiry::Inquiry;
pub use measurement::Distance;
pub(crate) use measurement::measure;
pub use quality::Quality;
pub use ranking::{Comparison, Query, Ranking, Verdict, compare};
