//! The flags that choose a recipe, a search and a protocol.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::eval::{Matcher, Method, Person, Protocol};
use crate::face::Alignment;
use crate::grassmann::Metric;
use crate::search::Distance;
use crate::template::{Compression, Preset, Recipe, RecipeRequest};

#[derive(Args)]
pub struct RecipeOptions {
    /// `aligned` for faces cropped brow to chin, `detect` for photos [default: told from the images' size]
    #[arg(long, env = "FACESPAN_ALIGNMENT", value_parser = by_name::<Alignment>)]
    alignment: Option<Alignment>,
    /// A recipe as JSON, as it is PUT to a gallery
    #[arg(long, env = "FACESPAN_RECIPE", value_name = "FILE", conflicts_with_all = ["preset", "compression", "rank"])]
    recipe: Option<PathBuf>,
    /// `default` or `paper`
    #[arg(long, env = "FACESPAN_PRESET", value_parser = by_name::<Preset>)]
    preset: Option<Preset>,
    /// `karcher`, `svd` or `none` [default: the preset's]
    #[arg(long, env = "FACESPAN_COMPRESSION", value_parser = by_name::<Compression>)]
    compression: Option<Compression>,
    /// The most dimensions in a stored subspace [default: the preset's]
    #[arg(long, env = "FACESPAN_RANK")]
    rank: Option<usize>,
}

#[derive(Args, Serialize)]
pub struct MatcherOptions {
    /// Use these patches alone, as a comma-separated list
    #[arg(long, env = "FACESPAN_PATCHES", value_name = "NAMES")]
    pub patches: Option<String>,
    /// `minimal-angle`, `arc-length`, `fubini-study`, `projection-f`, `chordal-frobenius` or `subspace`
    #[arg(long, env = "FACESPAN_METRIC", value_parser = by_name::<Metric>)]
    metric: Option<Metric>,
    /// How many of the smallest angles the metric sees
    #[arg(long, env = "FACESPAN_ANGLES", value_name = "COUNT", value_parser = value_parser!(u16).range(1..))]
    angles: Option<u16>,
    /// Compare the same patches by the paper's correlation baseline instead of by angles
    #[arg(long, env = "FACESPAN_BASELINE", value_parser = BoolishValueParser::new())]
    #[arg(conflicts_with_all = ["metric", "angles", "compression", "rank"])]
    pub baseline: bool,
}

#[derive(Args)]
pub struct ProtocolOptions {
    /// Images in each enrolment [default: 16, or what most people can spare]
    #[arg(long, alias = "enroll", env = "FACESPAN_ENROL", value_name = "COUNT")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    enrol: Option<u16>,
    /// Images in each probe set [default: 3, or what most people can spare]
    #[arg(long, env = "FACESPAN_PROBE", value_name = "COUNT", value_parser = value_parser!(u16).range(1..))]
    probe: Option<u16>,
    /// The most probe sets of one person in one trial
    #[arg(long, env = "FACESPAN_PROBES_EACH", default_value = "5", value_name = "COUNT")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    probes_each: u16,
    /// How many times the images are dealt into sets
    #[arg(long, env = "FACESPAN_TRIALS", default_value = "10", value_name = "COUNT")]
    #[arg(value_parser = value_parser!(u16).range(1..=1000))]
    pub trials: u16,
    /// The same seed and files give the same sets
    #[arg(long, env = "FACESPAN_SEED", default_value = "0")]
    pub seed: u64,
    /// The false-match rate at which to read FNMR, as a share or a percentage
    #[arg(long, env = "FACESPAN_FMR", default_value = "0.1%", value_name = "RATE", value_parser = parse_rate)]
    pub fmr: f64,
}

impl RecipeOptions {
    /// The request, and its alignment if the user chose one.
    pub fn request(&self) -> Result<(RecipeRequest, Option<Alignment>)> {
        let Self { alignment, compression, rank, .. } = *self;
        let Some(file) = &self.recipe else {
            let preset = self.preset.unwrap_or_default();
            return Ok((RecipeRequest { preset, compression, rank, ..RecipeRequest::default() }, alignment));
        };
        let (request, in_file) = read(file).with_context(|| format!("cannot use the recipe in {}", file.display()))?;
        Ok((request, alignment.or(in_file)))
    }
}

fn read(file: &Path) -> Result<(RecipeRequest, Option<Alignment>)> {
    let bytes = fs::read(file)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let fields: Map<String, Value> = serde_json::from_str(&text).context("it is not a valid JSON object")?;
    let request: RecipeRequest = serde_json::from_str(&text)?;
    let alignment = fields.contains_key("alignment").then_some(request.alignment);
    Ok((request, alignment))
}

impl MatcherOptions {
    pub fn with(&self, recipe: Recipe) -> Result<Matcher> {
        let distance = Distance { metric: self.metric, angles: self.angles.map(usize::from) };
        let method = if self.baseline { Method::Correlation } else { Method::Angles(distance) };
        Ok(Matcher { patches: recipe.select(self.patches.as_deref())?, recipe, method })
    }
}

impl ProtocolOptions {
    pub fn suited_to(&self, people: &[Person]) -> Protocol {
        let sizes = Protocol::suited_to(people, self.enrol.map(usize::from), self.probe.map(usize::from));
        Protocol { probes_each: self.probes_each.into(), trials: self.trials.into(), seed: self.seed, ..sizes }
    }
}

/// A value by the name that it has in a recipe.
fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}

fn parse_rate(text: &str) -> Result<f64> {
    let rate = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>()? / 100.0,
        None => text.parse()?,
    };
    ensure!((0.0..1.0).contains(&rate), "expected a share under 1, such as 0.001, or a percentage, such as 0.1%");
    Ok(rate)
}
