//! A gallery's templates in memory. No other part of the service knows how they are held.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Context;
use futures_util::TryStreamExt;
use tokio::sync::RwLock;

use super::Result;
use super::pool::Turn;
use crate::search::{Distance, Index, Query, Ranking, Verdict};
use crate::store::{GalleryKey, Store, SubjectKey};
use crate::template::{Probe, Recipe, Template};

#[derive(Default)]
pub struct GalleryIndex {
    // Locked before a job enters the pool: a worker that blocked on it could be the one
    // that, deeper in its stack, holds it.
    index: Arc<RwLock<Index<SubjectKey>>>,
    // Kept apart so that metrics never wait behind a search.
    len: AtomicUsize,
}

impl GalleryIndex {
    pub async fn load(&self, store: &Store, gallery: GalleryKey, recipe: &Recipe) -> Result<()> {
        let mut templates = store.templates(gallery);
        while let Some((subject, bytes)) = templates.try_next().await? {
            let template = Template::from_bytes(&bytes, recipe)
                .with_context(|| format!("the stored template of {subject:?} is damaged"))?;
            self.insert(subject, template).await;
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.len.load(Ordering::Relaxed)
    }

    pub async fn insert(&self, subject: SubjectKey, template: Template) {
        self.change(|index| index.insert(subject, template)).await;
    }

    pub async fn remove(&self, subject: SubjectKey) {
        self.change(|index| index.remove(&subject)).await;
    }

    pub async fn identify(&self, turn: &Turn, probe: Probe, query: Query) -> Result<Ranking<SubjectKey>> {
        let index = self.index.clone().read_owned().await;
        turn.run(move || Ok(index.identify(&probe, &query))).await
    }

    /// `None` if the subject is not in the index.
    pub async fn verify(
        &self,
        turn: &Turn,
        probe: Probe,
        subject: SubjectKey,
        distance: Distance,
    ) -> Result<Option<Verdict>> {
        let index = self.index.clone().read_owned().await;
        turn.run(move || Ok(index.verify(&subject, &probe, distance))).await
    }

    async fn change(&self, change: impl FnOnce(&mut Index<SubjectKey>)) {
        let mut index = self.index.write().await;
        change(&mut index);
        self.len.store(index.len(), Ordering::Relaxed);
    }
}
