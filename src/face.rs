//! From image files to columns of numbers: decoding, registration, normalisation and patches.

pub use crate::features::{Layer, Normalisation, Patch, Sample, Shift};
pub use crate::imaging::{
    Detection, Entry, Eyes, FaceBox, Landmarks, MAX_IMAGES, MAX_PIXELS, MIN_FACE_WIDTH, Overflow, Point, Refusal,
    Unpacker, decoding_memory, is_clutter, is_video,
};
pub use crate::registration::{
    Alignment, Detector, Digest, Face, FaceChoice, Frame, Framing, MODEL_FILE, MODEL_SHA256, Photo, Placement,
    Registrar, Selection, Several, UnreadableFrame, WrongModel,
};

/// Synthetic people for demos, tests and benchmarks: Lambertian heads, rendered with cast shadows under any light.
pub mod synthetic {
    pub use crate::synthetic::{Head, Light, Photograph, Shot};
}
