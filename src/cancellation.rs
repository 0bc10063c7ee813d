//! Ending work that no one waits for.
//!
//! Long work calls [`checkpoint`] between its steps. On a thread that has been given a flag, a raised flag unwinds the
//! work without a message, as salsa does. Any other thread, such as one of a program that uses the library, goes on.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static FLAG: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Raises its flag when it is dropped.
#[derive(Default)]
pub(crate) struct CancelOnDrop(Arc<AtomicBool>);

impl CancelOnDrop {
    /// What a thread calls as it starts, so that its work ends with this.
    pub fn binder(&self) -> impl Fn() + Send + Sync + use<> {
        let flag = self.0.clone();
        move || FLAG.with(|own| drop(own.set(flag.clone())))
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) fn checkpoint() {
    if FLAG.with(|own| own.get().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        std::panic::resume_unwind(Box::new(()));
    }
}
