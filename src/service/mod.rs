//! Enrol, identify, verify and erase, over the store and the index derived from it.

mod detect;
mod enrol;
mod error;
mod galleries;
mod images;
mod index;
mod matching;
mod metrics;
mod names;
mod pool;
mod subjects;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use prometheus_client::registry::Registry;
use tokio::sync::{Mutex, RwLock, watch};

pub use detect::ImageFaces;
pub use enrol::{Enrolment, Mode};
pub use error::Error;
pub use galleries::GallerySummary;
pub use images::{ImageOutcome, MAX_SET_IMAGES, Reason, Status, Upload};
pub use matching::{Candidate, Identification, MatchOptions, Score, SetComparison, Verification};
pub use names::{GalleryName, NameError, SubjectId};
pub use subjects::{Cursor, Metadata, Subject, SubjectPage};

use crate::face::Registrar;
use crate::store::Store;
use detect::DetectorState;
use galleries::Gallery;
use metrics::Metrics;
use pool::ComputePool;

type Result<T> = std::result::Result<T, Error>;

pub struct Config {
    pub database: PathBuf,
    /// Compute threads; 0 means one per core.
    pub threads: usize,
    /// How many requests may compute or wait to before more are refused.
    pub queue: usize,
}

pub struct Service {
    store: Store,
    galleries: RwLock<BTreeMap<GalleryName, Arc<Gallery>>>,
    registrar: Registrar,
    detector: watch::Sender<DetectorState>,
    pool: ComputePool,
    metrics: Metrics,
    /// Held from a commit until it is visible, so that memory changes in the database's order.
    writing: Mutex<()>,
}

impl Service {
    /// Opens the database and builds the index from it.
    pub async fn open(config: &Config) -> anyhow::Result<Arc<Self>> {
        let store = Store::open(&config.database)
            .await
            .with_context(|| format!("cannot open the database {}", config.database.display()))?;
        let service = Arc::new(Self {
            store,
            galleries: RwLock::default(),
            registrar: Registrar::default(),
            detector: watch::Sender::default(),
            pool: ComputePool::new(config.threads, config.queue)?,
            metrics: Metrics::default(),
            writing: Mutex::default(),
        });
        service.load_galleries().await?;
        Ok(service)
    }

    /// Succeeds while the database answers.
    pub async fn ready(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    /// Lets pending writes finish, then closes the database.
    pub async fn close(&self) {
        let _writing = self.writing.lock().await;
        self.store.close().await;
    }

    pub fn register_metrics(&self, registry: &mut Registry) {
        self.metrics.register(registry);
    }

    /// Brings the gauges up to date, for a scrape.
    pub async fn refresh_metrics(&self) {
        let galleries = self.galleries().await;
        let subjects = galleries.iter().map(|gallery| gallery.subjects).sum();
        self.metrics.set_sizes(galleries.len(), subjects, self.pool.depth());
    }

    /// Runs `change`, which commits and then updates memory, alone and in a task of its own:
    /// a caller that is dropped cannot stop it between the two.
    async fn write<T, F>(self: &Arc<Self>, change: impl FnOnce(Arc<Self>) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let service = self.clone();
        let change = change(self.clone());
        let task = tokio::spawn(async move {
            let _writing = service.writing.lock().await;
            change.await
        });
        task.await.context("a write panicked")?
    }
}
