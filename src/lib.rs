//! Face recognition by principal angles between illumination subspaces.
//!
//! A face under changing light fills a low-dimensional subspace. [`face`] registers images and crops
//! patches, [`template`] compresses each patch's span with the geometry of [`grassmann`], and
//! [`search`] ranks a probe against a gallery. None of the four does I/O or needs the server.

#![deny(unsafe_code)]

pub mod cli;
pub mod eval;
pub mod face;
pub mod grassmann;
pub mod http;
pub mod search;
pub mod service;
mod simd;
mod store;
pub mod template;

pub use faer;
