//! A gallery that is wholly in memory, for programs with no database.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Inquiry, Query, Ranking, Verdict};
use crate::index::{Code, Index};
use crate::template::{Distance, Probe, Recipe, Template};

/// Templates of one recipe, by key.
#[derive(Debug)]
pub struct Gallery<K> {
    recipe: Recipe,
    index: Index<K>,
    templates: BTreeMap<K, Template>,
}

impl<K: Ord + Clone + Send + Sync> Gallery<K> {
    /// An empty gallery.
    pub fn new(recipe: &Recipe) -> Self {
        Self { recipe: recipe.clone(), index: Index::new(recipe), templates: BTreeMap::new() }
    }

    /// Adds a subject, or replaces its template.
    pub fn insert(&mut self, key: K, template: Template) {
        self.index.insert(key.clone(), &Code::new(&self.recipe, &template));
        self.templates.insert(key, template);
    }

    /// Forgets a subject.
    pub fn remove(&mut self, key: &K) {
        self.index.remove(key);
        self.templates.remove(key);
    }

    /// Ranks the subjects, and says who the probe is, if anyone.
    pub fn identify(&self, probe: &Probe, query: &Query) -> Ranking<K> {
        self.answer(Inquiry::identify(&self.index, probe.clone(), *query)).ranking()
    }

    /// Compares with one subject; `None` if there is no such subject.
    pub fn verify(&self, key: &K, probe: &Probe, distance: Distance) -> Option<Verdict> {
        self.answer(Inquiry::verify(&self.index, probe.clone(), key.clone(), distance)).verdict(key)
    }

    fn answer(&self, (mut inquiry, wanted): (Inquiry<K>, Vec<K>)) -> Inquiry<K> {
        inquiry.measure(wanted.into_par_iter().filter_map(|key| self.templates.get(&key).map(|found| (key, found))));
        inquiry
    }
}
