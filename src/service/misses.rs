//! Runs of misses by each key. Someone who tries face after face at a door makes a long one.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use super::{Caller, Service};

/// Shorter runs are ordinary, and the metrics, which need no key, do not name a key for them.
const NOTABLE_RUN: u64 = 10;

/// By the name of the key.
#[derive(Default)]
pub(super) struct MissRuns(Mutex<HashMap<String, u64>>);

impl MissRuns {
    /// The keys whose latest searches and verifications have all missed, with how many.
    pub fn notable(&self) -> Vec<(String, u64)> {
        self.lock().iter().filter(|(_, run)| **run >= NOTABLE_RUN).map(|(key, run)| (key.clone(), *run)).collect()
    }

    pub fn end(&self, key: &str) {
        self.lock().remove(key);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, u64>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Service {
    /// Counts the answer to a search or a verification.
    pub(super) fn count_attempt(&self, caller: &Caller, operation: &'static str, matched: bool) {
        self.metrics.count_decision(operation, matched);
        if matched {
            self.miss_runs.end(&caller.name);
        } else {
            *self.miss_runs.lock().entry(caller.name.clone()).or_default() += 1;
        }
    }
}
