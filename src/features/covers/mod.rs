//! Finding the parts of a frame that are covered, blown out or black.

mod texture;
mod visibility;
mod worn;

pub(crate) use visibility::Visibility;
