//! A measured angle beside what a stranger's would be.
//!
//! No fixed angle is a safe threshold: strangers come nearer with more images, with blur, and on
//! some patches. A recipe's [`Calibration`](crate::template::Calibration) predicts by how much.

use crate::template::{Probe, Settings, TERMS, Template};

/// Identical images meet at angle 0, and orthogonal ones at a right angle, where the logarithm has no value.
const EDGE: f64 = 1e-4;

/// Rows of the face whose standard scores lie further apart than this do not show the same thing.
const DISAGREEMENT: f64 = 3.5;

/// The most that the best of three rows adds to the standard score of the other two.
const BEST_ROW_GAIN: f64 = 1.2;

/// Some patches of one comparison, as the calibration sees them.
#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    /// `ln tan` of the mean minimal angle.
    pub observed: f64,
    pub terms: [f64; TERMS],
    pub patches: Vec<usize>,
}

/// How unlike a stranger's a comparison is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Score {
    /// The standard score among strangers: negative is nearer than they come.
    pub deviation: f64,
    /// The geometric mean rank of the template's patches.
    pub template_rank: f64,
}

impl Score {
    /// `None` without a calibration, or without a patch to go by.
    ///
    /// Two people in the same glasses or mask agree closely in some rows of the face, and not at all in
    /// the others. So a row that stands far ahead of the worst is not believed, and none decides alone.
    pub fn new(probe: &Probe, template: &Template, angles: &[(usize, f64)]) -> Option<Self> {
        let settings = probe.recipe.settings();
        let deviation = |angles: &[(usize, f64)]| Evidence::new(probe, template, angles)?.deviation(settings);
        let row = |row: usize| {
            let within = angles.iter().filter(|&&(patch, _)| settings.patches[patch].row(settings.frame) == row);
            let angles: Vec<_> = within.copied().collect();
            Some((deviation(&angles)?, angles))
        };
        let mut rows: Vec<_> = (0..3).filter_map(row).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let worst = rows.last()?.0;
        rows.retain(|(score, _)| worst - score <= DISAGREEMENT);
        let together =
            |rows: &[(f64, Vec<(usize, f64)>)]| rows.iter().flat_map(|(_, angles)| angles).copied().collect::<Vec<_>>();
        let evidence = Evidence::new(probe, template, &together(&rows))?;
        let least = if rows.len() == 3 { deviation(&together(&rows[1..]))? - BEST_ROW_GAIN } else { f64::MIN };
        Some(Self { deviation: evidence.deviation(settings)?.max(least), template_rank: evidence.terms[2].exp() })
    }
}

impl Evidence {
    /// Ranks and smoothness are those of the first layer. `None` without a patch to go by.
    pub fn new(probe: &Probe, template: &Template, angles: &[(usize, f64)]) -> Option<Self> {
        let mut sums = [0.0; 6];
        for &(patch, angle) in angles {
            let Some((x, y)) = probe.parts[patch].as_ref().zip(template.parts[patch].as_ref()) else { continue };
            let values = [1.0, angle, (x.rank() as f64).ln(), (y.rank() as f64).ln(), x.smoothness(), y.smoothness()];
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        let count = sums[0];
        let [_, angle, p, t, a, b] = sums.map(|sum| sum / count);
        (count > 0.0).then(|| Self {
            observed: angle.clamp(EDGE, std::f64::consts::FRAC_PI_2 - EDGE).tan().ln(),
            terms: [1.0, p, t, a + b, a * b, a * b * p, a * b * t, count.ln()],
            patches: angles.iter().map(|&(patch, _)| patch).collect(),
        })
    }

    /// The standard score of these patches together. `None` without a calibration.
    pub fn deviation(&self, settings: &Settings) -> Option<f64> {
        let calibration = settings.calibration.as_ref()?;
        let weigh = |weights: &[f64; TERMS]| weights.iter().zip(&self.terms).map(|(w, term)| w * term).sum::<f64>();
        let offsets = self.patches.iter().filter_map(|&patch| calibration.patches.get(&settings.patches[patch].name));
        let mean = weigh(&calibration.mean) + offsets.sum::<f64>() / self.patches.len() as f64;
        Some((self.observed - mean) / weigh(&calibration.spread).exp())
    }
}
