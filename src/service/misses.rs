//! Runs of misses by each key. Someone who tries face after face at a door makes a long one.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use super::actions::Outcome;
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

    pub fn count(&self, key: &str, matched: bool) {
        if matched { self.end(key) } else { *self.lock().entry(key.to_owned()).or_default() += 1 }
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
    pub(super) fn count_attempt(&self, caller: &Caller, operation: &'static str, outcome: Outcome) {
        self.metrics.count_decision(operation, outcome);
        self.miss_runs.count(&caller.name, outcome == Outcome::Match);
    }
}
