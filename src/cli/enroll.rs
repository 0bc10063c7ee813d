//! `facespan enroll`.

use anyhow::Result;
use clap::Args;
use clap::builder::BoolishValueParser;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Connection, Problem};
use super::files::ImageFiles;
use super::output::{self, Format, ImageReport};
use crate::service::{GalleryName, SubjectId};

/// Enrol one person's images, creating the subject or adding to it
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan enroll --gallery lab --aligned alice faces/alice/
  facespan enroll bob bob-1.jpg bob-2.jpg --eyes 268,214,371,211
  facespan enroll --gallery lab --replace --json alice new/*.png")]
pub struct Enroll {
    /// The person's id
    subject: SubjectId,
    #[command(flatten)]
    images: ImageFiles,
    /// The gallery, created if missing
    #[arg(short, long, env = "FACESPAN_GALLERY", default_value_t, value_name = "NAME")]
    gallery: GalleryName,
    /// The images are faces cropped brow to chin; a new or empty gallery is set up for those
    #[arg(long, env = "FACESPAN_ALIGNED", value_parser = BoolishValueParser::new())]
    aligned: bool,
    /// Drop the images that the subject already has
    #[arg(long, env = "FACESPAN_REPLACE", value_parser = BoolishValueParser::new())]
    replace: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Enrolment {
    created: bool,
    image_count: usize,
    images: Vec<ImageReport>,
}

impl Enroll {
    pub async fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let form = self.images.form()?;
        prepare_gallery(&client, self.gallery.as_str(), self.aligned).await?;
        let method = if self.replace { Method::PUT } else { Method::POST };
        let route = ["subjects", self.subject.as_str(), "images"];
        let request = client.in_gallery(method, self.gallery.as_str(), &route);
        let reply = client.json(request.multipart(form)).await?;
        let text = self.describe(&Enrolment::deserialize(&reply)?);
        self.format.print(&reply, &text)
    }

    fn describe(&self, enrolment: &Enrolment) -> String {
        let images = &enrolment.images;
        let count = |status| images.iter().filter(|image| image.status == status).count();
        let verb = match (enrolment.created, count("used")) {
            (true, _) => "Enrolled",
            (false, 0) => "Nothing new for",
            (false, _) => "Updated",
        };
        format!(
            "{verb} {} in {}. Images: {} used, {} repeated, {} left out; {} stored in all.{}",
            self.subject,
            self.gallery,
            count("used"),
            count("repeated"),
            count("refused"),
            enrolment.image_count,
            output::left_out(images),
        )
    }
}

/// Creates the gallery if it is missing, and makes sure of its alignment if `aligned`.
pub async fn prepare_gallery(client: &Client, gallery: &str, aligned: bool) -> Result<()> {
    let is_missing = |problem: &Problem| problem.code == "gallery-not-found";
    let mut recipe = match client.json(client.in_gallery(Method::GET, gallery, &[])).await {
        Ok(found) if !aligned || found["recipe"]["alignment"] == "aligned" => return Ok(()),
        Err(error) if !error.downcast_ref().is_some_and(is_missing) => return Err(error),
        _ => json!({}),
    };
    if aligned {
        recipe["alignment"] = json!("aligned");
    }
    let request = client.in_gallery(Method::PUT, gallery, &[]).json(&recipe);
    client.send(request).await.map(drop)
}
