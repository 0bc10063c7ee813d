//! From measured angles to the chance that a stranger comes as near: calibrated scores, and their fusion.

mod embedding;
mod evidence;
mod fusion;
mod strangers;

pub(crate) use evidence::Evidence;
pub(crate) use fusion::{Chances, Judge, Scores};
pub(crate) use strangers::{Prior, Strangers, TAIL_PLACE};
