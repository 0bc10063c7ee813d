//! A probe in the forms that codes are scored against.

use std::array::from_fn;
use std::ops::Range;

use super::code::Field;
use crate::simd::{self, BLOCK, ByteScores, MAX_NIBBLE_SCORE, QUERIES, Row};
use crate::template::{Bases, Probe};

/// The most that one agreeing bit scores.
const MAX_WEIGHT: u8 = MAX_NIBBLE_SCORE / 4;
/// As many rows as 16-bit totals have room for.
const MAX_ROWS: usize = u16::MAX as usize / (2 * MAX_NIBBLE_SCORE as usize);

/// The first pass: one layer at a few shifts, each bit weighted by the size of the probe's value.
pub(super) struct Sweep(Vec<(Vec<ByteScores>, [u16; QUERIES])>);

impl Sweep {
    /// `fields` are those of one layer, whose bytes are the rows of a block.
    pub fn new(probe: &Probe, fields: &[Field]) -> Self {
        let shift = probe.recipe.settings().layers[fields[0].layer].shift;
        // Steps of several pixels belong to pooled layers, which still match one step off.
        let reach = if shift.pixels > 1 { shift.steps.div_ceil(2) } else { shift.steps };
        let near = || shift.steps - reach..=shift.steps + reach;
        let shifts: Vec<usize> = near().flat_map(|y| near().map(move |x| y * shift.side() + x)).collect();
        Self(
            shifts.chunks(QUERIES).map(|shifts| tables(probe, fields, from_fn(|i| shifts[i % shifts.len()]))).collect(),
        )
    }

    /// Higher is more alike.
    pub fn score(&self, block: &[Row]) -> [u16; BLOCK] {
        let scans = self.0.iter().map(|(scores, starts)| simd::scan(block, scores, *starts));
        scans.reduce(|best, next| from_fn(|i| best[i].max(next[i]))).unwrap_or_default()
    }
}

fn tables(probe: &Probe, fields: &[Field], shifts: [usize; QUERIES]) -> (Vec<ByteScores>, [u16; QUERIES]) {
    let (mut scores, mut first_row) = (Vec::new(), 0);
    for field in fields {
        if let Some(bases) = &probe.parts[field.index] {
            let weights = shifts.map(|shift| weights(bases.leading(shift), field.bits));
            scores.extend((0..field.bytes().len()).map(|byte| ByteScores {
                row: first_row + byte,
                tables: from_fn(|query| from_fn(|half| table(&weights[query][8 * byte + 4 * half..][..4]))),
            }));
        }
        first_row += field.bytes().len();
    }
    scores.truncate(MAX_ROWS);
    // A random code scores half of a query's weights; the starts make that the same for every shift.
    let halves = |query: usize| scores.iter().flat_map(move |byte| byte.tables[query]);
    let totals: [u16; QUERIES] = from_fn(|query| halves(query).map(|table| u16::from(table[0] + table[15])).sum());
    let greatest = totals.into_iter().fold(0, u16::max);
    (scores, totals.map(|total| (greatest - total) / 2))
}

/// Values rounded to a few levels, the highest from about 1.5 standard deviations.
fn weights(values: &[i16], count: usize) -> Vec<i8> {
    let deviation = (simd::dot(values, values) as f32 / count as f32).sqrt().max(1.0);
    let most = f32::from(MAX_WEIGHT);
    values.iter().map(|&value| (f32::from(value) / (0.6 * deviation)).round().clamp(-most, most) as i8).collect()
}

fn table(weights: &[i8]) -> [u8; 16] {
    from_fn(|nibble| {
        let agreeing = weights.iter().enumerate().filter(|&(bit, &weight)| (nibble >> bit & 1 == 1) == (weight < 0));
        agreeing.map(|(_, weight)| weight.unsigned_abs()).sum()
    })
}

/// The second pass: the probe's own signs in every layer, at every shift.
pub(super) struct Signs(Vec<LayerSigns>);

struct LayerSigns {
    words: Range<usize>,
    /// The bits of the patches that the probe has.
    mask: Vec<u64>,
    shifted: Vec<u64>,
    /// The layer's weight over the bits in `mask`.
    cost: f32,
}

impl Signs {
    pub fn new(probe: &Probe, fields: &[Field]) -> Self {
        let layer = |fields: &[Field]| {
            let present: Vec<(Field, &Bases)> =
                fields.iter().filter_map(|&field| Some((field, probe.parts[field.index].as_ref()?))).collect();
            let words = present.first()?.0.first_word..present.last()?.0.words().end;
            let mut mask = vec![0; words.len()];
            let mut shifted = vec![0; words.len() * present[0].1.count()];
            for (field, bases) in &present {
                let place = field.words().start - words.start..field.words().end - words.start;
                mask[place.clone()].fill(u64::MAX);
                for (shift, signs) in shifted.chunks_exact_mut(words.len()).enumerate() {
                    simd::sign_bits(bases.leading(shift), &mut signs[place.clone()]);
                }
            }
            let bits: usize = present.iter().map(|(field, _)| field.bits).sum();
            let cost = probe.recipe.settings().layers[fields[0].layer].weight as f32 / bits as f32;
            Some(LayerSigns { words, mask, shifted, cost })
        };
        Self(fields.chunk_by(|a, b| a.layer == b.layer).filter_map(layer).collect())
    }

    /// Lower is more alike.
    pub fn unlikeness(&self, code: &[u64]) -> f32 {
        let cost = |layer: &LayerSigns| {
            layer.cost * simd::fewest_differences(&code[layer.words.clone()], &layer.mask, &layer.shifted) as f32
        };
        self.0.iter().map(cost).sum()
    }
}
