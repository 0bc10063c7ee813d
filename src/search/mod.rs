//! Comparing a probe with templates, ranking a gallery, and deciding on a match.

mod explanation;
mod gallery;
mod inquiry;
mod ranking;

pub use explanation::{PatchPictures, basis_picture, explain};
pub use gallery::Gallery;
pub use inquiry::Inquiry;
pub use ranking::{Comparison, Query, Ranking, Verdict, compare};

pub use crate::enrolment::{Enrolled, Quality};
pub use crate::index::{Code, Index, UnreadableCode};
pub use crate::template::Distance;
