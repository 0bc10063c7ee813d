//! The subjects of one gallery, in memory.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Comparison, Distance, Verdict, compare};
use crate::template::{Probe, Template};

/// What a search asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Query {
    /// How many candidates to return.
    pub top: usize,
    /// Whether every subject must be compared exactly.
    pub exact: bool,
    /// The distance to rank by.
    pub distance: Distance,
}

/// The answer to a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking<K> {
    /// The subject that the probe is taken for, if any.
    pub matched: Option<K>,
    /// The nearest subjects, nearest first.
    pub candidates: Vec<(K, Comparison)>,
}

/// Templates of one recipe, by key.
#[derive(Debug)]
pub struct Index<K> {
    templates: BTreeMap<K, Template>,
}

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self { templates: BTreeMap::new() }
    }
}

impl<K: Ord + Clone + Send + Sync> Index<K> {
    /// Adds a subject, or replaces its template.
    pub fn insert(&mut self, key: K, template: Template) {
        self.templates.insert(key, template);
    }

    /// Forgets a subject.
    pub fn remove(&mut self, key: &K) {
        self.templates.remove(key);
    }

    /// The number of subjects.
    pub fn len(&self) -> usize {
        self.templates.len()
    }

    /// Whether there are no subjects.
    pub fn is_empty(&self) -> bool {
        self.templates.is_empty()
    }

    /// Ranks every subject.
    pub fn identify(&self, probe: &Probe, query: &Query) -> Ranking<K> {
        let mut verdicts: Vec<_> =
            self.templates.par_iter().map(|(key, template)| (key, compare(probe, template, query.distance))).collect();
        verdicts.sort_by(|a, b| a.1.comparison.distance.total_cmp(&b.1.comparison.distance));
        let matched = verdicts.first().filter(|(_, verdict)| verdict.matched).map(|(key, _)| (*key).clone());
        let candidates = verdicts.into_iter().take(query.top).map(|(key, verdict)| (key.clone(), verdict.comparison));
        Ranking { matched, candidates: candidates.collect() }
    }

    /// Compares with one subject; `None` if there is no such subject.
    pub fn verify(&self, key: &K, probe: &Probe, distance: Distance) -> Option<Verdict> {
        Some(compare(probe, self.templates.get(key)?, distance))
    }
}
