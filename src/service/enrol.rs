//! Enrolment: merge a set with what the subject has, compress, and commit.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Context;
use serde::Serialize;
use utoipa::ToSchema;

use super::galleries::Gallery;
use super::images::RegisteredSet;
use super::subjects::now;
use super::{Error, GalleryName, ImageOutcome, Result, Service, Status, Subject, SubjectId, Upload};
use crate::face::Frame;
use crate::search::{Code, Enrolled};
use crate::store::{EnrolmentWrite, FrameRow, SubjectRow};
use crate::template::Recipe;

/// Every addition compresses all of a subject's images again, so their number is bounded.
const MAX_SUBJECT_IMAGES: usize = 5_000;

/// What happens to the images that a subject already has.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Add,
    Replace,
}

/// The subject after an enrolment, and what became of each image.
#[derive(Serialize, ToSchema)]
pub struct Enrolment {
    #[serde(flatten)]
    pub subject: Subject,
    /// Whether the subject is new.
    pub created: bool,
    pub images: Vec<ImageOutcome>,
}

/// A subject's next images and template.
struct Revision {
    /// How many of the stored frames stay.
    kept: usize,
    added: Vec<FrameRow>,
    enrolled: Enrolled,
    code: Code,
}

impl Service {
    pub async fn enrol(
        self: &Arc<Self>,
        gallery: &GalleryName,
        id: &SubjectId,
        mode: Mode,
        uploads: Vec<Upload>,
    ) -> Result<Enrolment> {
        let gallery = self.find_gallery(gallery).await?;
        let turn = self.admit(gallery.recipe.framing().alignment, uploads.iter()).await?.in_background();
        let set = {
            let (service, gallery) = (self.clone(), gallery.clone());
            let job = move || service.register(&gallery.recipe, uploads);
            Arc::new(turn.run(job).await?)
        };
        // Optimistic: if another write reaches the subject first, merge with its result.
        loop {
            let base = self.store.subject(gallery.key, id.as_str()).await?;
            let stored = match &base {
                Some(subject) if mode == Mode::Add => self.store.frames(subject.key).await?,
                _ => Vec::new(),
            };
            let (revision, images) = {
                let (service, gallery, set) = (self.clone(), gallery.clone(), set.clone());
                let job = move || service.revise(&gallery.recipe, stored, &set);
                turn.run(job).await?
            };
            let created = base.is_none();
            let subject = match revision {
                Some(revision) => self.commit(gallery.clone(), id, base, revision).await?,
                // Through the write queue, so that the write that it repeats is visible by now.
                None => self.write(|_| async { Ok(base) }).await?,
            };
            if let Some(subject) = subject {
                return Ok(Enrolment { subject: subject.try_into()?, created, images });
            }
        }
    }

    /// The revision that adds `set` to `stored`, or `None` if the set has nothing new.
    fn revise(
        &self,
        recipe: &Recipe,
        stored: Vec<FrameRow>,
        set: &RegisteredSet,
    ) -> Result<(Option<Revision>, Vec<ImageOutcome>)> {
        let known: HashSet<&[u8]> = stored.iter().map(|row| &row.digest[..]).collect();
        let mut images = set.images.clone();
        let used = images.iter_mut().filter(|image| image.status == Status::Used);
        let (mut fresh, mut added) = (Vec::new(), Vec::new());
        for (image, frame) in used.zip(&set.frames) {
            let digest = frame.digest().to_vec();
            if known.contains(&digest[..]) {
                image.status = Status::Repeated;
            } else {
                fresh.push(frame.clone());
                let frame = recipe.keeps_frames().then(|| frame.to_bytes());
                added.push(FrameRow { digest, frame });
            }
        }
        if added.is_empty() {
            return Ok((None, images));
        }
        if stored.len() + added.len() > MAX_SUBJECT_IMAGES {
            return Err(Error::TooManyImages { holder: "subject", limit: MAX_SUBJECT_IMAGES });
        }

        let mut frames = stored.iter().map(stored_frame).collect::<Result<Vec<_>>>()?;
        frames.append(&mut fresh);
        let enrolled = self.compress(recipe, &frames, &images)?;
        let revision = Revision { kept: stored.len(), added, code: Code::new(recipe, &enrolled.template), enrolled };
        Ok((Some(revision), images))
    }

    /// Stores and indexes a revision. `None` if the subject has moved on from `base`.
    async fn commit(
        self: &Arc<Self>,
        gallery: Arc<Gallery>,
        id: &SubjectId,
        base: Option<SubjectRow>,
        revision: Revision,
    ) -> Result<Option<SubjectRow>> {
        let write = EnrolmentWrite {
            gallery: gallery.key,
            name: id.to_string(),
            base: base.map(|subject| (subject.key, subject.revision)),
            kept: revision.kept,
            frames: revision.added,
            template: revision.enrolled.template.to_bytes(),
            code: revision.code.to_bytes(),
            quality: serde_json::to_string(&revision.enrolled.quality).context("cannot encode a quality")?,
            report: serde_json::to_string(&revision.enrolled.report).context("cannot encode a report")?,
            now: now(),
        };
        self.write(|service| async move {
            let _timer = service.metrics.time("commit");
            service.check_current(&gallery).await?;
            let subject = service.store.commit_enrolment(write).await?;
            if let Some(subject) = &subject {
                gallery.index.insert(subject.key, &revision.code).await;
            }
            Ok(subject)
        })
        .await
    }
}

fn stored_frame(row: &FrameRow) -> Result<Frame> {
    let bytes = row.frame.as_ref().ok_or(Error::FramesNotKept)?;
    Ok(Frame::from_bytes(bytes).context("a stored frame is damaged")?)
}
