//! What each key is using of something that all keys share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Caller;

/// By the name of the key. An entry is a few words, and stays after its key is revoked.
pub(super) struct Shares<T>(Mutex<HashMap<String, Arc<T>>>);

impl<T> Default for Shares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shares<T> {
    pub fn of(&self, caller: &Caller, unused: impl FnOnce() -> T) -> Arc<T> {
        let mut shares = self.0.lock().expect("nothing panics under this lock");
        shares.entry(caller.name.clone()).or_insert_with(|| Arc::new(unused())).clone()
    }
}
