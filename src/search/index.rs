//! The codes of a gallery's subjects, and the shortlist that they give.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Code;
use super::code::{Field, fields, words};
use super::sketch::{Signs, Sweep};
use crate::simd::{BLOCK, Row};
use crate::template::{Probe, Recipe};

/// The first pass keeps this share of the subjects for the second, within these bounds.
const SURVIVING_SHARE: usize = 24;
const FEWEST_SURVIVORS: usize = 384;
const MOST_SURVIVORS: usize = 6_000;
/// The score that survivors need is read off about this many scores.
const SAMPLE: usize = 16_384;

/// What is kept in memory of a gallery. Changes are made in place, in constant time.
#[derive(Debug)]
pub struct Index<K> {
    fields: Vec<Field>,
    /// The fields of the smallest layer, which the first pass reads.
    swept: Vec<Field>,
    words: usize,
    rows: usize,
    slots: BTreeMap<K, usize>,
    keys: Vec<K>,
    /// Whole codes, end to end by slot.
    codes: Vec<u64>,
    /// The swept bytes again, side by side for each [`BLOCK`] slots.
    blocks: Vec<Row>,
}

impl<K: Ord + Clone + Send + Sync> Index<K> {
    /// An empty index for codes of this recipe.
    pub fn new(recipe: &Recipe) -> Self {
        let fields: Vec<Field> = fields(recipe).collect();
        let bytes = |layer: &[Field]| layer.iter().map(|field| field.bytes().len()).sum::<usize>();
        let swept =
            fields.chunk_by(|a, b| a.layer == b.layer).min_by_key(|layer| bytes(layer)).unwrap_or_default().to_vec();
        let (words, rows) = (words(recipe), bytes(&swept));
        Self { fields, swept, words, rows, slots: BTreeMap::new(), keys: vec![], codes: vec![], blocks: vec![] }
    }

    /// Adds a subject, or replaces its code.
    pub fn insert(&mut self, key: K, code: &Code) {
        let slot = *self.slots.entry(key.clone()).or_insert(self.keys.len());
        if slot == self.keys.len() {
            self.keys.push(key);
            self.fit_to_keys();
        }
        self.write(slot, &code.0);
    }

    /// Forgets a subject. The last one moves into its slot.
    pub fn remove(&mut self, key: &K) {
        let Some(slot) = self.slots.remove(key) else { return };
        self.keys.swap_remove(slot);
        if let Some(moved) = self.keys.get(slot) {
            self.slots.insert(moved.clone(), slot);
            let code = self.code(self.keys.len()).to_vec();
            self.write(slot, &code);
        }
        self.write(self.keys.len(), &vec![0; self.words]);
        self.fit_to_keys();
    }

    /// The number of subjects.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are no subjects.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Every subject, in order.
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.slots.keys()
    }

    /// The `count` subjects whose codes are most like the probe, or all if the recipe has no codes.
    pub fn shortlist(&self, probe: &Probe, count: usize) -> Vec<K> {
        if self.words == 0 || self.len() <= count {
            return self.keys().cloned().collect();
        }
        let wanted = (self.len() / SURVIVING_SHARE).clamp(FEWEST_SURVIVORS, MOST_SURVIVORS).max(8 * count);
        let (survivors, signs) = rayon::join(|| self.sweep(probe, wanted), || Signs::new(probe, &self.fields));
        let score = |&slot: &usize| (signs.unlikeness(self.code(slot)), &self.keys[slot]);
        let mut scored: Vec<(f32, &K)> = survivors.par_iter().with_min_len(64).map(score).collect();
        if scored.len() > count {
            scored.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(b.1)));
        }
        scored.into_iter().take(count).map(|(_, key)| key.clone()).collect()
    }

    /// The slots of about the `wanted` best in the first pass.
    fn sweep(&self, probe: &Probe, wanted: usize) -> Vec<usize> {
        if self.len() <= wanted {
            return (0..self.len()).collect();
        }
        let sweep = Sweep::new(probe, &self.swept);
        let scores: Vec<_> =
            self.blocks.par_chunks(self.rows).with_min_len(16).map(|block| sweep.score(block)).collect();
        let stride = (self.len() / SAMPLE).max(1);
        let mut sample: Vec<u16> = scores.as_flattened()[..self.len()].iter().step_by(stride).copied().collect();
        let least = *sample.select_nth_unstable_by(wanted / stride, |a, b| b.cmp(a)).1;
        let passing = scores.iter().enumerate().filter(|(_, block)| block.iter().fold(0, |a, &b| b.max(a)) >= least);
        let slots =
            passing.flat_map(|(i, block)| (i * BLOCK..self.len()).zip(block).filter(|(_, score)| **score >= least));
        slots.map(|(slot, _)| slot).collect()
    }

    fn code(&self, slot: usize) -> &[u64] {
        &self.codes[slot * self.words..][..self.words]
    }

    fn write(&mut self, slot: usize, code: &[u64]) {
        self.codes[slot * self.words..][..self.words].copy_from_slice(code);
        let mut rows = self.blocks[slot / BLOCK * self.rows..].iter_mut();
        for field in &self.swept {
            field.bytes().zip(&mut rows).for_each(|(at, row)| row[slot % BLOCK] = code[at / 8].to_le_bytes()[at % 8]);
        }
    }

    fn fit_to_keys(&mut self) {
        self.codes.resize(self.len() * self.words, 0);
        self.blocks.resize(self.len().div_ceil(BLOCK) * self.rows, [0; BLOCK]);
    }
}
