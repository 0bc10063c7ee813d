//! The experiments of Chang, Peterson and Kirby (2012), and of the slides "Illumination Face Spaces
//! are Idiosyncratic", on any people.

mod distances;
mod experiments;
mod setup;

use serde::Serialize;

use super::people::usual_count;
use super::{Figure, Population, Progress, Protocol, Scores, TooFewPeople};

/// The lights of CMU PIE, which bound the paper's set sizes.
const LIGHTS: usize = 21;
/// The paper's usual set size: about the dimension of an illumination space.
const SET_SIZE: usize = 10;

/// The whole suite, sized for some people.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Suite {
    /// People with fewer images than this take no part.
    pub images: usize,
    /// How many times each measurement's images are dealt.
    pub trials: usize,
    /// The same seed and people give the same sets.
    pub seed: u64,
}

/// One figure or table of the paper.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Experiment {
    /// A stable name for programs.
    pub name: String,
    /// A heading for people.
    pub title: String,
    /// What was done, in a sentence or two.
    pub method: String,
    /// What changes from step to step.
    pub varied: &'static str,
    /// By series, then step.
    pub measurements: Vec<Measurement>,
}

/// One point of a figure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Measurement {
    /// The line that it belongs to.
    pub series: String,
    /// Its place along that line.
    pub step: Step,
    /// The paper's error measure.
    pub far_at_zero_frr: Figure,
    /// Probes whose own subject is nearest.
    pub rank1: Figure,
    /// Positive where the people are Grassmann separable.
    pub separation_gap: Figure,
    /// The median time of one comparison of two encoded sets, where the paper gives a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub microseconds: Option<f64>,
}

/// A place on a figure's horizontal axis.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Step {
    /// On a scale.
    Number(usize),
    /// One of a list.
    Name(String),
}

impl Suite {
    /// The paper's set sizes or, where most people have fewer than its 21 images, what they can supply.
    pub fn suited_to(population: &Population, trials: usize, seed: u64) -> Self {
        Self { images: usual_count(&population.people).min(LIGHTS), trials, seed }
    }

    /// Runs the paper's experiments on the first population, and the slides' on each and on all of them pooled.
    /// The frames must be registered for [`Preset::Paper`](crate::template::Preset::Paper).
    pub fn run(&self, populations: &[Population], progress: Progress<'_>) -> Result<Vec<Experiment>, TooFewPeople> {
        let everyone = populations.iter().take(1).flat_map(|population| &population.people);
        let people: Vec<_> = everyone.filter(|person| person.images.len() >= self.images).cloned().collect();
        let pooled = (populations.len() > 1).then(|| Population::pooled(populations));
        // First, so that a population that is too small is found out at once.
        let slides = populations.iter().chain(&pooled).map(|population| distances::run(self, population, progress));
        let slides: Vec<_> = slides.collect::<Result<_, _>>()?;
        let plans = experiments::plans(self, &people).into_iter();
        plans.map(|plan| plan.run(&people, progress)).chain(slides.into_iter().map(Ok)).collect()
    }

    /// One probe set for each person in each trial, as in the paper.
    fn protocol(&self, enrol: usize, probe: usize) -> Protocol {
        Protocol { enrol, probe, probes_each: 1, trials: self.trials, seed: self.seed }
    }

    fn balanced(&self) -> Protocol {
        let size = SET_SIZE.min(self.images / 2);
        self.protocol(size, size)
    }
}

impl Measurement {
    fn new(series: &str, step: Step, trials: &[Scores]) -> Self {
        let pairs = || trials.iter().map(Scores::verification);
        Self {
            series: series.into(),
            step,
            far_at_zero_frr: Figure::mean(pairs().map(|pairs| pairs.far_at_zero_frr())),
            rank1: Figure::mean(trials.iter().map(|scores| scores.within_rank(1))),
            separation_gap: Figure::mean(pairs().map(|pairs| pairs.separation_gap())),
            microseconds: None,
        }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}
