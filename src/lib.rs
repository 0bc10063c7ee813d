//! Face recognition by principal angles between illumination subspaces.
//!
//! A face under changing light fills a low-dimensional subspace. [`face`] registers images and crops
//! patches, [`template`] compresses each patch's span with the geometry of [`grassmann`], and
//! [`search`] ranks a probe against a gallery. None of the four does I/O or needs the server.

#![deny(unsafe_code)]

pub mod face;
pub mod grassmann;
pub mod search;
mod simd;
pub mod template;

pub use faer;
