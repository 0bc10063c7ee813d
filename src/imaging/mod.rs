//! Image files and pixels: unpacking, decoding, resampling and filters.

mod channel;
mod colour;
mod decode;
mod detection;
mod filter;
mod footprint;
mod geometry;
mod limits;
mod picture;
mod plane;
mod refusal;
mod tones;
mod unpack;

pub(crate) use channel::WHITE;
pub(crate) use colour::ColourPlane;
pub(crate) use decode::decode;
pub use decode::is_video;
pub(crate) use detection::Marks;
pub use detection::{Detection, FaceBox, Landmarks};
pub(crate) use footprint::KEPT_BYTES;
pub use footprint::decoding_memory;
pub(crate) use geometry::{Affine, distance};
pub use geometry::{Eyes, Point};
pub use picture::Colour;
pub(crate) use picture::Picture;
pub(crate) use plane::{Plane, is_flat};
pub use refusal::{MAX_PIXELS, MIN_FACE_WIDTH, Refusal};
pub(crate) use tones::{DIRECTIONS, Tones, edges};
pub use unpack::{Entry, MAX_IMAGES, Overflow, Unpacker, is_clutter};
