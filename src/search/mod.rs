//! Comparing a probe with templates, ranking a gallery, and deciding on a match.

mod comparison;
mod index;
mod shift;

pub use comparison::{Comparison, Distance, Verdict, compare};
pub use index::{Index, Query, Ranking};
