//! Fitting a recipe's models of strangers to faces of known people.

mod covers;
mod embedding;
mod patches;
mod regression;

pub use covers::fit_covers;
pub use embedding::fit_embedding;
pub(crate) use patches::FRAMES_AT_ONCE;
pub use patches::{ensure, fit};

/// Fewer people than this say too little about strangers.
const FEWEST_PEOPLE: usize = 6;

/// Why no calibration could be fitted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FitError {
    /// Too few people, or none whose patches showed anything.
    #[error("a calibration needs usable images of at least {FEWEST_PEOPLE} people")]
    TooFewPeople,
}
