//! From image files to columns of numbers: decoding, registration, patches and embeddings.

pub use crate::features::{
    Embedder, Embedding, Layer, LivenessModel, Normalisation, Patch, RandomPixels, Sample, Shift, UnreadableSample,
};
pub use crate::imaging::{
    Colour, Detection, Entry, Eyes, FaceBox, Landmarks, MAX_IMAGES, MAX_PIXELS, MIN_FACE_WIDTH, Overflow, Point,
    Refusal, Unpacker, decoding_memory, is_clutter, is_video,
};
pub use crate::models::{Model, WrongModel};
pub use crate::registration::{
    Alignment, Detector, Digest, Face, FaceChoice, FaceCrop, FoundFace, Frame, Framing, MODEL_FILE, MODEL_SHA256,
    Photo, Placement, Registrar, Selection, Several, Surroundings, UnreadableFrame,
};

/// Synthetic people for demos, tests and benchmarks: Lambertian heads, rendered with cast shadows under any light.
pub mod synthetic {
    pub use crate::synthetic::{Head, Light, Photograph, Shot};
}
