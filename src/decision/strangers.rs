//! The chance that a stranger comes as near as a candidate did.
//!
//! The calibration is the prior, which is all that a gallery of one has. The probe's scores against
//! the other subjects, its cohort, correct it for this probe and this site.

/// Look-alikes make the tail heavier than a normal one; Student's t with these degrees of freedom covers it.
const FREEDOM: usize = 20;
/// The calibration's spread counts as much as this many members of a cohort.
const PRIOR_MEMBERS: f64 = 10.0;
/// A cohort may narrow the spread to this share of the calibration's and no further, and may put the
/// mean at most this far beyond it. Something that is no face is far from everyone, and must gain nothing by that.
const LEAST_SPREAD: f64 = 0.75;
const FURTHEST_MEAN: f64 = 0.5;
/// A member nearer than this is likely the same person under another id.
const DOUBLE: f64 = -4.0;
/// In a large gallery the subject at this place is surely a stranger, and shows how heavy the tail is.
pub(crate) const TAIL_PLACE: usize = 8;

/// How strangers' standard scores are spread for one probe.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Strangers {
    mean: f64,
    scale: f64,
}

impl Strangers {
    /// From the scores of a fair sample of the gallery, without the candidate, whose template has this `rank`.
    pub fn new(mut cohort: Vec<f64>, doubt: f64, rank: f64) -> Self {
        cohort.sort_by(f64::total_cmp);
        // If many are that near, they are no doubles: the site makes everyone look alike.
        let doubles = cohort.partition_point(|&score| score < DOUBLE).min(cohort.len().div_ceil(4));
        let cohort = &cohort[doubles..];
        let (members, sum) = (cohort.len() as f64, cohort.iter().sum::<f64>());
        // A template of few images meets a stranger in its own light now and then, which nothing else foretells.
        let thinness = ((4.0 - rank) / 3.0).clamp(0.0, 1.0);
        let (doubt, least) = (doubt * (1.0 + 0.2 * thinness), LEAST_SPREAD + (1.0 - LEAST_SPREAD) * thinness);
        let certainty = members + doubt.powi(-2);
        let mean = sum / certainty;
        let squares = cohort.iter().map(|score| (score - mean).powi(2)).sum::<f64>() + (mean / doubt).powi(2);
        let spread = ((PRIOR_MEMBERS + squares) / (PRIOR_MEMBERS + members)).sqrt().max(least);
        Self { mean: mean.min(FURTHEST_MEAN), scale: spread * (1.0 + certainty.recip()).sqrt() }
    }

    /// Widens the spread until it explains `score`, the one at [`TAIL_PLACE`] among `population` subjects.
    pub fn explaining(mut self, score: f64, population: usize) -> Self {
        let share = TAIL_PLACE as f64 / population as f64;
        while share < 0.1 && self.chance(score) < share && self.scale < 1e3 {
            self.scale *= 1.02;
        }
        self
    }

    /// The share of strangers whose score is as low as this.
    pub fn chance(self, score: f64) -> f64 {
        student_below((score - self.mean) / self.scale)
    }
}

/// The distribution function for even degrees of freedom (Abramowitz and Stegun 26.7.4).
fn student_below(t: f64) -> f64 {
    let (sin, cos) = (t / (FREEDOM as f64).sqrt()).atan().sin_cos();
    let (mut term, mut sum) = (1.0, 1.0);
    for k in 1..FREEDOM / 2 {
        term *= cos * cos * (2 * k - 1) as f64 / (2 * k) as f64;
        sum += term;
    }
    (0.5 + 0.5 * sin * sum).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_agrees_with_the_tables() {
        for (t, share) in [(0.0, 0.5), (-1.725, 0.05), (-2.528, 0.01), (-3.552, 0.001), (3.552, 0.999)] {
            assert!((student_below(t) / share - 1.0).abs() < 2e-3, "{t}");
        }
    }

    #[test]
    fn a_site_where_everyone_looks_alike_matches_no_one() {
        let cohort: Vec<f64> = (0..12).map(|i| -8.0 + f64::from(i) / 6.0).collect();
        assert!(Strangers::new(vec![], 0.7, 4.0).chance(-9.0) < 1e-5);
        assert!(Strangers::new(cohort, 0.7, 4.0).chance(-9.0) > 0.05);
    }

    #[test]
    fn one_person_under_two_ids_is_still_matched() {
        assert!(Strangers::new(vec![-11.0, 0.3, -0.5], 0.7, 4.0).chance(-12.0) < 1e-6);
    }

    #[test]
    fn a_heavy_tail_in_a_large_gallery_raises_the_bar() {
        let strangers = Strangers::new(vec![0.0; 16], 0.7, 4.0);
        assert!(strangers.explaining(-2.5, 100_000).chance(-7.0) < 1e-7);
        assert!(strangers.explaining(-6.0, 100_000).chance(-7.0) > 1e-6);
    }
}
