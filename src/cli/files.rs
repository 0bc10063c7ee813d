//! A set of images from files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::multipart::{Form, Part};
use serde::Serialize;

use super::output::inert;
use super::video;
use crate::imaging::{self, Eyes, FaceBox, MAX_IMAGES};
use crate::registration::FaceChoice;

#[derive(Args)]
pub struct ImageFiles {
    /// Images, zips or videos, or folders of them, that all show one person
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The eyes' pixel positions: once for each file, in order, or once for them all
    #[arg(long, env = "FACESPAN_EYES", value_name = "X1,Y1,X2,Y2", value_parser = parse_eyes)]
    eyes: Vec<Eyes>,
    /// Which of several faces is meant, given as --eyes is: an index from the left, X,Y,WIDTH,HEIGHT or `auto`
    #[arg(long, env = "FACESPAN_FACE", value_name = "FACE", value_parser = parse_face)]
    face: Vec<Choice>,
}

/// A file or folder that was not used.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub path: String,
    pub reason: String,
}

impl Omission {
    pub fn new(path: &Path, reason: impl Into<String>) -> Self {
        Self { path: path.display().to_string(), reason: reason.into() }
    }
}

fn four_numbers(text: &str) -> Result<[f32; 4]> {
    let numbers = text.split(',').map(|number| number.trim().parse());
    let numbers: Vec<f32> = numbers.collect::<Result<_, _>>()?;
    numbers.try_into().ok().context("expected four numbers")
}

fn parse_eyes(text: &str) -> Result<Eyes> {
    let [x1, y1, x2, y2] = four_numbers(text)?;
    Ok(Eyes([[x1, y1], [x2, y2]]))
}

/// What `--face` says of a file: nothing, if it is `auto`.
#[derive(Clone, Serialize)]
struct Choice(Option<FaceChoice>);

fn parse_face(text: &str) -> Result<Choice> {
    Ok(Choice(match text.parse() {
        _ if text == "auto" => None,
        Ok(index) => Some(FaceChoice::Index(index)),
        Err(_) => Some(FaceChoice::Box(FaceBox(four_numbers(text).context("expected an index, a box or `auto`")?))),
    }))
}

impl ImageFiles {
    pub fn at(paths: Vec<PathBuf>) -> Self {
        Self { paths, eyes: Vec::new(), face: Vec::new() }
    }

    pub fn form(&self) -> Result<Form> {
        self.attach(Form::new(), "images")
    }

    /// Adds the images to `form`, as the set that is named `field`, and warns of what it leaves out.
    pub fn attach(&self, form: Form, field: &'static str) -> Result<Form> {
        let (form, unsent) = self.gather(form, field)?;
        for Omission { path, reason } in unsent {
            eprintln!("{}", inert(&format!("left out {path}: {reason}")));
        }
        Ok(form)
    }

    /// As [`Self::attach`], but returns what it leaves out.
    pub fn gather(&self, mut form: Form, field: &'static str) -> Result<(Form, Vec<Omission>)> {
        let (mut files, mut unsent) = (Vec::new(), Vec::new());
        for path in &self.paths {
            files.extend(files_at(path, &mut unsent)?);
        }
        // Videos share the room that the other files leave.
        let videos = files.iter().filter(|file| video::is_video(file)).count();
        let room = [MAX_IMAGES.saturating_sub(files.len() - videos), video::MAX_BYTES];
        let room = room.map(|room| (room / videos.max(1)).max(1));

        let mut counts = Vec::new();
        for file in &files {
            let parts = match parts(file, room) {
                // As with a damaged image, the rest of the set is still of use.
                Err(error) if files.len() > 1 && video::is_video(file) => {
                    unsent.push(Omission::new(file, format!("{error:#}")));
                    Vec::new()
                }
                parts => parts.with_context(|| unreadable(file))?,
            };
            counts.push(parts.len());
            form = parts.into_iter().fold(form, |form, part| form.part(field, part));
        }
        form = add_fields(form, "eyes", &self.eyes, &counts)?;
        Ok((add_fields(form, "face", &self.face, &counts)?, unsent))
    }
}

/// The file itself, or a video's frames.
fn parts(file: &Path, [max_frames, max_bytes]: [usize; 2]) -> Result<Vec<Part>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if !video::is_video(file) {
        return Ok(vec![Part::bytes(fs::read(file)?).file_name(name.into_owned())]);
    }
    let frames = video::frames(file, max_frames, max_bytes)?.into_iter();
    Ok(frames.map(|(number, bytes)| Part::bytes(bytes).file_name(format!("{name}#{number}"))).collect())
}

/// `counts` has the number of parts that each file became. A file's value goes with each of its parts.
fn add_fields(mut form: Form, field: &'static str, values: &[impl Serialize], counts: &[usize]) -> Result<Form> {
    for (file, value) in values.iter().enumerate() {
        for _ in 0..if values.len() == counts.len() { counts[file] } else { 1 } {
            form = form.text(field, serde_json::to_string(value)?);
        }
    }
    Ok(form)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The file itself, or a folder's visible files by name. Subfolders usually hold other people.
fn files_at(path: &Path, unsent: &mut Vec<Omission>) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in visible(path)? {
        // A broken link stands for images that are missing, which must not pass for a smaller set.
        if fs::metadata(&entry).with_context(|| unreadable(&entry))?.is_file() {
            files.push(entry);
        } else {
            unsent.push(Omission::new(&entry, "only the files directly in a person's folder are read"));
        }
    }
    ensure!(!files.is_empty(), "{} has no files of its own, as one person's folder would", path.display());
    Ok(files)
}

/// A folder's entries by name, without hidden ones and those that archivers and Windows leave behind.
pub fn visible(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    paths.retain(|path| !imaging::is_clutter(&path.file_name().unwrap_or_default().to_string_lossy()));
    paths.sort();
    Ok(paths)
}
