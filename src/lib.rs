//! Face recognition by principal angles between illumination subspaces.

pub mod face;
