//! What a search asks for, and what it answers.

use std::collections::BTreeMap;

use crate::template::{Distance, Feature};

/// What a search asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Query {
    /// How many candidates to return.
    pub top: usize,
    /// Whether every subject must be compared exactly.
    pub exact: bool,
    /// The distance to report. Any metric but the minimal angle also orders the candidates.
    pub distance: Distance,
}

/// How near a probe is to one subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// The mean over the features used of their distances.
    pub distance: f64,
    /// The minimal principal angle of each patch used, in radians.
    pub patches: BTreeMap<String, f64>,
    /// Each feature that the probe and the subject both have.
    pub features: BTreeMap<Feature, FeatureScore>,
    /// The chance that one stranger scores this well against this one subject.
    pub chance: f64,
    /// 1 − p, where p is the chance that a stranger scores this well against anyone who was searched. It is 0 under a
    /// recipe with no calibration, which matches no one.
    pub confidence: f64,
}

/// How near a probe is to one subject in one feature.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct FeatureScore {
    /// The minimal principal angle in radians; for the patches, their mean.
    #[schema(example = 0.72)]
    pub angle: f64,
    /// The confidence that this feature would give alone.
    #[schema(example = 0.99)]
    pub confidence: f64,
}

/// The answer to a one-to-one comparison.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Whether the two are taken for one person.
    pub matched: bool,
    /// Whether it would have been a match, but that most of the probe's images show other people.
    pub is_mixed: bool,
    /// The evidence.
    pub comparison: Comparison,
}

/// The answer to a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking<K> {
    /// The subject that the probe is taken for, if any. It is always among the candidates.
    pub matched: Option<K>,
    /// Whether there would have been a match, but that most of the probe's images show other people.
    pub is_mixed: bool,
    /// The likeliest subjects, surest first.
    pub candidates: Vec<(K, Comparison)>,
}

impl<K: PartialEq> Ranking<K> {
    /// The same search as one of so many `tries`, each of which is a chance for a stranger. The match stays if its
    /// confidence then still reaches `bar`.
    pub(crate) fn into_one_of(mut self, tries: usize, bar: f64) -> Self {
        for (_, Comparison { confidence, features, .. }) in &mut self.candidates {
            let all = features.values_mut().map(|feature| &mut feature.confidence).chain([confidence]);
            all.for_each(|confidence| *confidence = confidence.powi(tries as i32));
        }
        let is_sure =
            |key: &K| self.candidates.iter().any(|(one, comparison)| one == key && comparison.confidence >= bar);
        Self { matched: self.matched.take().filter(is_sure), ..self }
    }
}
