//! A measured angle beside what a stranger's would be.
//!
//! No fixed angle is a safe threshold: strangers come nearer with more images, with blur, and on
//! some patches. A recipe's [`Calibration`](crate::template::Calibration) predicts by how much.

use crate::template::{Probe, Settings, TERMS, Template};

/// Identical images meet at angle 0, and orthogonal ones at a right angle, where the logarithm has no value.
const EDGE: f64 = 1e-4;

/// A kind of cover that may have gone unnoticed, known by the part of the face that it leaves bare.
struct Cover {
    bare_row: usize,
    bare_nose: bool,
    /// The share that as many other patches may add to the bare part's score, when they agree no better than it does.
    trust: f64,
}

const COVERS: [Cover; 3] = [
    // Glasses.
    Cover { bare_row: 2, bare_nose: true, trust: 0.9 },
    // A mask or a scarf.
    Cover { bare_row: 0, bare_nose: false, trust: 0.7 },
    // Anything over both the eyes and the nose.
    Cover { bare_row: 2, bare_nose: false, trust: 1.05 },
];

/// The trust that is lost for each standard deviation by which the other patches lead the bare part.
const TRUST_LOST: f64 = 0.2;

/// Many strangers reach this score. A share is taken of no less, which leaves their spread as it was calibrated.
const ORDINARY: f64 = 2.0;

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
    /// Two people in the same glasses or mask agree closely where it is, and not at all elsewhere. So a row that
    /// stands far ahead is not believed, and the score is never much better than that of a part a cover leaves bare.
    pub fn new(probe: &Probe, template: &Template, angles: &[(usize, f64)]) -> Option<Self> {
        let parts = Parts { probe, template, angles };
        let rows = parts.agreeing_rows();
        let believed = parts.evidence(|[_, row]| rows.contains(&row))?;
        let best_row_limit = match rows[..] {
            [best, _, _] => Some(parts.judge(|[_, row]| row != best)?.0 - BEST_ROW_GAIN),
            _ => None,
        };
        let limits = COVERS.iter().filter_map(|cover| parts.limit_under(cover)).chain(best_row_limit);
        let deviation = limits.fold(believed.deviation(probe.recipe.settings())?, f64::max);
        Some(Self { deviation, template_rank: believed.terms[2].exp() })
    }
}

/// One comparison, to be judged a part of the face at a time.
struct Parts<'a> {
    probe: &'a Probe,
    template: &'a Template,
    angles: &'a [(usize, f64)],
}

impl Parts<'_> {
    /// The patches in the chosen `[column, row]` zones; `None` without any.
    fn evidence(&self, chosen: impl Fn([usize; 2]) -> bool) -> Option<Evidence> {
        let settings = self.probe.recipe.settings();
        let within = self.angles.iter().filter(|&&(patch, _)| chosen(settings.patches[patch].thirds(settings.frame)));
        Evidence::new(self.probe, self.template, &within.copied().collect::<Vec<_>>())
    }

    /// Their standard score and their number.
    fn judge(&self, chosen: impl Fn([usize; 2]) -> bool) -> Option<(f64, usize)> {
        let evidence = self.evidence(chosen)?;
        Some((evidence.deviation(self.probe.recipe.settings())?, evidence.patches.len()))
    }

    /// The rows that do not stand far ahead of the worst, best first.
    fn agreeing_rows(&self) -> Vec<usize> {
        let mut rows: Vec<_> = (0..3).filter_map(|row| Some((self.judge(|at| at[1] == row)?, row))).collect();
        rows.sort_by(|((a, _), _), ((b, _), _)| a.total_cmp(b));
        let Some(&((worst, worst_patches), _)) = rows.last() else { return Vec::new() };
        // One patch, such as the nose under dark glasses, falls well behind a whole row even for its owner.
        let allowed = |patches| if worst_patches == 1 && patches > 1 { 2.0 * DISAGREEMENT } else { DISAGREEMENT };
        rows.into_iter()
            .filter(|&((score, patches), _)| worst - score <= allowed(patches))
            .map(|(_, row)| row)
            .collect()
    }

    /// The lowest score that can be believed if both wear `cover`; `None` without patches both under it and bare.
    fn limit_under(&self, cover: &Cover) -> Option<f64> {
        let is_bare = |[column, row]: [usize; 2]| row == cover.bare_row || cover.bare_nose && [column, row] == [1, 1];
        let ((bare, bare_patches), (hidden, hidden_patches)) = (self.judge(is_bare)?, self.judge(|at| !is_bare(at))?);
        // The nose alone says too little to overrule the rest.
        if cover.bare_nose {
            self.judge(|[_, row]| row == cover.bare_row)?;
        }
        let trust = cover.trust * hidden_patches as f64 / bare_patches as f64 - TRUST_LOST * (bare - hidden);
        Some(bare - trust.max(0.0) * ORDINARY.max(-bare))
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
