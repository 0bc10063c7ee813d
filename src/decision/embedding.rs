//! The standard score of two sets' embeddings.

use crate::template::{EmbeddingAngle, EmbeddingCalibration};

impl EmbeddingCalibration {
    /// How many standard deviations nearer than strangers two directions of these strengths are.
    pub(crate) fn standard_score(&self, cosine: f64, strengths: [f32; 2]) -> f64 {
        let terms = Self::terms(strengths);
        let weigh = |weights: &[f64; 2]| weights[0] * terms[0] + weights[1] * terms[1];
        (cosine - weigh(&self.mean)) / weigh(&self.spread).exp()
    }

    /// The same for two subspaces, which meet a stranger in more directions than one.
    pub(super) fn score(&self, meeting: EmbeddingAngle) -> f64 {
        let score = self.standard_score(meeting.cosine, meeting.strengths);
        if meeting.pairs == 1 || score <= 0.0 {
            return score;
        }
        // The squared cosine is at most the sum over all pairs of basis vectors, which is χ² for strangers.
        // Wilson and Hilferty (1931) turn that into a normal score.
        let (pairs, variance) = (meeting.pairs as f64, 2.0 / (9.0 * meeting.pairs as f64));
        ((score * score / pairs).cbrt() - 1.0 + variance) / variance.sqrt()
    }
}
