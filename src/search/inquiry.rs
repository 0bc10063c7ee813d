//! One search or verification in progress: it names the templates that it needs, and is fed them in batches.

use std::borrow::Borrow;

use rayon::prelude::*;

use super::cohort::{Cohort, PATCH_COHORT};
use super::ranking::{prune, rank, verdict};
use super::scored::Scored;
use super::{Query, Ranking, Verdict};
use crate::decision::TAIL_PLACE;
use crate::index::Index;
use crate::template::{Distance, Probe, Template};

/// The shortlist has the candidates that were asked for, and at least enough to see the tail of the strangers.
const SHORTLIST: usize = TAIL_PLACE + 3;

/// The subjects measured so far.
pub struct Inquiry<K> {
    probe: Probe,
    query: Query,
    population: usize,
    cohort: Cohort<K>,
    measured: Vec<Scored<K>>,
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
        let cohort = Cohort::new(index, &probe);
        wanted.extend_from_slice(&cohort.keys);
        wanted.sort();
        wanted.dedup();
        (Self { probe, query, population: index.len(), cohort, measured: Vec::new() }, wanted)
    }

    /// Compares the probe exactly with a batch of subjects, on all cores.
    pub fn measure<T: Borrow<Template>>(&mut self, batch: impl ParallelIterator<Item = (K, T)>) {
        let score = |(key, template): (K, T)| Scored::new(key, &self.probe, template.borrow(), self.query.distance);
        self.measured.par_extend(batch.map(score));
        let needed = self.query.top.max(SHORTLIST);
        if self.measured.len() > 8 * (needed + PATCH_COHORT) {
            prune(&mut self.measured, &self.cohort, needed);
        }
    }

    /// Ends a search.
    pub fn ranking(self) -> Ranking<K> {
        rank(self.probe.recipe.settings(), &self.query, &self.cohort, &self.measured, self.population)
    }

    /// Ends a verification; `None` if the claimed subject was never measured.
    pub fn verdict(self, claimed: &K) -> Option<Verdict> {
        let claimed = self.measured.iter().find(|one| one.key == *claimed)?;
        Some(verdict(self.probe.recipe.settings(), claimed, &self.cohort, &self.measured))
    }
}
