//! Finding, following and aligning faces.

mod crop;
mod detect;
mod everyone;
mod face;
mod follow;
mod frame;
mod landmarks;
mod locate;
mod look;
mod register;
mod still;
mod surroundings;

pub use crop::FaceCrop;
pub use detect::{Detector, MODEL_FILE, MODEL_SHA256};
pub use face::{Alignment, Face, Framing, Photo, Placement, Several};
pub use follow::{FaceChoice, Selection};
pub use frame::{Digest, Frame, UnreadableFrame};
pub use register::{FoundFace, Registrar};
pub use surroundings::Surroundings;
