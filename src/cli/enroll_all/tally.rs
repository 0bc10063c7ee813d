//! What became of a tree's people and files.

use std::path::Path;

use serde::Serialize;

use crate::cli::client::Problem;
use crate::cli::enroll::{Change, Enrolment};
use crate::cli::files::Omission;
use crate::cli::output::{ImageReport, by_reason, inert};
use crate::service::GalleryName;

#[derive(Default, Serialize)]
pub struct Tally {
    created: usize,
    updated: usize,
    pub unchanged: usize,
    /// People who were not enrolled.
    pub skipped: Vec<Omission>,
    /// Files and folders that were not used.
    left_out: Vec<Omission>,
    /// Images of which one face was used and the others were not.
    several_faces: Vec<Omission>,
    /// People whose face already matches another subject.
    duplicates: Vec<Omission>,
    /// People whose turn had not ended when the run stopped.
    pub remaining: usize,
}

impl Tally {
    pub fn count(&mut self, folder: &Path, enrolment: &Enrolment, unsent: Vec<Omission>) {
        match enrolment.change() {
            Change::Created => self.created += 1,
            Change::Updated => self.updated += 1,
            Change::None => self.unchanged += 1,
        }
        self.left_out.extend(unsent);
        let others = enrolment.duplicates.iter().map(|other| format!("already matches {}", other.subject));
        self.duplicates.extend(others.map(|reason| Omission::new(folder, reason)));
        self.leave_out_refused(folder, &enrolment.images);
        let choices = enrolment.images.iter().filter_map(ImageReport::choice);
        self.several_faces.extend(choices.map(|(name, taken)| Omission::new(&folder.join(name), taken)));
    }

    pub fn skip(&mut self, folder: &Path, error: &anyhow::Error) {
        let problem = error.downcast_ref::<Problem>();
        let reason = problem.map_or_else(|| format!("{error:#}"), |problem| problem.detail.clone());
        self.skipped.push(Omission::new(folder, reason));
        self.leave_out_refused(folder, problem.map_or(&[], |problem| &problem.images));
    }

    pub fn leave_out(&mut self, path: &Path, reason: &str) {
        self.left_out.push(Omission::new(path, reason));
    }

    fn leave_out_refused(&mut self, folder: &Path, images: &[ImageReport]) {
        for (name, reason) in images.iter().filter_map(ImageReport::refusal) {
            self.leave_out(&folder.join(name), reason);
        }
    }

    /// People finish in any order.
    pub fn sort(&mut self) {
        self.skipped.sort();
        self.left_out.sort();
        self.several_faces.sort();
        self.duplicates.sort();
    }

    /// The totals come last, where they stay in view.
    pub fn describe(&self, gallery: &GalleryName) -> String {
        let Self { created, updated, unchanged, skipped, left_out, several_faces, duplicates, remaining } = self;
        let mut lines = Vec::new();
        let lists =
            [("Several faces", several_faces), ("Same face", duplicates), ("Left out", left_out), ("Skipped", skipped)];
        for (title, omissions) in lists {
            for (reason, paths) in by_reason(omissions.iter().map(|one| (one.path.as_str(), one.reason.as_str()))) {
                lines.push(format!("{title}: {}", inert(reason)));
                lines.extend(paths.into_iter().map(|path| format!("  {}", inert(path))));
                lines.push(String::new());
            }
        }
        let remaining = if *remaining > 0 { format!(", {remaining} still to do") } else { String::new() };
        lines.push(format!(
            "People in {gallery}: {created} new, {updated} updated, {unchanged} unchanged, {} skipped{remaining}. \
             Files left out: {}.",
            skipped.len(),
            left_out.len(),
        ));
        lines.join("\n")
    }
}
