//! The subjects of one gallery, in memory.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::ranking::{Measured, rank, verdict};
use super::{Distance, Query, Ranking, Verdict, measure};
use crate::template::{Probe, Template};

/// How many subjects are enough to learn how strangers score against a probe.
const COHORT: usize = 24;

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
        let measured = measure_all(probe, self.templates.iter().collect(), query.distance);
        rank(probe.recipe.settings(), measured, self.len(), query.top)
    }

    /// Compares with one subject; `None` if there is no such subject.
    pub fn verify(&self, key: &K, probe: &Probe, distance: Distance) -> Option<Verdict> {
        let claimed = measure(probe, self.templates.get(key)?, distance);
        let others = self.templates.iter().filter(|(other, _)| *other != key).take(COHORT).collect();
        Some(verdict(probe.recipe.settings(), &claimed, &measure_all(probe, others, distance)))
    }
}

fn measure_all<K: Clone + Send + Sync>(
    probe: &Probe,
    subjects: Vec<(&K, &Template)>,
    distance: Distance,
) -> Vec<Measured<K>> {
    let one = |(i, (key, template)): (usize, (&K, _))| Measured {
        key: key.clone(),
        measurement: measure(probe, template, distance),
        in_cohort: i < COHORT,
    };
    subjects.into_par_iter().enumerate().map(one).collect()
}
