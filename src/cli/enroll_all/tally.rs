//! What became of a tree's people and files.

use std::path::Path;

use serde::Serialize;

use crate::cli::client::Problem;
use crate::cli::enroll::Enrolment;
use crate::cli::output::{ImageReport, inert};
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
    /// People whose turn had not ended when the run stopped.
    pub remaining: usize,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    path: String,
    reason: String,
}

impl Tally {
    pub fn count(&mut self, folder: &Path, enrolment: &Enrolment) {
        match (enrolment.created, enrolment.count("used")) {
            (true, _) => self.created += 1,
            (false, 0) => self.unchanged += 1,
            (false, _) => self.updated += 1,
        }
        self.leave_out_refused(folder, &enrolment.images);
    }

    pub fn skip(&mut self, folder: &Path, error: &anyhow::Error) {
        let problem = error.downcast_ref::<Problem>();
        let reason = problem.map_or_else(|| format!("{error:#}"), |problem| problem.detail.clone());
        self.skipped.push(Omission { path: folder.display().to_string(), reason });
        self.leave_out_refused(folder, problem.map_or(&[], |problem| &problem.images));
    }

    pub fn leave_out(&mut self, path: &Path, reason: &str) {
        self.left_out.push(Omission { path: path.display().to_string(), reason: reason.to_owned() });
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
    }

    /// The totals come last, where they stay in view.
    pub fn describe(&self, gallery: &GalleryName) -> String {
        let Self { created, updated, unchanged, skipped, left_out, remaining } = self;
        let mut lines = Vec::new();
        for (title, omissions) in [("Files left out:", left_out), ("People skipped:", skipped)] {
            if !omissions.is_empty() {
                lines.push(title.to_owned());
                lines.extend(omissions.iter().map(|Omission { path, reason }| inert(&format!("  {path}: {reason}"))));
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
