//! Finding people's files on disk, and telling their kind.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use walkdir::WalkDir;

use crate::imaging::{self, MAX_IMAGES};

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

/// Enough of a file to tell its kind. It is empty for a pipe, because looking would use up its start.
pub fn start_of(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    // An error comes again when the whole file is read, and is reported then.
    let _ = file.is_file().then(|| File::open(file)?.take(1024).read_to_end(&mut start));
    start
}

/// The visible files in a folder and all its subfolders, by path.
pub fn all_files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().min_depth(1).into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| !imaging::is_clutter(&entry.file_name().to_string_lossy())) {
        // A broken link stands for images that are missing, which must not pass for a smaller set.
        files.extend(Some(entry?).filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()));
        ensure!(files.len() <= MAX_IMAGES, "it holds more than the {MAX_IMAGES} files that one set may have");
    }
    ensure!(!files.is_empty(), "it has no files");
    Ok(files)
}

pub fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The file itself, or a folder's visible files by name. Subfolders usually hold other people.
pub fn files_at(path: &Path, unsent: &mut Vec<Omission>) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in visible(path)? {
        // A broken link stands for images that are missing, which must not pass for a smaller set.
        if fs::metadata(&entry).with_context(|| unreadable(&entry))?.is_file() {
            files.push(entry);
        } else {
            unsent.push(Omission::new(&entry, "only the files directly in a folder are read; name this one too"));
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
