//! `facespan demo`: synthetic people through the real service.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use reqwest::Method;
use reqwest::multipart::Form;
use serde::Deserialize;

use super::client::{Address, Client};
use super::enroll::prepare_gallery;
use super::files::ImageFiles;
use super::identify::{Candidate, Identification};
use super::output::{print, table};
use super::serve::{DEFAULT_DATABASE, LogFormat, ServerOptions, start_logging};
use crate::face::synthetic::{Head, Light};
use crate::service::Database;

const GALLERY: &str = "demo";
const PEOPLE: [&str; 8] = ["alice", "bob", "carol", "dan", "erin", "frank", "grace", "heidi"];
const STRANGER: &str = "stranger";
const ENROLMENT_LIGHTS: usize = 16;
const PROBE_LIGHTS: usize = 3;

/// Enrol and identify synthetic people, then keep serving them
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan demo
  facespan demo --listen 127.0.0.1:9000

The database and the sample images live in a temporary folder, removed at the end.")]
pub struct Demo {
    #[command(flatten)]
    options: ServerOptions,
}

impl Demo {
    pub async fn run(self) -> Result<()> {
        start_logging("warn", LogFormat::Text)?;
        let folder = tempfile::Builder::new().prefix("facespan-demo-").tempdir()?;
        let samples = Samples(folder.path().to_owned());
        let server = self.options.open(&Database::Sqlite(folder.path().join(DEFAULT_DATABASE)), None).await?;
        let (url, key) = (format!("http://{}", server.address), server.key.clone());
        let serving = tokio::spawn(server.run());

        print(&format!(
            "Rendering {} synthetic people under {ENROLMENT_LIGHTS} lights each, and a stranger.",
            PEOPLE.len()
        ))?;
        tokio::task::block_in_place(|| samples.render())?;
        let client = Client::new(&Address { url: url.parse()?, ca_cert: None }, key.clone())?;
        enrol_everyone(&client, &samples).await?;
        print(&format!("Enrolled. Identifying each from {PROBE_LIGHTS} images under new lights:\n"))?;
        print(&identify_everyone(&client, &samples).await?)?;
        print(&invitation(&url, key.as_deref(), &samples))?;
        serving.await?
    }
}

/// The sample images: `enrol/PERSON/N.png` and `probes/PERSON/N.png`.
struct Samples(PathBuf);

impl Samples {
    fn enrolment(&self, person: &str) -> PathBuf {
        self.0.join("enrol").join(person)
    }

    fn probe(&self, person: &str) -> PathBuf {
        self.0.join("probes").join(person)
    }

    fn render(&self) -> Result<()> {
        let cast: Vec<(u64, &str)> = (1..).zip(everyone()).collect();
        cast.into_par_iter().try_for_each(|(seed, person)| {
            let head = Head::new(seed);
            let lights = Light::varied(2 * seed, ENROLMENT_LIGHTS);
            save(&head, &lights, &self.enrolment(person))?;
            let lights = Light::varied(2 * seed + 1, PROBE_LIGHTS);
            save(&head, &lights, &self.probe(person))
        })
    }
}

fn everyone() -> impl Iterator<Item = &'static str> {
    PEOPLE.into_iter().chain([STRANGER])
}

fn save(head: &Head, lights: &[Light], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for (number, light) in (1..).zip(lights) {
        head.render(light).save(folder.join(format!("{number}.png")))?;
    }
    Ok(())
}

fn form(folder: PathBuf) -> Result<Form> {
    ImageFiles::at(vec![folder]).form()
}

async fn enrol_everyone(client: &Client, samples: &Samples) -> Result<()> {
    prepare_gallery(client, GALLERY, true).await?;
    for person in PEOPLE {
        let request = client.in_gallery(Method::POST, GALLERY, &["subjects", person, "images"]);
        client.send(request.multipart(form(samples.enrolment(person))?)).await?;
    }
    Ok(())
}

async fn identify_everyone(client: &Client, samples: &Samples) -> Result<String> {
    let mut rows = Vec::new();
    for person in everyone() {
        let request = client.in_gallery(Method::POST, GALLERY, &["identify"]);
        let reply = client.json(request.multipart(form(samples.probe(person))?)).await?;
        let Identification { matched, candidates, .. } = Identification::deserialize(reply)?;
        let mut row = vec![person.to_owned(), matched.unwrap_or_else(|| "no match".to_owned())];
        row.extend(candidates.iter().take(1).flat_map(Candidate::cells));
        rows.push(row);
    }
    Ok(table(&["probe", "answer", "nearest", "distance", "confidence"], rows))
}

fn invitation(url: &str, key: Option<&str>, samples: &Samples) -> String {
    let authorization = key.map(|key| format!(" -H {}", quoted(&format!("Authorization: Bearer {key}"))));
    let files = (1..=PROBE_LIGHTS).map(|number| {
        let file = samples.probe(PEOPLE[0]).join(format!("{number}.png"));
        format!(" -F {}", quoted(&format!("images=@{}", file.display())))
    });
    format!(
        "\nThe sample images are in {folder}. Try:\n\n\
         curl{authorization}{files} '{url}/v1/galleries/{GALLERY}/identify?top=1'\n\n\
         Serving until Ctrl-C. The API is described at {url}/docs",
        folder = samples.0.display(),
        authorization = authorization.unwrap_or_default(),
        files = files.collect::<String>(),
    )
}

/// One word for a POSIX shell.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
