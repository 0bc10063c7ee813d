//! Finding faces with YuNet (Wu, Peng and Yu 2023), run in process.

mod anchors;
mod refine;
mod roll;
mod search;
mod sighting;
mod views;

use std::fmt;

use rayon::{ThreadPool, ThreadPoolBuilder};
pub(super) use search::{DOMINANCE, Effort, Overview};
pub(super) use sighting::Sighting;

use crate::models::{Model, Network, WrongModel};

/// The detector's ONNX file, as OpenCV publishes it.
pub const MODEL_FILE: &str = Model::Detector.file();
/// The checksum of [`MODEL_FILE`].
pub const MODEL_SHA256: &str = Model::Detector.sha256();

/// The face detector.
pub struct Detector {
    network: Network,
    threads: Option<ThreadPool>,
}

impl Detector {
    /// Takes the bytes of [`MODEL_FILE`]. With `threads` of 0 it runs on its caller's rayon pool, which has a thread
    /// for each core unless the caller chose another. Otherwise it has that many threads of its own.
    pub fn new(model: Vec<u8>, threads: usize) -> Result<Self, WrongModel> {
        let threads = (threads > 0).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        Ok(Self { network: Network::load(Model::Detector, &model)?, threads })
    }

    /// Runs `work`, and all that it does in parallel, on the detector's threads.
    pub(super) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.threads {
            Some(threads) => threads.install(work),
            None => work(),
        }
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(MODEL_FILE)
    }
}
