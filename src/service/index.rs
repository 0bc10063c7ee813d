//! A gallery's codes in memory, and searches that read the templates they need from the store.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Context;
use futures_util::TryStreamExt;
use rayon::prelude::*;
use tokio::sync::RwLock;

use super::Result;
use super::pool::Turn;
use crate::index::{Code, Index};
use crate::search::{Inquiry, Query, Ranking, Verdict};
use crate::store::{GalleryKey, Store, SubjectKey};
use crate::template::{Distance, Probe, Recipe, Template};

/// How many templates an exact search holds at once.
const BATCH: usize = 128;

pub struct GalleryIndex {
    /// Any recipe that makes this gallery's templates.
    recipe: Recipe,
    // Locked before a job enters the pool: a worker that blocked on it could be the one
    // that, deeper in its stack, holds it.
    index: Arc<RwLock<Index<SubjectKey>>>,
    // Kept apart so that metrics never wait behind a search.
    len: AtomicUsize,
}

impl GalleryIndex {
    pub fn new(recipe: &Recipe) -> Self {
        Self { recipe: recipe.clone(), index: Arc::new(RwLock::new(Index::new(recipe))), len: AtomicUsize::new(0) }
    }

    pub async fn load(&self, store: &Store, gallery: GalleryKey) -> Result<()> {
        let mut index = self.index.write().await;
        let mut codes = store.codes(gallery);
        while let Some((subject, bytes)) = codes.try_next().await? {
            index.insert(subject, &Code::from_bytes(&bytes, &self.recipe).with_context(|| format!("{subject:?}"))?);
        }
        self.len.store(index.len(), Ordering::Relaxed);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.len.load(Ordering::Relaxed)
    }

    /// About the most that a search holds: its probe, a batch of templates, and its candidates or all the keys.
    pub fn search_memory(&self, top: usize, exact: bool) -> usize {
        let templates = if exact { BATCH } else { top.clamp(32, BATCH) }.min(self.len());
        let keys = if exact { self.len() * size_of::<SubjectKey>() } else { 0 };
        (1 << 20) + templates * self.recipe.template_bytes() + top.min(self.len()) * (4 << 10) + keys
    }

    /// Takes a subject's stored code, or forgets the subject if it has none.
    pub async fn set(&self, subject: SubjectKey, code: Option<&[u8]>) -> Result<()> {
        let code = code.map(|bytes| Code::from_bytes(bytes, &self.recipe)).transpose();
        let code = code.with_context(|| format!("{subject:?}"))?;
        let mut index = self.index.write().await;
        match code {
            Some(code) => index.insert(subject, &code),
            None => index.remove(&subject),
        }
        self.len.store(index.len(), Ordering::Relaxed);
        Ok(())
    }

    pub async fn identify(
        &self,
        store: &Store,
        turn: &Turn,
        probe: Probe,
        query: Query,
    ) -> Result<Ranking<SubjectKey>> {
        let index = self.index.clone().read_owned().await;
        let started = turn.run(move || Ok(Inquiry::identify(&index, probe, query))).await?;
        Ok(self.answer(store, turn, started).await?.ranking())
    }

    /// `None` if the subject has been erased.
    pub async fn verify(
        &self,
        store: &Store,
        turn: &Turn,
        probe: Probe,
        subject: SubjectKey,
        distance: Distance,
    ) -> Result<Option<Verdict>> {
        let started = Inquiry::verify(&*self.index.read().await, probe, subject, distance);
        Ok(self.answer(store, turn, started).await?.verdict(&subject))
    }

    async fn answer(
        &self,
        store: &Store,
        turn: &Turn,
        (mut inquiry, wanted): (Inquiry<SubjectKey>, Vec<SubjectKey>),
    ) -> Result<Inquiry<SubjectKey>> {
        for keys in wanted.chunks(BATCH) {
            let (rows, recipe) = (store.templates(keys).await?, self.recipe.clone());
            let job = move || {
                let decode = |(key, bytes): (SubjectKey, Vec<u8>)| {
                    Ok((key, Template::from_bytes(&bytes, &recipe).with_context(|| format!("{key:?}"))?))
                };
                inquiry.measure(rows.into_par_iter().map(decode).collect::<Result<Vec<_>>>()?.into_par_iter());
                Ok(inquiry)
            };
            inquiry = turn.run(job).await?;
        }
        Ok(inquiry)
    }
}
