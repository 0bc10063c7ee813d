//! `facespan enroll`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use reqwest::Method;
use reqwest::multipart::Form;
use serde::Deserialize;
use serde_json::Value;

use super::client::{Client, Connection};
use super::files::ImageFiles;
use super::galleries::{self, InGallery};
use super::output::{self, Format, ImageReport};
use super::subjects::Subject;
use crate::service::{Duplicate, GalleryName, SubjectId};

/// Enrol one person's images, creating the subject or adding to it
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan enroll --gallery lab --aligned alice faces/alice/
  facespan enroll bob bob-1.jpg bob-2.jpg --eyes 268,214,371,211
  facespan enroll --gallery lab --replace --json alice new/*.png

A missing gallery is created. For a folder of many people, see `facespan enroll-all`.")]
pub struct Enroll {
    /// The person's id
    subject: SubjectId,
    #[command(flatten)]
    images: ImageFiles,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

/// Where images go, and how.
#[derive(Args)]
pub struct Destination {
    #[command(flatten)]
    gallery: InGallery,
    /// The images are faces cropped brow to chin; a new or unused gallery is set up for those
    #[arg(long, env = "FACESPAN_ALIGNED", value_parser = BoolishValueParser::new())]
    aligned: bool,
    /// Drop the images that a subject already has
    #[arg(long, env = "FACESPAN_REPLACE", value_parser = BoolishValueParser::new())]
    replace: bool,
    /// Take every image without checking that they show one person; needs an admin key
    #[arg(long, env = "FACESPAN_SKIP_CHECK", value_parser = BoolishValueParser::new())]
    skip_check: bool,
}

#[derive(Deserialize)]
pub struct Enrolment {
    #[serde(flatten)]
    subject: Subject,
    created: bool,
    pub images: Vec<ImageReport>,
    #[serde(default)]
    pub duplicates: Vec<Duplicate>,
}

pub enum Change {
    Created,
    Updated,
    None,
}

impl Enroll {
    pub async fn run(self) -> Result<()> {
        let id = self.subject.as_str();
        ensure!(!Path::new(id).is_file(), "{id} is a file; give the person's id first, and then the images");
        let client = self.connection.client()?;
        let form = self.images.form()?;
        self.destination.prepare(&client).await?;
        let reply = self.destination.enrol(&client, &self.subject, form).await?;
        self.format.print(&reply, &Enrolment::deserialize(&reply)?.describe(self.destination.gallery()))
    }
}

impl Destination {
    pub fn gallery(&self) -> &GalleryName {
        &self.gallery.name
    }

    pub async fn prepare(&self, client: &Client) -> Result<()> {
        galleries::prepare(client, self.gallery(), self.aligned).await
    }

    pub async fn enrol(&self, client: &Client, subject: &SubjectId, form: Form) -> Result<Value> {
        let method = if self.replace { Method::PUT } else { Method::POST };
        let request = client.on_subject(method, self.gallery(), subject, &["images"]);
        client.json(request.query(&[("skip_check", self.skip_check.then_some(true))]).multipart(form)).await
    }
}

impl Enrolment {
    pub fn change(&self) -> Change {
        match (self.created, self.count("used")) {
            (true, _) => Change::Created,
            (false, 0) => Change::None,
            (false, _) => Change::Updated,
        }
    }

    fn count(&self, status: &str) -> usize {
        self.images.iter().filter(|image| image.status == status).count()
    }

    fn describe(&self, gallery: &GalleryName) -> String {
        let verb = match self.change() {
            Change::Created => "Enrolled",
            Change::Updated => "Updated",
            Change::None => "Nothing new for",
        };
        let name = |other: &Duplicate| format!("\nThis face already matches {}.", output::inert(&other.subject));
        let duplicates: String = self.duplicates.iter().map(name).collect();
        format!(
            "{verb} {} in {gallery}. Images: {} used, {} repeated, {} left out; {} stored in all.{}{duplicates}\n{}",
            output::inert(&self.subject.subject),
            self.count("used"),
            self.count("repeated"),
            self.count("refused"),
            self.subject.image_count,
            output::left_out(&self.images),
            output::inert(&self.subject.quality.advice),
        )
    }
}
