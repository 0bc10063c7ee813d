//! `facespan audit`.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::client::Connection;
use super::listing::{self, Row};
use super::output::Format;
use crate::service::{GalleryName, SubjectId};

/// Show who did what, newest first
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan audit
  facespan audit --gallery lab --subject alice --limit 1000 --json")]
pub struct Audit {
    #[command(flatten)]
    about: About,
    /// The most entries to show
    #[arg(long, env = "FACESPAN_LIMIT", default_value = "100", value_name = "COUNT")]
    limit: NonZeroUsize,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args, Serialize)]
struct About {
    /// Only the entries of this gallery
    #[arg(short, long, env = "FACESPAN_GALLERY", value_name = "NAME")]
    gallery: Option<GalleryName>,
    /// Only the entries of this subject, of --gallery or else of `default`
    #[arg(long, env = "FACESPAN_SUBJECT", value_name = "ID")]
    subject: Option<SubjectId>,
}

#[derive(Deserialize)]
struct Entry {
    at: String,
    by: String,
    action: String,
    gallery: Option<String>,
    gallery_number: Option<i64>,
    subject: Option<String>,
    subject_number: Option<i64>,
    key: Option<String>,
}

impl Audit {
    pub async fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let request = client.request(Method::GET, &["v1", "audit"]).query(&self.about);
        listing::print_pages::<Entry>(&client, request, self.limit.get(), &self.format).await
    }
}

impl Row for Entry {
    const LIST: &str = "entries";
    const HEADER: &[&str] = &["time", "by", "action", "gallery", "subject or key"];

    fn cells(self) -> Vec<String> {
        let shown = |name: Option<String>, number: Option<i64>| {
            name.or(number.map(|number| format!("(erased, no. {number})"))).unwrap_or_default()
        };
        let object = shown(self.subject.or(self.key), self.subject_number);
        vec![self.at, self.by, self.action, shown(self.gallery, self.gallery_number), object]
    }
}
