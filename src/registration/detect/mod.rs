//! Finding faces with YuNet (Wu, Peng and Yu 2023), run in process.

mod network;
mod roll;
mod search;
mod sighting;

use std::panic::resume_unwind;
use std::{fmt, thread};

pub use network::{MODEL_FILE, MODEL_SHA256, WrongModel};
pub(super) use search::{DOMINANCE, Effort, Overview};
pub(super) use sighting::Sighting;

use network::Network;

/// The face detector, with the threads that it runs on.
pub struct Detector {
    network: Network,
}

impl Detector {
    /// Takes the bytes of [`MODEL_FILE`]. `threads` of 0 means one per core.
    pub fn new(model: Vec<u8>, threads: usize) -> Result<Self, WrongModel> {
        Ok(Self { network: Network::load(model, threads)? })
    }

    /// Runs `work`, and all that it does in parallel, on the detector's threads.
    pub(super) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        // A thread of another pool would take up further jobs while it waited, and answer for this one last.
        let outcome = thread::scope(|scope| scope.spawn(|| self.network.threads.run(work)).join());
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(MODEL_FILE)
    }
}
