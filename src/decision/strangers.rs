//! How strangers score against one probe, in one feature.
//!
//! The calibration is the prior, which is all that a gallery of one has. The probe's scores against the other
//! subjects, its cohort, correct it for this probe and this site (T-norm: Auckenthaler, Carey and Lloyd-Thomas 2000).

use std::f64::consts::SQRT_2;

/// In a large gallery the subject at this place is surely a stranger, and shows how heavy the tail is.
pub(crate) const TAIL_PLACE: usize = 8;
/// The logarithm of the odds that a member of the cohort is the probe's own person under another id, and has any one
/// score: 1 in 20, spread over some 10 standard deviations.
const DUPLICATE: f64 = -5.3;

/// What is believed of strangers' standard scores before a cohort is seen. Their mean is 0 and their spread 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Prior {
    /// How far the mean may be off.
    doubt: f64,
    /// How many members of a cohort the spread of 1 counts as.
    members: f64,
    /// The degrees of freedom of Student's t, whose tail is heavier than a normal one, as look-alikes make it.
    freedom: f64,
    /// A cohort may narrow the spread, and lower the mean, this far and no further. Something that is no face is far
    /// from everyone, and must gain nothing by that.
    least_spread: f64,
    least_mean: f64,
}

/// The distribution of strangers' standard scores for one probe.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Strangers {
    mean: f64,
    scale: f64,
    freedom: f64,
}

/// The posterior of a normal distribution under its conjugate prior (Murphy 2007).
struct Posterior {
    mean: f64,
    variance: f64,
    /// How many members the mean rests on, counting the prior.
    certainty: f64,
    /// The logarithm of the chance of the scores that it was fitted to.
    evidence: f64,
}

impl Prior {
    pub fn of_patches(doubt: f64) -> Self {
        Self { doubt, members: 8.0, freedom: 24.0, least_spread: 0.75, least_mean: -1.0 }
    }

    pub fn of_embedding(doubt: f64) -> Self {
        Self { doubt, members: 60.0, freedom: 200.0, least_spread: 0.95, least_mean: -0.2 }
    }

    fn given(&self, count: f64, sum: f64, squares: f64) -> Posterior {
        let certainty = count + self.doubt.powi(-2);
        let mean = sum / certainty;
        let (members, scatter) = (self.members + count, self.members + squares - sum * mean);
        let evidence = libm::lgamma(members / 2.0)
            - (members * scatter.ln() + certainty.ln() + count * std::f64::consts::PI.ln()) / 2.0;
        Posterior { mean, variance: scatter / members, certainty, evidence }
    }
}

impl Strangers {
    /// From the scores of a fair sample of the gallery, without the candidate.
    pub fn new(mut cohort: Vec<f64>, prior: Prior) -> Self {
        cohort.sort_by(f64::total_cmp);
        // The highest scores may be one person under several ids. Each count of them is tried, and the likeliest wins.
        let (mut sum, mut squares) = (0.0, 0.0);
        let mut best = prior.given(0.0, 0.0, 0.0);
        for (count, score) in (1..).zip(cohort) {
            (sum, squares) = (sum + score, squares + score * score);
            best.evidence += DUPLICATE;
            let posterior = prior.given(f64::from(count), sum, squares);
            // A low score is never a duplicate's.
            if posterior.evidence > best.evidence || score < 3.0 {
                best = posterior;
            }
        }
        let scale = best.variance.sqrt().max(prior.least_spread) * (1.0 + best.certainty.recip()).sqrt();
        Self { mean: best.mean.max(prior.least_mean), scale, freedom: prior.freedom }
    }

    /// Widens the spread until it explains `score`, the one at [`TAIL_PLACE`] among `population` subjects.
    pub fn explaining(mut self, score: f64, population: usize) -> Self {
        // Chance alone often puts that score where half as many subjects are expected.
        let share = 0.5 * TAIL_PLACE as f64 / population as f64;
        while share < 0.05 && normal_tail(self.normal_score(score)) < share && self.scale < 1e3 {
            self.scale *= 1.02;
        }
        self
    }

    /// The normal score that as many strangers pass as pass this one (Wallace 1959).
    pub fn normal_score(self, score: f64) -> f64 {
        let t = (score - self.mean) / self.scale;
        ((self.freedom - 0.5) * (t * t / self.freedom).ln_1p()).sqrt().copysign(t)
    }
}

/// The share of a standard normal distribution that lies above `score`.
pub(super) fn normal_tail(score: f64) -> f64 {
    0.5 * libm::erfc(score / SQRT_2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chance(cohort: Vec<f64>, score: f64) -> f64 {
        normal_tail(Strangers::new(cohort, Prior::of_patches(0.7)).normal_score(score))
    }

    #[test]
    fn the_tail_agrees_with_the_tables() {
        let student = Strangers { mean: 0.0, scale: 1.0, freedom: 20.0 };
        for (t, share) in [(0.0, 0.5), (1.725, 0.05), (2.528, 0.01), (3.552, 0.001), (-3.552, 0.999)] {
            assert!((normal_tail(student.normal_score(t)) / share - 1.0).abs() < 0.01, "{t}");
        }
    }

    #[test]
    fn a_site_where_everyone_looks_alike_matches_no_one() {
        assert!(chance(vec![], 9.0) < 1e-5);
        assert!(chance((0..12).map(|i| 8.0 - f64::from(i) / 6.0).collect(), 9.0) > 0.05);
    }

    #[test]
    fn one_person_under_three_ids_is_still_matched() {
        assert!(chance(vec![11.0, 10.0], 12.0) < 1e-6);
        assert!(chance(vec![11.0, 10.0, -0.3, 0.5], 12.0) < 1e-6);
    }

    #[test]
    fn a_heavy_tail_in_a_large_gallery_raises_the_bar() {
        let strangers = Strangers::new(vec![0.0; 16], Prior::of_patches(0.7));
        let chance = |ninth| normal_tail(strangers.explaining(ninth, 100_000).normal_score(7.0));
        assert!(chance(2.5) < 1e-7 && chance(6.0) > 1e-6);
    }
}
