//! `facespan detect`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde::Deserialize;

use super::client::Connection;
use super::files::ImageFiles;
use super::output::{self, Format, ImageReport};

/// List the faces in images
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan detect group.jpg
  facespan detect --json frames/

Pass a face's index or box to `--face` in enroll and identify.
Exit codes: 0 some face, 1 no face, 2 error.")]
pub struct Detect {
    /// Images, zips or videos, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Image {
    name: String,
    faces: Vec<Face>,
    reason: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Face {
    #[serde(rename = "box")]
    bounds: [f32; 4],
    score: f32,
}

impl Detect {
    pub async fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let form = ImageFiles::at(self.paths).form()?;
        let reply = client.json(client.request(Method::POST, &["v1", "detect"]).multipart(form)).await?;
        let images = Vec::<Image>::deserialize(&reply["images"])?;
        let table = output::table(&["image", "face", "box", "score"], images.iter().flat_map(Image::rows));
        let left_out = output::left_out(&Vec::<ImageReport>::deserialize(&reply["images"])?);
        self.format.print(&reply, &format!("{table}{left_out}"))?;
        Ok(output::exit_code(images.iter().any(|image| !image.faces.is_empty())))
    }
}

impl Image {
    fn rows(&self) -> Vec<Vec<String>> {
        if self.faces.is_empty() && self.reason.is_none() {
            return vec![vec![self.name.clone(), "none".to_owned()]];
        }
        let row = |(index, face): (usize, &Face)| {
            let bounds = face.bounds.map(|number| format!("{number:.0}")).join(",");
            vec![self.name.clone(), index.to_string(), bounds, format!("{:.2}", face.score)]
        };
        self.faces.iter().enumerate().map(row).collect()
    }
}
