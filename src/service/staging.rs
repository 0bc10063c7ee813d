//! A gallery that is filled out of sight and appears whole, or never.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::audit::Action;
use super::clock::now;
use super::galleries::encode;
use super::{Caller, Error, GalleryName, GallerySummary, Result, Service};
use crate::index::Code;
use crate::store::{GalleryKey, WholeSubject, Write};
use crate::template::Recipe;

/// How many times over a subject's bytes are held on their way into or out of the store.
pub(super) const SUBJECT_COPIES: usize = 3;
/// One transaction takes about this much, so that other writes get their turn.
const BATCH_BYTES: usize = 2 << 20;
/// A batch is written after this long in any case, which shows that the gallery is not abandoned.
const BATCH_TIME: Duration = Duration::from_secs(10);

/// Dropping it before it is published erases it.
pub(super) struct Staging {
    service: Arc<Service>,
    pub key: GalleryKey,
    name: GalleryName,
    /// The gallery that the subjects are copies from.
    source: Option<GalleryKey>,
    batch: Vec<(WholeSubject, Code)>,
    batch_bytes: usize,
    batch_start: Instant,
}

impl Staging {
    pub async fn begin(
        service: &Arc<Service>,
        name: GalleryName,
        recipe: &Recipe,
        source: Option<GalleryKey>,
    ) -> Result<Self> {
        let (recipe, owner) = (encode(recipe)?, service.clone());
        let begin = move |mut write: Write| async move {
            check_free(&mut write, &name).await?;
            if let Some(source) = source
                && !write.has_gallery(source).await?
            {
                return Err(Error::GalleryChanged);
            }
            let key = write.begin_staging(&recipe, source, now()).await?;
            write.commit().await?;
            Ok(Self { service: owner, key, name, source, batch: vec![], batch_bytes: 0, batch_start: Instant::now() })
        };
        service.write(begin).await
    }

    pub async fn add(&mut self, subject: WholeSubject, code: Code) -> Result<()> {
        self.batch_bytes += subject.bytes();
        self.batch.push((subject, code));
        if self.batch_bytes >= BATCH_BYTES || self.batch_start.elapsed() >= BATCH_TIME {
            self.flush().await?;
        }
        Ok(())
    }

    pub async fn flush(&mut self) -> Result<()> {
        let (key, is_copy, batch) = (self.key, self.source.is_some(), std::mem::take(&mut self.batch));
        (self.batch_bytes, self.batch_start) = (0, Instant::now());
        let flush = move |mut write: Write| async move {
            check_wanted(&mut write, key).await?;
            for (subject, code) in batch {
                // An erasure before this transaction is seen here. One after it deletes the copy too.
                if !is_copy || write.has_subject(subject.row.key).await? {
                    write.stage(key, subject, code.to_bytes()).await?;
                }
            }
            Ok(write.commit().await?)
        };
        self.service.write(flush).await
    }

    pub async fn publish(mut self, caller: &Caller, action: Action) -> Result<GallerySummary> {
        self.flush().await?;
        let (key, name) = (self.key, self.name.clone());
        let entries: Vec<_> = self.source.into_iter().chain([key]).map(|key| action.on(caller, key, None)).collect();
        let publish = move |mut write: Write| async move {
            check_wanted(&mut write, key).await?;
            check_free(&mut write, &name).await?;
            write.publish(key, name.as_str()).await?;
            write.audit(&entries).await?;
            Ok(write.commit().await?)
        };
        self.service.write(publish).await?;
        self.service.gallery(&self.name).await
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let (service, key) = (self.service.clone(), self.key);
        // Only the database knows whether a commit that was in flight named it.
        tokio::spawn(async move {
            if let Err(error) = service.purge(key).await {
                tracing::warn!("an unfinished gallery is left for housekeeping: {error:#}");
            }
        });
    }
}

impl Service {
    /// Deletes a gallery if it is hidden, down to its bytes in the files.
    pub(super) async fn purge(self: &Arc<Self>, gallery: GalleryKey) -> Result<()> {
        let step = move |mut write: Write| async move {
            let more = write.purge_some(gallery).await?;
            write.commit().await?;
            Ok(more)
        };
        while self.write(step).await? {}
        self.scrub().await
    }
}

async fn check_wanted(write: &mut Write, gallery: GalleryKey) -> Result<()> {
    if write.keep_staging(gallery, now()).await? { Ok(()) } else { Err(Error::GalleryChanged) }
}

/// An empty gallery gives up its name, so that `default` can be filled.
async fn check_free(write: &mut Write, name: &GalleryName) -> Result<()> {
    match write.gallery_named(name.as_str()).await? {
        Some(other) if write.has_subjects(other.key).await? => Err(Error::GalleryExists(name.clone())),
        _ => Ok(()),
    }
}
