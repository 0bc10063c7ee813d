//! Misses against false matches, over every threshold.

use serde::Serialize;

use super::statistics::share;

/// The distances that should pass and those that should not. A distance passes when it is under the threshold.
#[derive(Debug, Clone, PartialEq)]
pub struct Tradeoff {
    genuine: Vec<f64>,
    impostor: Vec<f64>,
}

/// Both error rates at one threshold.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct OperatingPoint {
    /// Distances under this pass.
    pub threshold: f64,
    /// The share of impostor distances that pass.
    pub false_matches: f64,
    /// The share of genuine distances that do not.
    pub misses: f64,
}

impl Tradeoff {
    /// A distance that is not finite marks a comparison that could not be made. A genuine one is
    /// a miss at every threshold. An impostor's is left out, lest refusals flatter the false-match rate.
    pub fn new(mut genuine: Vec<f64>, mut impostor: Vec<f64>) -> Self {
        genuine.iter_mut().filter(|distance| !distance.is_finite()).for_each(|distance| *distance = f64::INFINITY);
        impostor.retain(|distance| distance.is_finite());
        genuine.sort_unstable_by(f64::total_cmp);
        impostor.sort_unstable_by(f64::total_cmp);
        Self { genuine, impostor }
    }

    /// The match distances, ascending.
    pub fn genuine(&self) -> &[f64] {
        &self.genuine
    }

    /// The non-match distances, ascending.
    pub fn impostor(&self) -> &[f64] {
        &self.impostor
    }

    /// The rates at one threshold.
    pub fn at(&self, threshold: f64) -> OperatingPoint {
        let passing = |distances: &[f64]| distances.partition_point(|&distance| distance < threshold);
        OperatingPoint {
            threshold,
            false_matches: share(passing(&self.impostor), self.impostor.len()),
            misses: share(self.genuine.len() - passing(&self.genuine), self.genuine.len()),
        }
    }

    /// The most lenient threshold that lets no more than `rate` of the impostors pass.
    pub fn at_false_match_rate(&self, rate: f64) -> OperatingPoint {
        // The nudge keeps 0.29 of 100 from rounding down to 28.
        self.letting_in((rate * self.impostor.len() as f64 + 1e-9) as usize)
    }

    /// The lowest rate that one threshold holds both kinds of error to.
    pub fn equal_error_rate(&self) -> f64 {
        let points = self.genuine.iter().map(|distance| self.at(distance.next_up()));
        points.map(|point| point.misses.max(point.false_matches)).fold(1.0, f64::min)
    }

    /// The paper's measure: the share of impostors who come as close as the worst genuine pair.
    pub fn far_at_zero_frr(&self) -> f64 {
        match self.genuine.last() {
            Some(worst) if worst.is_finite() => self.at(worst.next_up()).false_matches,
            _ => 1.0,
        }
    }

    /// The paper's Definition 2.2: the least non-match distance less the greatest match distance.
    /// It is positive when one threshold makes no error, and −∞ when a genuine pair could not be compared.
    pub fn separation_gap(&self) -> f64 {
        self.impostor.first().zip(self.genuine.last()).map_or(f64::NEG_INFINITY, |(least, most)| least - most)
    }

    /// The DET or ROC curve, from no false match to all, in steps that are even on a logarithmic axis.
    pub fn curve(&self) -> Vec<OperatingPoint> {
        let all = self.impostor.len();
        let counts = std::iter::successors(Some(0), |&count| (count < all).then(|| count + 1 + count / 12));
        counts.map(|count| self.letting_in(count)).collect()
    }

    fn letting_in(&self, impostors: usize) -> OperatingPoint {
        self.at(self.impostor.get(impostors).copied().unwrap_or(f64::INFINITY))
    }
}
