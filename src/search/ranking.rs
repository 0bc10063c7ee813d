//! From measurements to ranked candidates, their confidence and the match.

use std::collections::BTreeMap;

use crate::decision::{Score, Strangers, TAIL_PLACE};
use crate::template::{Distance, Measurement, Probe, Settings, Template, measure};

/// What a search asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Query {
    /// How many candidates to return.
    pub top: usize,
    /// Whether every subject must be compared exactly.
    pub exact: bool,
    /// The distance to rank by.
    pub distance: Distance,
}

/// How near a probe is to one subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// The mean over the patches used of their distances.
    pub distance: f64,
    /// The minimal principal angle of each patch used, in radians.
    pub patches: BTreeMap<String, f64>,
    /// One less the chance that a stranger's attempt finds anyone this near. It is 0 under a recipe
    /// with no calibration, which matches no one.
    pub confidence: f64,
}

/// The answer to a one-to-one comparison.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Whether the two are taken for one person.
    pub matched: bool,
    /// The evidence.
    pub comparison: Comparison,
}

/// The answer to a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking<K> {
    /// The subject that the probe is taken for, if any. It is always among the candidates.
    pub matched: Option<K>,
    /// The nearest subjects, nearest first.
    pub candidates: Vec<(K, Comparison)>,
}

/// A measurement with its score.
pub(super) struct Scored {
    angles: Measurement,
    /// `None` if the two have no patch in common, or the recipe has no calibration.
    score: Option<Score>,
}

impl Scored {
    pub fn new(probe: &Probe, template: &Template, distance: Distance) -> Self {
        let angles = measure(probe, template, distance);
        Self { score: Score::new(probe, template, &angles.patches), angles }
    }
}

/// A subject's measurement, and whether it belongs to the cohort: a fair sample of the gallery.
pub(super) struct Measured<K> {
    pub key: K,
    pub measurement: Scored,
    pub in_cohort: bool,
}

/// Compares a probe with one template of the same recipe, with no gallery to consult.
pub fn compare(probe: &Probe, template: &Template, distance: Distance) -> Verdict {
    verdict::<()>(probe.recipe.settings(), &Scored::new(probe, template, distance), &[])
}

/// Judges a claimed subject beside other subjects of its gallery.
pub(super) fn verdict<K>(settings: &Settings, claimed: &Scored, others: &[Measured<K>]) -> Verdict {
    let cohort = others.iter().filter(|other| other.in_cohort).filter_map(|other| score(&other.measurement));
    let comparison = judge(settings, claimed, strangers(settings, claimed, cohort.collect()), 1);
    Verdict { matched: comparison.confidence >= 1.0 - settings.false_match_rate.verify, comparison }
}

/// Ranks the measured subjects of a gallery of `population`. They must include its nearest.
pub(super) fn rank<K: Ord + Clone>(
    settings: &Settings,
    mut measured: Vec<Measured<K>>,
    population: usize,
    top: usize,
) -> Ranking<K> {
    measured.sort_by(|a, b| {
        a.measurement.angles.distance.total_cmp(&b.measurement.angles.distance).then_with(|| a.key.cmp(&b.key))
    });
    // The nearest is not always the surest: a subject with more images is nearer to everyone.
    let mut scores: Vec<(f64, usize)> =
        measured.iter().enumerate().filter_map(|(i, one)| Some((score(&one.measurement)?, i))).collect();
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let cohort = scores.iter().skip(1).filter(|&&(_, i)| measured[i].in_cohort).map(|&(score, _)| score);
    let surest = scores.first().map(|&(_, i)| i);
    let mut strangers = surest.and_then(|i| strangers(settings, &measured[i].measurement, cohort.collect()));
    if let Some(&(score, _)) = scores.get(TAIL_PLACE) {
        strangers = strangers.map(|strangers| strangers.explaining(score, population));
    }

    let candidate =
        |i: usize| (measured[i].key.clone(), judge(settings, &measured[i].measurement, strangers, population));
    let matched = surest.filter(|&i| candidate(i).1.confidence >= 1.0 - settings.false_match_rate.identify);
    let mut shown: Vec<usize> = (0..top.min(measured.len())).collect();
    if let Some((last, matched)) = shown.last_mut().zip(matched) {
        *last = matched.max(*last);
    }
    Ranking {
        matched: matched.map(|i| measured[i].key.clone()),
        candidates: shown.into_iter().map(candidate).collect(),
    }
}

/// Drops what [`rank`] cannot need: all but the cohort and the first `count` by distance and by score.
pub(super) fn nearest<K>(mut measured: Vec<Measured<K>>, count: usize) -> Vec<Measured<K>> {
    let score = |one: &Measured<K>| score(&one.measurement).unwrap_or(f64::MAX);
    let cut = |of: &dyn Fn(&Measured<K>) -> f64| {
        *measured.iter().map(of).collect::<Vec<_>>().select_nth_unstable_by(count, f64::total_cmp).1
    };
    let (furthest, highest) = (cut(&|one| one.measurement.angles.distance), cut(&score));
    measured.retain(|one| one.in_cohort || one.measurement.angles.distance <= furthest || score(one) < highest);
    measured
}

fn score(measurement: &Scored) -> Option<f64> {
    Some(measurement.score?.deviation)
}

fn strangers(settings: &Settings, candidate: &Scored, cohort: Vec<f64>) -> Option<Strangers> {
    Some(Strangers::new(cohort, settings.calibration.as_ref()?.doubt, candidate.score?.template_rank))
}

fn judge(settings: &Settings, measurement: &Scored, strangers: Option<Strangers>, attempts: usize) -> Comparison {
    let chance = strangers.zip(score(measurement)).map_or(1.0, |(strangers, score)| strangers.chance(score));
    let named = measurement.angles.patches.iter().map(|&(patch, angle)| (settings.patches[patch].name.clone(), angle));
    Comparison {
        distance: measurement.angles.distance,
        patches: named.collect(),
        confidence: ((-chance).ln_1p() * attempts as f64).exp(),
    }
}
