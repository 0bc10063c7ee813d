//! Folders of people, read into samples.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::sampler::{Outcome, Sampler};
use crate::cli::folders::{Omission, visible};
use crate::cli::output::inert;
use crate::eval::{Person, Population, Progress};
use crate::imaging::is_clutter;

/// The files of each person of each folder, by name.
pub struct Listing {
    folders: Vec<(String, Vec<PersonFolder>)>,
    skipped: Vec<Omission>,
}

struct PersonFolder {
    name: String,
    files: Vec<PathBuf>,
}

pub struct Dataset {
    pub populations: Vec<Population>,
    /// Files that are no attempt at a face image. They play no part.
    pub skipped: Vec<Omission>,
    /// Images that the pipeline failed on. Leaving them out would flatter it.
    pub refused: Vec<Omission>,
}

impl Listing {
    pub fn of(folders: &[PathBuf]) -> Result<Self> {
        let mut listing = Self { folders: Vec::new(), skipped: Vec::new() };
        for folder in folders {
            let (people, loose): (Vec<_>, Vec<_>) = visible(folder)?.into_iter().partition(|path| path.is_dir());
            ensure!(!people.is_empty(), "{} has no folders; it needs one of images for each person", folder.display());
            listing.skipped.extend(loose.iter().map(|path| Omission::new(path, "it is in no person's folder")));
            let person = |path: &PathBuf| Ok(PersonFolder { name: name(path), files: files_below(path)? });
            listing.folders.push((name(&folder.canonicalize()?), people.iter().map(person).collect::<Result<_>>()?));
        }
        Ok(listing)
    }

    pub fn names(&self) -> Vec<String> {
        self.folders.iter().map(|(name, _)| name.clone()).collect()
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().flat_map(|(_, people)| people).flat_map(|person| &person.files)
    }

    /// At most `count` files, spread evenly.
    pub fn sample(&self, count: usize) -> Vec<&Path> {
        let spread = self.files().step_by(1 + self.files().count() / count);
        spread.map(PathBuf::as_path).filter(|file| file.is_file()).collect()
    }

    pub fn read(self, sampler: &Sampler, progress: Progress<'_>) -> Dataset {
        let (done, all) = (AtomicUsize::new(0), self.files().count());
        let read = |file: &PathBuf| {
            progress("Reading images", done.fetch_add(1, Ordering::Relaxed) + 1, all);
            sampler.sample(file)
        };
        let mut dataset = Dataset { populations: Vec::new(), skipped: self.skipped, refused: Vec::new() };
        for (name, folders) in self.folders {
            let outcomes: Vec<Vec<_>> =
                folders.par_iter().map(|one| one.files.par_iter().map(read).collect()).collect();
            let people = folders.into_iter().zip(outcomes).map(|(folder, read)| dataset.person(folder, read)).collect();
            dataset.populations.push(Population { name, people });
        }
        dataset
    }
}

/// The visible files of a folder and of all the folders in it, by name.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            // A broken or circular link is listed, and then skipped with its cause like any file that cannot be read.
            Err(error) if error.depth() > 0 && error.path().is_some() => files.extend(error.path().map(Path::to_owned)),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(files)
}

impl Dataset {
    /// A repeat is skipped, since one copy could be enrolled and the other probed with.
    fn person(&mut self, folder: PersonFolder, outcomes: Vec<Outcome>) -> Person {
        let (mut images, mut seen) = (Vec::new(), HashSet::new());
        for (file, outcome) in folder.files.iter().zip(outcomes) {
            match outcome {
                Outcome::Face(sample) if seen.insert(sample.digest()) => images.push(Some(sample)),
                Outcome::Face(_) => self.skipped.push(Omission::new(file, "it repeats an earlier image")),
                Outcome::Skipped(reason) => self.skipped.push(Omission::new(file, reason)),
                Outcome::Refused(reason) => {
                    images.push(None);
                    self.refused.push(Omission::new(file, reason));
                }
            }
        }
        Person { name: folder.name, images }
    }

    /// The files that gave no sample, in a line, for when there is no report to list them in.
    pub fn losses(&self) -> String {
        let lost = self.refused.len() + self.skipped.len();
        self.refused.iter().chain(&self.skipped).next().map_or_else(String::new, |first| {
            inert(&format!("; {lost} files were not usable, such as {} ({})", first.path, first.reason))
        })
    }
}

/// Bytes that are not UTF-8 are escaped, so that two such names stay two people.
fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_str().map_or_else(|| name.as_encoded_bytes().escape_ascii().to_string(), str::to_owned)
}
