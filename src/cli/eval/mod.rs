//! `facespan eval`.

mod alignment;
mod dataset;
mod document;
mod html;
mod options;
mod paper;
mod plot;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use clap::builder::BoolishValueParser;
use serde_json::{Value, json};

use super::model::{Download, ModelFile};
use super::output::{self, Format};
use super::recipe::RecipeOptions;
use crate::eval::paper::Suite;
use crate::eval::{Evaluation, Holdout, Person, Population, Progress, calibration};
use crate::registration::{Alignment, Registrar};
use crate::template::{Preset, Recipe};
use alignment::Finding;
use dataset::{Dataset, Listing};
use document::Document;
use options::{MatcherOptions, ProtocolOptions};

/// Measure error rates on your own faces, or run the paper's experiments on them; needs no server
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan eval faces/
  facespan eval faces/ --enrol 16 --probe 1 --html report.html
  facespan eval faces/ --preset paper --patches lips --json
  facespan eval faces/ --calibrate recipe.json
  facespan eval --paper lights-off/ lights-on/ --trials 2 --html paper.html

Without --alignment, crops and photos are told apart by the images themselves.")]
pub struct Eval {
    /// A folder with one folder of images for each person. Several are pooled by the people's names
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Run the paper's experiments on the first DIR, and the slides' on each DIR and on all pooled
    #[arg(long, env = "FACESPAN_PAPER", value_parser = BoolishValueParser::new())]
    #[arg(conflicts_with_all = ["recipe", "preset", "compression", "rank", "MatcherOptions", "enrol", "probe", "probes_each", "fmr"])]
    paper: bool,
    #[command(flatten)]
    format: Format,
    /// Also write a report with plots, as one file
    #[arg(long, env = "FACESPAN_HTML", value_name = "FILE")]
    html: Option<PathBuf>,
    /// Fit the match decision to half the people, measure it on the others, and write the recipe for a gallery
    #[arg(long, env = "FACESPAN_CALIBRATE", value_name = "FILE", conflicts_with_all = ["paper", "baseline"])]
    calibrate: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten, next_help_heading = "Search")]
    matcher: MatcherOptions,
    #[command(flatten, next_help_heading = "Protocol")]
    protocol: ProtocolOptions,
    #[command(flatten, next_help_heading = "Detector")]
    model: ModelFile,
    #[command(flatten)]
    download: Download,
}

/// The results, for people and for programs.
struct Report {
    document: Document,
    json: Value,
    /// People with fewer images than this took no part.
    least_images: usize,
}

impl Eval {
    pub async fn run(self) -> Result<()> {
        let listing = Listing::of(&self.folders)?;
        let (mut request, given) = self.recipe.request()?;
        let finding = match given {
            Some(alignment) => Finding::Given(alignment),
            // Crops need no detector, so none is downloaded only to check them.
            None => Finding::of(&listing, self.model.source(None, 0)).await,
        };
        request.alignment = finding.alignment();
        let recipe = if self.paper { Preset::Paper.recipe(request.alignment) } else { request.resolve()? };
        // A misspelt patch should not wait for the images to be read.
        self.matcher.with(recipe.clone())?;
        let alignment = finding.describe();
        let registrar = Registrar::default();
        if recipe.settings().alignment == Alignment::Detect {
            let detector = self.model.source(self.download.url(), 0).detector().await;
            registrar.set_detector(
                detector.with_context(|| format!("the face detector is needed, as the alignment is {alignment}"))?,
            );
        }

        let bar = output::progress_bar();
        let progress = |stage: &str, done: usize, all: usize| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
            bar.set_message(output::inert(stage));
        };
        let dataset = listing.read(&registrar, recipe.framing(), &progress);
        let people = match self.paper {
            true => dataset.populations[0].people.clone(),
            false => Population::pooled(&dataset.populations).people,
        };
        let report = match self.paper {
            true => self.experiments(&dataset, &recipe, &progress),
            false => self.evaluate(&dataset, &people, recipe, &progress),
        };
        let mut report = report.map_err(|error| anyhow!("{error:#}{}. Alignment: {alignment}", dataset.losses()))?;
        drop(bar);

        let folders: Vec<_> = dataset.populations.iter().map(|population| population.name.as_str()).collect();
        report.document.facts.splice(0..0, [("Data", folders.join(", ")), ("Alignment", alignment.into())]);
        report.json["folders"] = json!(folders);
        report.json["alignment"] = json!(alignment);
        report.list_left_out(&dataset, &people);
        self.format.print(&report.json, &report.document.text())?;
        if let Some(file) = &self.calibrate {
            write(file, &format!("{:#}\n", report.json["recipe"]))?;
        }
        self.html.as_ref().map_or(Ok(()), |file| write(file, &html::page(&report.document)?))
    }

    fn evaluate(&self, dataset: &Dataset, people: &[Person], recipe: Recipe, progress: Progress<'_>) -> Result<Report> {
        progress("Calibrating", 0, 1);
        let fit = |_| Holdout::fit(&recipe, &dataset.populations, self.protocol.seed);
        let holdout = self.calibrate.as_ref().map(fit).transpose().context("--calibrate fits on half the people")?;
        let (recipe, source) = match &holdout {
            Some(Holdout { calibration, fitted, .. }) => (
                recipe.with_calibration(calibration.clone())?,
                Some(format!("calibrated on {fitted} other people, who are left out of these figures")),
            ),
            None if self.matcher.baseline || recipe.settings().calibration.is_some() => (recipe, None),
            None => (calibration::ensure(recipe)?, Some("calibrated on synthetic heads, as a gallery would be".into())),
        };
        let people = holdout.as_ref().map_or(people, |holdout| &holdout.held_out);
        let (matcher, protocol) = (self.matcher.with(recipe)?, self.protocol.suited_to(people));
        let evaluation = Evaluation::run(people, &matcher, &protocol, self.protocol.fmr, progress)?;

        let mut document = summary::document(&evaluation, &matcher, &protocol);
        document.facts.extend(self.matcher.patches.clone().map(|names| ("Patches", names)));
        document.facts.extend(source.map(|source| ("Decision", source)));
        let json = json!({"recipe": as_shown(&matcher.recipe)?, "search": self.matcher, "protocol": protocol, "results": evaluation});
        Ok(Report { document, json, least_images: protocol.enrol + protocol.probe })
    }

    fn experiments(&self, dataset: &Dataset, recipe: &Recipe, progress: Progress<'_>) -> Result<Report> {
        let population = &dataset.populations[0];
        let suite = Suite::suited_to(population, self.protocol.trials.into(), self.protocol.seed);
        let experiments = suite.run(&dataset.populations, progress)?;
        let document = paper::document(&experiments, &suite, population);
        let json = json!({"recipe": as_shown(recipe)?, "protocol": suite, "experiments": experiments});
        Ok(Report { document, json, least_images: suite.images })
    }
}

impl Report {
    fn list_left_out(&mut self, dataset: &Dataset, people: &[Person]) {
        let short: Vec<_> = people.iter().filter(|person| person.images.len() < self.least_images).collect();
        self.json["too_few_images"] =
            short.iter().map(|p| json!({"person": p.name, "images": p.images.len()})).collect();
        self.json["skipped_files"] = json!(dataset.skipped);
        self.json["refused_images"] = json!(dataset.refused);

        let title = format!("People left out, with fewer than {} images", self.least_images);
        let short = short.iter().map(|person| vec![person.name.clone(), person.images.len().to_string()]);
        self.document.list(&title, ["person", "images"], short.collect());
        for (title, files) in [
            ("Files skipped", &dataset.skipped),
            ("Images with no usable face, which still take their turn in a set", &dataset.refused),
        ] {
            let rows = files.iter().map(|file| vec![file.path.clone(), file.reason.clone()]);
            self.document.list(title, ["file", "reason"], rows.collect());
        }
    }
}

/// By way of text, since a `Value` would widen a price of 0.035 to 0.03500000014901161.
fn as_shown(recipe: &Recipe) -> Result<Value> {
    Ok(serde_json::to_string(recipe)?.parse()?)
}

fn write(file: &Path, text: &str) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
