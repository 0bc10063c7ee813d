//! The patches of one comparison beside what a stranger's would be.
//!
//! No fixed angle is a safe threshold: strangers come nearer with more images, with blur, under the same light and on
//! some patches. A recipe's [`Calibration`] predicts by how much.

use std::f64::consts::FRAC_PI_2;

use crate::features::Shading;
use crate::template::{Calibration, Probe, TERMS, Template};

/// The calibration's terms, and then the two of its light.
pub(crate) const ALL_TERMS: usize = TERMS + 2;

/// Identical images meet at angle 0, and orthogonal ones at a right angle, where the logarithm has no value.
const EDGE: f64 = 1e-4;
/// The angle between two shadings, in radians, at which the likeness of their light has fallen to 1/e.
const LIGHT_SCALE: f32 = 0.4;

/// One patch of a comparison.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PatchEvidence {
    pub patch: usize,
    /// Which of three rows of three zones holds its middle.
    pub zone: usize,
    pub angle: f64,
    /// The logarithms of the probe's rank and of the template's, in the first layer.
    pub ranks: [f64; 2],
    pub smoothness: [f64; 2],
    /// What the calibration adds to the mean for this patch.
    offset: f64,
}

/// Some patches of one comparison.
#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    pub patches: Vec<PatchEvidence>,
    /// How like the template's light the likest of the probe's is, from 0 to 1.
    pub light: f64,
}

impl Evidence {
    /// `shadings` are those of the probe's images that `angles` come from.
    pub fn new(probe: &Probe, shadings: &[Shading], template: &Template, angles: &[(usize, f64)]) -> Self {
        let settings = probe.recipe.settings();
        let patch = |&(patch, angle): &(usize, f64)| {
            let both = [probe.parts[patch].as_ref()?, template.parts[patch].as_ref()?];
            let region = &settings.patches[patch];
            let [column, row] = region.thirds(settings.frame);
            let offset = settings.calibration.as_ref().and_then(|calibration| calibration.patches.get(&region.name));
            Some(PatchEvidence {
                patch,
                zone: 3 * row + column,
                angle,
                ranks: both.map(|bases| (bases.rank() as f64).ln()),
                smoothness: both.map(|bases| bases.smoothness()),
                offset: offset.copied().unwrap_or_default(),
            })
        };
        let mut evidence = Self { patches: angles.iter().filter_map(patch).collect(), light: 1.0 };
        // A template whose light is not known is taken to have the probe's, which is when strangers come nearest.
        if let Some(stored) = template.shading {
            let (zones, stored) = (evidence.zones(), stored.within(&evidence.zones()));
            let apart = shadings.iter().map(|one| one.within(&zones).angle_to(&stored)).fold(f32::INFINITY, f32::min);
            evidence.light = (-apart / LIGHT_SCALE).exp().into();
        }
        evidence
    }

    /// Which zones have a patch.
    pub fn zones(&self) -> [bool; 9] {
        std::array::from_fn(|zone| self.patches.iter().any(|patch| patch.zone == zone))
    }

    /// The same comparison on fewer patches.
    pub fn only(&self, is_kept: impl Fn(&PatchEvidence) -> bool) -> Self {
        Self { patches: self.patches.iter().copied().filter(is_kept).collect(), ..*self }
    }

    /// The mean of something over the patches; `None` without any.
    pub fn mean(&self, of: impl Fn(&PatchEvidence) -> f64) -> Option<f64> {
        (!self.patches.is_empty()).then(|| self.patches.iter().map(of).sum::<f64>() / self.patches.len() as f64)
    }

    /// `ln tan` of the mean angle, which is what the calibration predicts, and the terms that it predicts it from.
    pub fn observation(&self) -> Option<(f64, [f64; ALL_TERMS])> {
        observe(&self.patches, self.light)
    }

    /// How many standard deviations nearer than a stranger's these patches are together. `None` without any.
    pub fn standard_score(&self, calibration: &Calibration) -> Option<f64> {
        let (observed, terms) = self.observation()?;
        let mean = weigh(&calibration.mean, &calibration.light.mean, &terms) + self.mean(|patch| patch.offset)?;
        Some((mean - observed) / weigh(&calibration.spread, &calibration.light.spread, &terms).exp())
    }

    /// The share of a stranger's angle that a patch has closed: 0 for a stranger, and 1 for the very same pixels.
    pub fn agreement(&self, patch: &PatchEvidence, calibration: &Calibration) -> f64 {
        let (_, terms) = observe(&[*patch], self.light).expect("there is a patch");
        1.0 - patch.angle / (weigh(&calibration.mean, &calibration.light.mean, &terms) + patch.offset).exp().atan()
    }
}

fn observe(patches: &[PatchEvidence], light: f64) -> Option<(f64, [f64; ALL_TERMS])> {
    let count = Some(patches.len() as f64).filter(|&count| count > 0.0)?;
    let mut means = [0.0; 5];
    for &PatchEvidence { angle, ranks: [p, t], smoothness: [a, b], .. } in patches {
        means.iter_mut().zip([angle, p, t, a, b]).for_each(|(mean, value)| *mean += value / count);
    }
    let [angle, p, t, a, b] = means;
    let fewness = (1.0 - t / 4_f64.ln()).max(0.0);
    let terms = [1.0, p, t, a + b, a * b, a * b * p, a * b * t, count.ln(), light, light * fewness];
    Some((angle.clamp(EDGE, FRAC_PI_2 - EDGE).tan().ln(), terms))
}

fn weigh(weights: &[f64; TERMS], of_light: &[f64; 2], terms: &[f64; ALL_TERMS]) -> f64 {
    weights.iter().chain(of_light).zip(terms).map(|(weight, term)| weight * term).sum()
}
