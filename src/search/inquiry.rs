//! One search or verification in progress: it names the templates that it needs, and is fed them in batches.

use std::borrow::Borrow;

use rayon::prelude::*;

use super::ranking::{Measured, Scored, nearest, rank, verdict};
use super::{Query, Ranking, Verdict};
use crate::decision::TAIL_PLACE;
use crate::index::Index;
use crate::template::{Distance, Probe, Template};

/// How many subjects are enough to learn how strangers score against a probe.
const COHORT: usize = 10;
/// The shortlist has the candidates that were asked for, and at least enough to see the tail of the strangers.
const SHORTLIST: usize = TAIL_PLACE + 3;

/// The subjects measured so far.
pub struct Inquiry<K> {
    probe: Probe,
    query: Query,
    population: usize,
    /// The subjects with the lowest keys, which owe nothing to the probe.
    cohort: Vec<K>,
    measured: Vec<Measured<K>>,
}

impl<K: Ord + Clone + Send + Sync> Inquiry<K> {
    /// Starts a search, and says whose templates to [`measure`](Self::measure), in order.
    pub fn identify(index: &Index<K>, probe: Probe, query: Query) -> (Self, Vec<K>) {
        let count = if query.exact { usize::MAX } else { query.top.max(SHORTLIST) };
        let wanted = index.shortlist(&probe, count);
        Self::start(index, probe, query, wanted)
    }

    /// Starts to verify a claim, and says whose templates to [`measure`](Self::measure), in order.
    pub fn verify(index: &Index<K>, probe: Probe, claimed: K, distance: Distance) -> (Self, Vec<K>) {
        Self::start(index, probe, Query { top: 1, exact: false, distance }, vec![claimed])
    }

    fn start(index: &Index<K>, probe: Probe, query: Query, mut wanted: Vec<K>) -> (Self, Vec<K>) {
        let cohort: Vec<K> = index.keys().take(COHORT).cloned().collect();
        wanted.extend_from_slice(&cohort);
        wanted.sort();
        wanted.dedup();
        (Self { probe, query, population: index.len(), cohort, measured: Vec::new() }, wanted)
    }

    /// Compares the probe exactly with a batch of subjects, on all cores.
    pub fn measure<T: Borrow<Template>>(&mut self, batch: impl ParallelIterator<Item = (K, T)>) {
        self.measured.par_extend(batch.map(|(key, template)| Measured {
            measurement: Scored::new(&self.probe, template.borrow(), self.query.distance),
            in_cohort: self.cohort.contains(&key),
            key,
        }));
        let needed = self.query.top.max(SHORTLIST);
        if self.measured.len() > 8 * (needed + COHORT) {
            self.measured = nearest(std::mem::take(&mut self.measured), needed);
        }
    }

    /// Ends a search.
    pub fn ranking(self) -> Ranking<K> {
        rank(self.probe.recipe.settings(), self.measured, self.population, self.query.top)
    }

    /// Ends a verification; `None` if the claimed subject was never measured.
    pub fn verdict(mut self, claimed: &K) -> Option<Verdict> {
        let claimed = self.measured.swap_remove(self.measured.iter().position(|one| one.key == *claimed)?);
        Some(verdict(self.probe.recipe.settings(), &claimed.measurement, &self.measured))
    }
}
