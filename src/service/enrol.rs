//! Enrolment: merge a set with what the subject has, compress, and commit.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use serde::Serialize;
use utoipa::ToSchema;

use super::audit::Action;
use super::clock::now;
use super::images::{RegisteredSet, working_memory};
use super::{
    Caller, Duplicate, Error, GalleryName, ImageOutcome, Result, Role, Service, Status, Subject, SubjectId, Upload,
};
use crate::enrolment::{Enrolled, Quality};
use crate::features::Sample;
use crate::index::Code;
use crate::store::{EnrolmentWrite, GalleryKey, SampleRow, SubjectRow};
use crate::template::{PatchSelection, Probe, Recipe, Report};

/// Every addition compresses all of a subject's images again, so their number is bounded.
pub(super) const MAX_SUBJECT_IMAGES: usize = 5_000;
/// This many of the new images are enough to find out whether the person is already enrolled.
const SEARCHED: usize = 4;

/// What happens to the images that a subject already has.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Add,
    Replace,
}

#[derive(Clone, Copy)]
pub struct EnrolOptions {
    pub mode: Mode,
    /// Whether to take every image without checking that they show one person. Only an admin may.
    pub skip_check: bool,
}

/// The subject after an enrolment, and what became of each image.
#[derive(Serialize, ToSchema)]
pub struct Enrolment {
    #[serde(flatten)]
    pub subject: Subject,
    /// Whether the subject is new.
    pub created: bool,
    pub images: Vec<ImageOutcome>,
    /// The other subjects that these images already match. One person may be enrolled twice.
    pub duplicates: Vec<Duplicate>,
}

/// A subject's next images and template.
struct Revision {
    /// How many of the stored samples stay.
    kept: usize,
    added: Vec<SampleRow>,
    enrolled: Enrolled,
    code: Code,
    is_checked: bool,
    /// The new images, to search the gallery with.
    probe: Option<Probe>,
}

impl Service {
    pub async fn enrol(
        self: &Arc<Self>,
        caller: &Caller,
        gallery: &GalleryName,
        id: &SubjectId,
        EnrolOptions { mode, skip_check }: EnrolOptions,
        uploads: Vec<Upload>,
    ) -> Result<Enrolment> {
        if skip_check {
            caller.require_role(Role::Admin)?;
        }
        let gallery = self.find_gallery(gallery).await?;
        let turn = self.admit(&gallery.recipe, uploads.iter()).await?.in_background();
        let set = {
            let (service, gallery) = (self.clone(), gallery.clone());
            let job = move || service.register(&gallery.recipe, uploads);
            Arc::new(turn.run(job).await?)
        };
        // Optimistic: if another write reaches the subject first, merge with its result.
        loop {
            let base = self.store.subject(gallery.key, id.as_str()).await?;
            let extended = base.as_ref().filter(|_| mode == Mode::Add);
            let count = extended.map_or(0, |subject| subject.image_count as usize);
            let _memory = self.memory.hold(count * working_memory(&gallery.recipe))?;
            let stored = match extended {
                Some(subject) => self.store.samples(subject.key).await?,
                None => Vec::new(),
            };
            let (mut revision, images) = {
                let (service, gallery, set) = (self.clone(), gallery.clone(), set.clone());
                let job = move || service.revise(&gallery.recipe, stored, &set, skip_check);
                turn.run(job).await?
            };
            let duplicates = match revision.as_mut().and_then(|revision| revision.probe.take()) {
                Some(probe) => self.duplicates(&gallery, &turn, id, probe).await?,
                None => Vec::new(),
            };
            let created = base.is_none();
            let subject = match revision {
                Some(revision) => self.commit(caller, gallery.key, id, base, revision).await?,
                // The write that this repeats may be committed but not yet visible.
                None => self.write(|_| async { Ok(base) }).await?,
            };
            if let Some(subject) = subject {
                return Ok(Enrolment { subject: subject.try_into()?, created, images, duplicates });
            }
        }
    }

    /// The revision that adds `set` to `stored`, or `None` if the set has nothing new.
    fn revise(
        &self,
        recipe: &Recipe,
        stored: Vec<SampleRow>,
        set: &RegisteredSet,
        skip_check: bool,
    ) -> Result<(Option<Revision>, Vec<ImageOutcome>)> {
        let known: HashMap<&[u8], usize> = stored.iter().enumerate().map(|(at, row)| (&row.digest[..], at)).collect();
        let mut images = set.images.clone();
        let used = images.iter_mut().filter(|image| image.status == Status::Used);
        let (mut fresh, mut recoloured) = (Vec::new(), Vec::new());
        for (image, sample) in used.zip(&set.samples) {
            match known.get(&sample.digest()[..]) {
                None => fresh.push(sample.clone()),
                // A photo that was kept in grey alone gains its colour when it is sent again.
                Some(&at)
                    if sample.crop.is_some() && stored_sample(&stored[at]).is_ok_and(|old| old.crop.is_none()) =>
                {
                    recoloured.push((at, sample.clone()));
                }
                Some(_) => image.status = Status::Repeated,
            }
        }
        if fresh.is_empty() && recoloured.is_empty() {
            return Ok((None, images));
        }
        if stored.len() + fresh.len() > MAX_SUBJECT_IMAGES {
            return Err(Error::TooManyImages { holder: "subject", limit: MAX_SUBJECT_IMAGES });
        }

        let mut samples = stored.iter().map(stored_sample).collect::<Result<Vec<_>>>()?;
        let kept = recoloured.iter().map(|(at, _)| *at).fold(stored.len(), usize::min);
        recoloured.into_iter().for_each(|(at, sample)| samples[at] = sample);
        samples.append(&mut fresh);
        let trusted = if skip_check { samples.len() } else { stored.len() };
        let enrolled = self.compress(recipe, &mut samples, trusted, &mut images)?;
        samples.retain(|sample| !enrolled.strays.contains(&sample.digest()));
        let newest = &samples[kept.max(samples.len().saturating_sub(SEARCHED))..];
        let probe = Probe::new(recipe, newest, &PatchSelection::default()).ok();
        let added = samples[kept..].iter().map(|sample| sample_row(recipe, sample)).collect();
        let code = Code::new(recipe, &enrolled.template);
        Ok((Some(Revision { kept, added, code, enrolled, is_checked: !skip_check, probe }), images))
    }

    /// Stores and indexes a revision. `None` if the subject has moved on from `base`.
    async fn commit(
        self: &Arc<Self>,
        caller: &Caller,
        gallery: GalleryKey,
        id: &SubjectId,
        base: Option<SubjectRow>,
        revision: Revision,
    ) -> Result<Option<SubjectRow>> {
        let (report, quality) = account_of(&revision.enrolled.report, &revision.enrolled.quality)?;
        let action = Action::Enrol { is_checked: revision.is_checked };
        let enrolment = EnrolmentWrite {
            gallery,
            name: id.to_string(),
            base: base.map(|subject| (subject.key, subject.revision)),
            kept: revision.kept,
            samples: revision.added,
            template: revision.enrolled.template.to_bytes(),
            code: revision.code.to_bytes(),
            quality,
            report,
            now: now(),
        };
        let (service, caller) = (self.clone(), caller.clone());
        self.write(move |mut write| async move {
            let _timer = service.metrics.time("commit");
            if !write.has_gallery(gallery).await? {
                return Err(Error::GalleryChanged);
            }
            let Some(subject) = write.enrol(enrolment).await? else { return Ok(None) };
            write.audit(&[action.on(&caller, gallery, Some(subject.key))]).await?;
            write.commit().await?;
            Ok(Some(subject))
        })
        .await
    }
}

/// A subject's `report` and `quality` columns.
pub(super) fn account_of(report: &Report, quality: &Quality) -> Result<(String, String)> {
    let report = serde_json::to_string(report).context("cannot encode a report")?;
    Ok((report, serde_json::to_string(quality).context("cannot encode a quality")?))
}

pub(super) fn sample_row(recipe: &Recipe, sample: &Sample) -> SampleRow {
    SampleRow { digest: sample.digest().to_vec(), sample: recipe.keeps_frames().then(|| sample.to_bytes()) }
}

pub(super) fn stored_sample(row: &SampleRow) -> Result<Sample> {
    let bytes = row.sample.as_ref();
    let bytes = bytes.ok_or(Error::FramesNotKept(
        "images cannot be added to a subject; replace its whole set, with PUT or --replace",
    ))?;
    Ok(Sample::from_bytes(bytes).context("cannot read a subject's images")?)
}
