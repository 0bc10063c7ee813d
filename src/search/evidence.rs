//! A measured angle beside what a stranger's would be.
//!
//! No fixed angle is a safe threshold: strangers come nearer with more images, with blur, and on
//! some patches. A recipe's [`Calibration`](crate::template::Calibration) predicts by how much.

use crate::template::{Probe, Settings, TERMS, Template};

/// Identical images meet at angle 0, and orthogonal ones at a right angle, where the logarithm has no value.
const EDGE: f64 = 1e-4;

/// One comparison as the calibration sees it.
#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    /// `ln tan` of the mean minimal angle.
    pub observed: f64,
    pub terms: [f64; TERMS],
    pub patches: Vec<usize>,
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

    /// The geometric mean rank of the template's patches.
    pub fn template_rank(&self) -> f64 {
        self.terms[2].exp()
    }

    /// The standard score among strangers: negative is nearer than they come. `None` without a calibration.
    pub fn deviation(&self, settings: &Settings) -> Option<f64> {
        let calibration = settings.calibration.as_ref()?;
        let weigh = |weights: &[f64; TERMS]| weights.iter().zip(&self.terms).map(|(w, term)| w * term).sum::<f64>();
        let offsets = self.patches.iter().filter_map(|&patch| calibration.patches.get(&settings.patches[patch].name));
        let mean = weigh(&calibration.mean) + offsets.sum::<f64>() / self.patches.len() as f64;
        Some((self.observed - mean) / weigh(&calibration.spread).exp())
    }
}
