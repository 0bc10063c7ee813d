//! Folders of people, read into registered frames.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::cli::files::{Omission, visible};
use crate::cli::output::inert;
use crate::eval::{Person, Population, Progress};
use crate::imaging::Refusal;
use crate::registration::{Frame, Framing, Photo, Registrar};

/// Above any photo, so that a stray video is not read into memory.
const MAX_FILE_BYTES: u64 = 1 << 29;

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

enum Outcome {
    Face(Frame),
    Refused(String),
    Skipped(String),
}

impl Listing {
    pub fn of(folders: &[PathBuf]) -> Result<Self> {
        let mut listing = Self { folders: Vec::new(), skipped: Vec::new() };
        for folder in folders {
            let (people, loose): (Vec<_>, Vec<_>) = visible(folder)?.into_iter().partition(|path| path.is_dir());
            ensure!(!people.is_empty(), "{} has no folders; it needs one of images for each person", folder.display());
            listing.skipped.extend(loose.iter().map(|path| Omission::new(path, "it is in no person's folder")));
            let person = |path: &PathBuf| Ok(PersonFolder { name: name(path), files: visible(path)? });
            listing.folders.push((name(&folder.canonicalize()?), people.iter().map(person).collect::<Result<_>>()?));
        }
        Ok(listing)
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().flat_map(|(_, people)| people).flat_map(|person| &person.files)
    }

    /// At most `count` files, spread evenly.
    pub fn sample(&self, count: usize) -> Vec<&Path> {
        let spread = self.files().step_by(1 + self.files().count() / count);
        spread.map(PathBuf::as_path).filter(|file| file.is_file()).collect()
    }

    pub fn read(self, registrar: &Registrar, framing: Framing, progress: Progress<'_>) -> Dataset {
        let (done, all) = (AtomicUsize::new(0), self.files().count());
        let read = |file: &PathBuf| {
            progress("Reading images", done.fetch_add(1, Ordering::Relaxed) + 1, all);
            register(file, registrar, framing).unwrap_or_else(|error| Outcome::Skipped(error.to_string()))
        };
        let mut dataset = Dataset { populations: Vec::new(), skipped: self.skipped, refused: Vec::new() };
        for (name, folders) in self.folders {
            let person = |folder: PersonFolder| {
                let outcomes = folder.files.par_iter().map(read).collect();
                dataset.person(folder, outcomes)
            };
            let people = folders.into_iter().map(person).collect();
            dataset.populations.push(Population { name, people });
        }
        dataset
    }
}

/// Each image is registered alone, so that no probe is helped by the images that it will be compared with.
fn register(file: &Path, registrar: &Registrar, framing: Framing) -> Result<Outcome> {
    let metadata = fs::metadata(file)?;
    ensure!(metadata.is_file(), "only the files directly in a person's folder are read");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "the file is over {} MiB", MAX_FILE_BYTES >> 20);
    // Yale B marks its corrupt captures so, and they still decode.
    ensure!(file.extension().is_none_or(|extension| extension != "bad"), "its name marks it as bad");
    let bytes = fs::read(file)?;
    Ok(match registrar.register(&[Photo { bytes: &bytes, ..Photo::default() }], framing).remove(0) {
        Ok(face) => Outcome::Face(face.frame),
        Err(Refusal::NotAnImage) => Outcome::Skipped("it is not an image".into()),
        Err(Refusal::NotAligned(width, height)) => {
            Outcome::Skipped(format!("a {width}×{height} image is not an aligned face crop, which is about 7:8"))
        }
        Err(
            refusal @ (Refusal::Empty
            | Refusal::Video
            | Refusal::UnsupportedFormat(_)
            | Refusal::Damaged(_)
            | Refusal::TooLarge),
        ) => Outcome::Skipped(refusal.to_string()),
        Err(refusal) => Outcome::Refused(refusal.to_string()),
    })
}

impl Dataset {
    /// A repeat is skipped, since one copy could be enrolled and the other probed with.
    fn person(&mut self, folder: PersonFolder, outcomes: Vec<Outcome>) -> Person {
        let (mut images, mut seen) = (Vec::new(), HashSet::new());
        for (file, outcome) in folder.files.iter().zip(outcomes) {
            match outcome {
                Outcome::Face(frame) if seen.insert(frame.digest()) => images.push(Some(frame)),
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

    /// The files that gave no frame, in a line, for when there is no report to list them in.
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
