//! From measured angles to the chance that a stranger comes as near: calibrated scores, and their fusion.

mod covers;
mod embedding;
mod evidence;
mod fusion;
mod liveness;
mod patches;
mod strangers;

pub(crate) use covers::{CONTENDING, Comparison, Region};
pub(crate) use evidence::{ALL_TERMS, Evidence};
pub(crate) use fusion::{Chances, Judge, Scores};
pub use liveness::{Liveness, LivenessReason, LivenessScore, LivenessVerdict};
pub(crate) use strangers::{Prior, Strangers, TAIL_PLACE};
