//! A set of images from files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::multipart::{Form, Part};

use crate::face::Eyes;

#[derive(Args)]
pub struct ImageFiles {
    /// Image files, or folders of them, that all show one person
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The eyes' pixel positions: once for each file, in order, or once for them all
    #[arg(long, env = "FACESPAN_EYES", value_name = "X1,Y1,X2,Y2", value_parser = parse_eyes)]
    pub eyes: Vec<Eyes>,
}

fn parse_eyes(text: &str) -> Result<Eyes> {
    let numbers = text.split(',').map(|number| number.trim().parse());
    let numbers: Vec<f32> = numbers.collect::<Result<_, _>>()?;
    let [x1, y1, x2, y2] = numbers.try_into().ok().context("expected four numbers")?;
    Ok(Eyes([[x1, y1], [x2, y2]]))
}

impl ImageFiles {
    pub fn form(&self) -> Result<Form> {
        let mut form = Form::new();
        for path in &self.paths {
            for file in files_at(path).with_context(|| unreadable(path))? {
                let bytes = fs::read(&file).with_context(|| unreadable(&file))?;
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                form = form.part("images", Part::bytes(bytes).file_name(name.into_owned()));
            }
        }
        for eyes in &self.eyes {
            form = form.text("eyes", serde_json::to_string(eyes)?);
        }
        Ok(form)
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The file itself, or a folder's visible files by name. Subfolders usually hold other people.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    ensure!(!files.is_empty(), "the folder has no files of its own; name one person's folder");
    files.sort();
    Ok(files)
}
