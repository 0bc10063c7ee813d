//! Codes by slot, laid out for scanning.

use rayon::prelude::*;

use super::code::Field;
use crate::simd::{BLOCK, Row};

/// Slots to a page. Growing by pages never copies the codes that are there.
const PAGE: usize = 64 * BLOCK;

#[derive(Debug)]
pub(super) struct Codes {
    words: usize,
    /// The places of the bytes that the first pass reads.
    swept: Vec<usize>,
    pages: Vec<Page>,
}

#[derive(Debug, Default)]
struct Page {
    /// Whole codes, end to end.
    codes: Vec<u64>,
    /// Their swept bytes again, side by side for each [`BLOCK`] slots.
    blocks: Vec<Row>,
}

impl Codes {
    pub fn new(words: usize, swept: &[Field]) -> Self {
        Self { words, swept: swept.iter().flat_map(|field| field.bytes()).collect(), pages: Vec::new() }
    }

    pub fn get(&self, slot: usize) -> &[u64] {
        &self.pages[slot / PAGE].codes[slot % PAGE * self.words..][..self.words]
    }

    pub fn set(&mut self, slot: usize, code: &[u64]) {
        let (page, slot) = (&mut self.pages[slot / PAGE], slot % PAGE);
        page.codes[slot * self.words..][..self.words].copy_from_slice(code);
        for (row, at) in page.blocks[slot / BLOCK * self.swept.len()..].iter_mut().zip(&self.swept) {
            row[slot % BLOCK] = code[at / 8].to_le_bytes()[at % 8];
        }
    }

    /// Grows or shrinks by one slot, to `len`.
    pub fn resize(&mut self, len: usize) {
        self.pages.resize_with(len.div_ceil(PAGE), Page::default);
        if let Some(last) = self.pages.last_mut() {
            let slots = (len - 1) % PAGE + 1;
            let (words, rows) = (slots * self.words, slots.div_ceil(BLOCK) * self.swept.len());
            // Past the first page the gallery is large, and a page may as well take its whole room at once.
            if len > PAGE && slots == 1 {
                last.codes.reserve_exact((PAGE * self.words).saturating_sub(last.codes.len()));
                last.blocks.reserve_exact((PAGE / BLOCK * self.swept.len()).saturating_sub(last.blocks.len()));
            }
            last.codes.resize(words, 0);
            last.blocks.resize(rows, [0; BLOCK]);
        }
    }

    /// The score of every slot, a page at a time on all cores. The last block's spare lanes are scored too.
    pub fn score(&self, len: usize, score: impl Fn(&[Row]) -> [u16; BLOCK] + Sync) -> Vec<[u16; BLOCK]> {
        let mut scores = vec![[0; BLOCK]; len.div_ceil(BLOCK)];
        scores.par_chunks_mut(PAGE / BLOCK).zip(&self.pages).for_each(|(scores, page)| {
            scores
                .iter_mut()
                .zip(page.blocks.chunks_exact(self.swept.len()))
                .for_each(|(out, block)| *out = score(block));
        });
        scores
    }
}
