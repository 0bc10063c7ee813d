//! `facespan verify` and `facespan compare`: one to one.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use reqwest::multipart::Form;
use serde::Deserialize;
use serde_json::Value;

use super::client::Connection;
use super::files::ImageFiles;
use super::galleries::InGallery;
use super::identify::{Features, Measure};
use super::output::{self, Format, ImageReport};
use super::recipe::RecipeOptions;
use crate::decision::Liveness;
use crate::service::SubjectId;

/// Say whether a set of images shows one enrolled person
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan verify --gallery lab alice door-1.png door-2.png door-3.png
  facespan verify --gallery lab alice door/ && echo open

Exit codes: 0 a match, 1 no match, 2 error.")]
pub struct Verify {
    /// Who they claim to be
    subject: SubjectId,
    #[command(flatten)]
    images: ImageFiles,
    #[command(flatten)]
    gallery: InGallery,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

/// Say whether two sets show one person, storing nothing
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan compare passport-photos/ visitor.jpg
  facespan compare --aligned faces/alice/ door/

Exit codes: 0 a match, 1 no match, 2 error.")]
pub struct Compare {
    /// The set that is treated as an enrolment: an image, zip or video, or a folder of them
    reference: PathBuf,
    /// The other set
    probe: PathBuf,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Verdict {
    #[serde(rename = "match")]
    matched: bool,
    /// A match key is told none on a miss.
    #[serde(flatten)]
    figures: Option<Figures>,
    liveness: Option<Liveness>,
    images: Vec<ImageReport>,
    #[serde(default)]
    reference_images: Vec<ImageReport>,
}

#[derive(Deserialize)]
struct Figures {
    distance: f64,
    confidence: f64,
    features: Features,
}

impl Verify {
    pub async fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let request = client.on_subject(Method::POST, &self.gallery.name, &self.subject, &["verify"]);
        report(&client.json(request.query(&self.measure).multipart(self.images.form()?)).await?, &self.format)
    }
}

impl Compare {
    pub async fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let form = Form::new().text("recipe", serde_json::to_string(&self.recipe.fields()?)?);
        let form = ImageFiles::at(vec![self.reference]).attach(form, "reference")?;
        let form = ImageFiles::at(vec![self.probe]).attach(form, "probe")?;
        let request = client.request(Method::POST, &["v1", "compare"]).query(&self.measure);
        report(&client.json(request.multipart(form)).await?, &self.format)
    }
}

fn report(reply: &Value, format: &Format) -> Result<ExitCode> {
    let Verdict { matched, figures, liveness, images, reference_images } = Verdict::deserialize(reply)?;
    let decision = if matched { "Match" } else { "No match" };
    let left_out = output::left_out(&reference_images) + &output::left_out(&images);
    let why = output::not_live(liveness).map(|why| format!("\n  refused: {why}")).unwrap_or_default();
    let figures = figures.map_or_else(
        || ".".to_owned(),
        |Figures { distance, confidence, features }| {
            format!(": distance {distance:.3}, confidence {confidence:.3}; angles: {}", features.angles())
        },
    );
    format.print(reply, &format!("{decision}{figures}{why}{left_out}"))?;
    Ok(output::exit_code(matched))
}
