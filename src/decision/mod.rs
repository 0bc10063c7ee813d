//! From measured angles to the chance that a stranger comes as near.

mod evidence;
mod strangers;

pub(crate) use evidence::{Evidence, Score};
pub(crate) use strangers::{Strangers, TAIL_PLACE};
