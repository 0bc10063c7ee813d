//! `facespan export` and `facespan import`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use reqwest::Method;
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::client::Connection;
use super::output::{self, Format};
use crate::service::GalleryName;

/// Save a gallery as one file
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan export --gallery lab lab.facespan")]
pub struct Export {
    /// The file to write
    file: PathBuf,
    /// The gallery
    #[arg(short, long, env = "FACESPAN_GALLERY", default_value_t, value_name = "NAME")]
    gallery: GalleryName,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    connection: Connection,
}

/// Make a gallery of an exported file
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan import --gallery lab lab.facespan
  facespan import --gallery lab --url https://faces.example lab.facespan")]
pub struct Import {
    /// A file from `facespan export`
    file: PathBuf,
    /// The gallery, which must be new or empty
    #[arg(short, long, env = "FACESPAN_GALLERY", default_value_t, value_name = "NAME")]
    gallery: GalleryName,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
pub struct Overwrite {
    /// Replace the file if it exists
    #[arg(long, env = "FACESPAN_OVERWRITE", value_parser = BoolishValueParser::new())]
    overwrite: bool,
}

impl Overwrite {
    pub fn check(&self, file: &std::path::Path) -> Result<()> {
        ensure!(self.overwrite || !file.exists(), "{} exists; pass --overwrite to replace it", file.display());
        ensure!(file.is_file() || !file.exists(), "{} is not a regular file", file.display());
        Ok(())
    }
}

impl Export {
    /// The file appears whole or not at all, and for its owner alone.
    pub async fn run(self) -> Result<()> {
        self.overwrite.check(&self.file)?;
        let client = self.connection.client()?;
        let unwritable = || format!("cannot write {}", self.file.display());
        let folder = std::path::absolute(&self.file)?.with_file_name("");
        let mut draft = NamedTempFile::with_prefix_in("facespan-unfinished-", folder).with_context(unwritable)?;
        let mut reply = client.send(client.in_gallery(Method::GET, self.gallery.as_str(), &["export"])).await?;
        while let Some(chunk) = reply.chunk().await.context("the export was cut short")? {
            draft.write_all(&chunk).with_context(unwritable)?;
        }
        draft.as_file().sync_all().with_context(unwritable)?;
        draft.persist(&self.file).with_context(unwritable)?;
        output::print(&format!("Exported {} to {}.", self.gallery, self.file.display()))
    }
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let file = tokio::fs::File::open(&self.file).await;
        let file = file.with_context(|| format!("cannot read {}", self.file.display()))?;
        let reply = client.json(client.in_gallery(Method::POST, self.gallery.as_str(), &["import"]).body(file)).await?;
        let count = usize::deserialize(&reply["subjects"])?;
        self.format.print(&reply, &format!("Imported {}. Subjects: {count}.", self.gallery))
    }
}
