//! The one exact path from a probe and a template to their distance.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use super::shift::best_shifts;
use crate::grassmann::{Metric, angles_from_cosines};
use crate::template::{Probe, Template};

/// A request's own choice of distance. What it leaves out comes from the recipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Distance {
    /// How a patch's angles become its distance.
    pub metric: Option<Metric>,
    /// How many of the smallest angles the metric sees.
    pub angles: Option<usize>,
}

/// How close a probe is to one subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// The mean over the patches used of their distances.
    pub distance: f64,
    /// The minimal principal angle of each patch used, in radians.
    pub patches: BTreeMap<String, f64>,
    /// From 0 to 1: how unlikely a stranger is to come this close.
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

/// Compares a probe with one template of the same recipe.
pub fn compare(probe: &Probe, template: &Template, distance: Distance) -> Verdict {
    let settings = probe.recipe.settings();
    let metric = distance.metric.unwrap_or(settings.metric);
    let kept = distance.angles.or(settings.angles).unwrap_or(usize::MAX).max(1);
    let count = settings.patches.len();
    let mut found = vec![Vec::new(); count];
    for ((shifted, stored), layer) in probe.parts.chunks(count).zip(template.parts.chunks(count)).zip(&settings.layers)
    {
        let (patches, overlaps): (Vec<_>, Vec<_>) =
            (0..count).filter_map(|i| Some((i, shifted[i].as_ref()?.overlaps(stored[i].as_ref()?)))).unzip();
        for ((patch, overlaps), shift) in
            patches.into_iter().zip(&overlaps).zip(best_shifts(&overlaps, layer.shift.price))
        {
            found[patch]
                .push((layer.weight, angles_from_cosines(overlaps.matrix(shift).as_ref()).unwrap_or(vec![FRAC_PI_2])));
        }
    }
    let mean = |values: Vec<f64>| (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
    let per_patch = |metric: Metric| {
        let distance =
            move |(weight, angles): &(f64, Vec<f64>)| weight * metric.distance(&angles[..kept.min(angles.len())]);
        found.iter().map(move |layers| {
            (!layers.is_empty())
                .then(|| layers.iter().map(distance).sum::<f64>() / layers.iter().map(|l| l.0).sum::<f64>())
        })
    };
    let named = settings.patches.iter().zip(per_patch(Metric::MinimalAngle));
    let patches: BTreeMap<_, _> = named.filter_map(|(patch, angle)| Some((patch.name.clone(), angle?))).collect();
    let angle = mean(patches.values().copied().collect()).unwrap_or(FRAC_PI_2);
    let distance = mean(per_patch(metric).flatten().collect()).unwrap_or(FRAC_PI_2);
    Verdict { matched: angle < 0.7, comparison: Comparison { distance, patches, confidence: angle.cos() } }
}
