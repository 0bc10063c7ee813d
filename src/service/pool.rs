//! The compute pool: every core, off the async threads, behind a bounded queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Error, Result};

pub struct ComputePool {
    threads: Arc<ThreadPool>,
    /// The same cores at a lower priority, so that a search never waits behind enrolments.
    background: Arc<ThreadPool>,
    places: Arc<Semaphore>,
    capacity: usize,
}

/// One request's place in the queue, kept across its jobs so that it is never refused halfway.
pub struct Turn {
    threads: Arc<ThreadPool>,
    background: Arc<ThreadPool>,
    place: Arc<OwnedSemaphorePermit>,
}

impl ComputePool {
    /// `threads` of 0 means one per core.
    pub fn new(threads: usize, capacity: usize) -> anyhow::Result<Self> {
        let pool = |name: &'static str| {
            ThreadPoolBuilder::new().num_threads(threads).thread_name(move |n| format!("{name}-{n}"))
        };
        Ok(Self {
            threads: Arc::new(pool("compute").build()?),
            background: Arc::new(pool("enrol").start_handler(|_| yield_to_other_threads()).build()?),
            places: Arc::new(Semaphore::new(capacity)),
            capacity,
        })
    }

    pub fn admit(&self) -> Result<Turn> {
        let place = self.places.clone().try_acquire_owned();
        Ok(Turn {
            threads: self.threads.clone(),
            background: self.background.clone(),
            place: Arc::new(place.map_err(|_| Error::Overloaded)?),
        })
    }

    pub fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// Requests that are computing or waiting to.
    pub fn depth(&self) -> usize {
        self.capacity - self.places.available_permits()
    }
}

/// Only on Linux does a priority belong to one thread. If it is refused, enrolments merely share the cores equally.
fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

impl Turn {
    /// The same place, for work that nobody is standing at a door for.
    pub fn in_background(self) -> Self {
        Self { threads: self.background.clone(), ..self }
    }

    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        // The job shares the place, so hanging up frees nothing while the job still runs.
        let place = self.place.clone();
        self.threads.spawn(move || {
            if !sender.is_closed() {
                let outcome = catch_unwind(AssertUnwindSafe(job));
                drop(place);
                let _ = sender.send(outcome);
            }
        });
        let outcome = receiver.await.context("the compute pool stopped")?;
        outcome.map_err(|_| anyhow!("a compute job panicked"))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_running_job_keeps_its_place_after_its_caller_has_gone() {
        let pool = ComputePool::new(1, 1).unwrap();
        let (started, has_started) = oneshot::channel();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let turn = pool.admit().unwrap();
        let caller = tokio::spawn(async move {
            turn.run(move || {
                started.send(()).unwrap();
                Ok(released.recv())
            })
            .await
        });
        has_started.await.unwrap();
        caller.abort();
        assert!(caller.await.is_err());
        assert!(matches!(pool.admit(), Err(Error::Overloaded)));

        drop(release);
        pool.threads.install(|| ());
        assert_eq!(pool.depth(), 0);
    }

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let pool = ComputePool::new(1, 1).unwrap();
        let turn = pool.admit().unwrap();
        let outcome = turn.run::<()>(|| panic!("expected by the test")).await;
        assert!(matches!(outcome, Err(Error::Internal(_))));
        assert_eq!(turn.run(|| Ok(7)).await.unwrap(), 7);
    }
}
