//! Comparing a probe with templates, ranking a gallery, and deciding on a match.

mod answer;
mod cohort;
mod explanation;
mod gallery;
mod inquiry;
mod ranking;
mod scored;
pub(crate) mod tracks;

pub use answer::{Comparison, FeatureScore, Query, Ranking, Verdict};
pub use explanation::{PatchPictures, basis_picture, explain};
pub use gallery::Gallery;
pub use inquiry::Inquiry;
pub use ranking::compare;

pub use crate::enrolment::{Enrolled, Quality, check_probe};
pub use crate::index::{Code, Index, UnreadableCode};
pub use crate::template::Distance;
