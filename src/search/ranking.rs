//! From scored subjects to ranked candidates and the match.

use super::answer::{Query, Ranking, Verdict};
use super::cohort::Cohort;
use super::scored::Scored;
use crate::decision::{Scores, Strangers, TAIL_PLACE};
use crate::grassmann::Metric;
use crate::template::{Distance, Probe, Settings, Template};

/// The score of each feature, in the order that [`Cohort::judge`] takes them.
const FEATURES: [fn(&Scores) -> Option<f64>; 2] = [Scores::of_patches, |scores| scores.embedding];

/// Compares a probe with one template of the same recipe, with no gallery to consult.
pub fn compare(probe: &Probe, template: &Template, distance: Distance) -> Verdict {
    verdict(probe.recipe.settings(), &Scored::new((), probe, template, distance), &Cohort::NONE, &[])
}

/// Judges a claimed subject beside other subjects of its gallery.
pub(super) fn verdict<K: Ord + Clone + Send + Sync>(
    settings: &Settings,
    claimed: &Scored<K>,
    cohort: &Cohort<K>,
    measured: &[Scored<K>],
) -> Verdict {
    let chances = cohort.judge(settings, measured, [Some(claimed); 2]).chances(&claimed.scores);
    let comparison = claimed.comparison(settings, chances, 1);
    let passes = comparison.confidence >= 1.0 - settings.false_match_rate.verify;
    Verdict { matched: passes && !claimed.is_mixed(), is_mixed: passes && claimed.is_mixed(), comparison }
}

/// Ranks the measured subjects of a gallery of `population`. They must include the best of each feature.
pub(super) fn rank<K: Ord + Clone + Send + Sync>(
    settings: &Settings,
    query: &Query,
    cohort: &Cohort<K>,
    measured: &[Scored<K>],
    population: usize,
) -> Ranking<K> {
    let best_first = FEATURES.map(|feature| {
        let mut scores: Vec<_> = measured.iter().filter_map(|one| Some((feature(&one.scores)?, one))).collect();
        scores.sort_by(|(a, x), (b, y)| b.total_cmp(a).then_with(|| x.key.cmp(&y.key)));
        scores
    });
    let mut judge = cohort.judge(settings, measured, best_first.each_ref().map(|scores| Some(scores.first()?.1)));
    for (strangers, scores) in [&mut judge.patches, &mut judge.embedding].into_iter().zip(&best_first) {
        if let Some(&(score, _)) = scores.get(TAIL_PLACE) {
            *strangers = strangers.map(|strangers: Strangers| strangers.explaining(score, population));
        }
    }

    let mut ranked: Vec<_> = measured.iter().map(|one| (judge.chances(&one.scores), one)).collect();
    let nearer = |x: &Scored<K>, y: &Scored<K>| {
        x.measurement.distance.total_cmp(&y.measurement.distance).then_with(|| x.key.cmp(&y.key))
    };
    // The nearest is not always the surest: a subject with more images is nearer to everyone.
    ranked.sort_by(|(a, x), (b, y)| a.fused.total_cmp(&b.fused).then_with(|| nearer(x, y)));
    let matched = ranked.first().copied().filter(|&(chances, one)| {
        one.comparison(settings, chances, population).confidence >= 1.0 - settings.false_match_rate.identify
    });
    let is_mixed = matched.is_some_and(|(_, one)| one.is_mixed());
    let matched = matched.filter(|_| !is_mixed);
    // Whoever chooses another metric wants to see how it ranks.
    if query.distance.metric.unwrap_or(settings.metric) != Metric::MinimalAngle {
        ranked.sort_by(|(_, x), (_, y)| nearer(x, y));
    }
    ranked.truncate(query.top);
    if let Some(matched) = matched.filter(|(_, matched)| ranked.iter().all(|(_, one)| one.key != matched.key))
        && let Some(last) = ranked.last_mut()
    {
        *last = matched;
    }
    let candidate = |(chances, one): (_, &Scored<K>)| (one.key.clone(), one.comparison(settings, chances, population));
    Ranking {
        matched: matched.map(|(_, one)| one.key.clone()),
        is_mixed,
        candidates: ranked.into_iter().map(candidate).collect(),
    }
}

/// Drops what [`rank`] cannot need: all but the cohort, and the first `count` by distance, by each feature's score
/// and by their sum.
pub(super) fn prune<K: PartialEq>(measured: &mut Vec<Scored<K>>, cohort: &Cohort<K>, count: usize) {
    let merits = |one: &Scored<K>| {
        let [patches, embedding] = FEATURES.map(|feature| feature(&one.scores).unwrap_or(f64::NEG_INFINITY));
        [-one.measurement.distance, patches, embedding, patches + embedding]
    };
    let bars = [0, 1, 2, 3].map(|kind| {
        let mut all: Vec<f64> = measured.iter().map(|one| merits(one)[kind]).collect();
        all.select_nth_unstable_by(count, |a, b| b.total_cmp(a)).1.max(f64::MIN)
    });
    measured
        .retain(|one| cohort.keys.contains(&one.key) || merits(one).iter().zip(bars).any(|(merit, bar)| *merit >= bar));
}
