//! One budget for the memory of all requests in flight. Whoever holds some and cannot have more is refused and
//! never waits, so requests cannot deadlock on what the others hold.

use std::ffi::c_long;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mimalloc::sys::mi_option_purge_delay;

use super::{Error, Result};

const RETRY_PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Budget {
    total: usize,
    used: AtomicUsize,
    /// How long the allocator usually keeps freed memory, while it is told to keep none.
    suspended_delay: Mutex<Option<c_long>>,
}

/// A share of the budget, which goes back when this is dropped.
pub struct Hold {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub fn new(total: usize) -> Arc<Self> {
        Arc::new(Self { total, used: AtomicUsize::new(0), suspended_delay: Mutex::default() })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    pub fn used(&self) -> usize {
        self.used.load(Ordering::Relaxed)
    }

    pub fn hold(self: &Arc<Self>, bytes: usize) -> Result<Hold> {
        let mut hold = Hold { budget: self.clone(), bytes: 0 };
        hold.grow(bytes).map(|()| hold)
    }

    /// For long work between its steps, when it holds nothing: a busy moment should not undo an hour of it.
    pub async fn wait_for(self: &Arc<Self>, bytes: usize) -> Result<Hold> {
        loop {
            match self.hold(bytes) {
                Err(Error::Overloaded) => tokio::time::sleep(RETRY_PAUSE).await,
                settled => return settled,
            }
        }
    }

    /// The allocator keeps freed memory for a few seconds, which is quick for small requests but would add
    /// one large request's memory to the next one's. So it keeps none while much of the budget is in use.
    fn steer_allocator(&self) {
        let mut suspended = self.suspended_delay.lock().expect("nothing panics under this lock");
        match *suspended {
            None if self.used() > self.total / 4 => {
                *suspended = Some(mimalloc::option_get(mi_option_purge_delay));
                mimalloc::collect(true);
                mimalloc::option_set(mi_option_purge_delay, 0);
            }
            Some(delay) if self.used() < self.total / 8 => {
                *suspended = None;
                mimalloc::option_set(mi_option_purge_delay, delay);
            }
            _ => {}
        }
    }
}

impl Hold {
    /// Tells a request that could never fit from one that does not fit now.
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        let Budget { total, used, .. } = &*self.budget;
        if self.bytes.saturating_add(bytes) > *total {
            return Err(Error::OverBudget { budget: *total });
        }
        let fits = |used: usize| Some(used + bytes).filter(|sum| sum <= total);
        used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).map_err(|_| Error::Overloaded)?;
        self.bytes += bytes;
        self.budget.steer_allocator();
        Ok(())
    }

    /// Moves up to `bytes` into a hold of their own.
    pub fn split(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        Self { budget: self.budget.clone(), bytes }
    }

    pub(super) fn merge(&mut self, mut other: Self) {
        self.bytes += std::mem::take(&mut other.bytes);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
