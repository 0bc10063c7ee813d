//! `facespan recognize`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::Method;
use serde::Deserialize;

use super::client::Connection;
use super::drawing::{self, Label};
use super::files::{ImageFiles, read_photo};
use super::galleries::InGallery;
use super::identify::Measure;
use super::output::{self, Format, ImageReport};
use super::safeguards::{Overwrite, save};
use crate::decision::Liveness;
use crate::draft::Draft;
use crate::imaging::FaceBox;
use crate::service::Outcome;

/// Every face of every frame passes two networks, and people are seldom in view for less than this share of a clip.
const VIDEO_FRAMES: usize = 150;

/// Name everyone in a photo or a clip
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan recognize group.jpg
  facespan recognize group.jpg --draw named.jpg
  facespan recognize --gallery door --json clip.mp4

Exit codes: 0 someone is matched, 1 no one is, 2 error.")]
pub struct Recognize {
    /// A photo or a video, or the frames of a clip in order
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the photo with boxes and names on it, as a JPEG or a PNG
    #[arg(long, env = "FACESPAN_DRAW", value_name = "FILE")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    gallery: InGallery,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Person {
    #[serde(rename = "match")]
    matched: Option<String>,
    liveness: Liveness,
    faces: Vec<Face>,
}

#[derive(Deserialize)]
struct Face {
    image: usize,
    #[serde(rename = "box")]
    bounds: FaceBox,
}

impl Recognize {
    pub async fn run(self) -> Result<ExitCode> {
        let format = self.draw.as_deref().map(drawing::format_of).transpose()?;
        self.draw.iter().try_for_each(|file| self.overwrite.check_sparing_databases(file))?;
        let client = self.connection.client()?;
        let form = ImageFiles::at(self.paths.clone()).thinned_to(VIDEO_FRAMES).form()?;
        let request = client.in_gallery(Method::POST, &self.gallery.name, &["recognize"]);
        let reply = client.json(request.query(&self.measure).multipart(form)).await?;
        let (people, images) =
            (Vec::<Person>::deserialize(&reply["people"])?, Vec::<ImageReport>::deserialize(&reply["images"])?);

        let rows = people.iter().map(|person| person.cells(&images));
        let table = output::table(&["person", "liveness", "faces", "first in", "box"], rows);
        let text = if people.is_empty() { "No faces.".to_owned() } else { table };
        self.format.print(&reply, &(text + &output::left_out(&images)))?;
        if let Some((file, format)) = self.draw.as_ref().zip(format) {
            ensure!(images.len() == 1 && self.paths[0].is_file(), "--draw takes one photo");
            let labels: Vec<_> = people.iter().map(Person::label).collect();
            let drawn =
                drawing::labelled(&read_photo(&self.paths[0])?, &labels, format).context("cannot draw on the photo")?;
            save(file, &drawn, Draft::replace)?;
        }
        Ok(output::exit_code(people.iter().any(|person| person.matched.is_some())))
    }
}

impl Person {
    fn name(&self) -> &str {
        match Outcome::of(self.matched.is_some(), Some(self.liveness)) {
            Outcome::Match => self.matched.as_deref().unwrap_or_default(),
            Outcome::NoMatch => "(stranger)",
            Outcome::Fake => "(fake)",
            Outcome::NotLive => "(not seen to be live)",
        }
    }

    fn label(&self) -> Label<'_> {
        Label { bounds: self.faces[0].bounds, text: self.name(), is_known: self.matched.is_some() }
    }

    fn cells(&self, images: &[ImageReport]) -> Vec<String> {
        let Face { image, bounds: FaceBox(bounds) } = self.faces[0];
        let first = images.get(image).map(|image| image.name.clone()).unwrap_or_default();
        let bounds = bounds.map(|number| format!("{number:.0}")).join(",");
        vec![
            self.name().to_owned(),
            output::name_of(self.liveness.verdict),
            self.faces.len().to_string(),
            first,
            bounds,
        ]
    }
}
