//! The leading vector of each subject's embeddings in 8 bits a value, and the scan over them.

use rayon::prelude::*;

use crate::features::DIMENSIONS;
use crate::simd;
use crate::template::EmbeddingSpace;

/// The level of a value of 1. Those of a unit embedding stay under 0.4.
const SCALE: f64 = 320.0;
/// Strengths are kept in steps of this size.
const STRENGTH_STEP: f32 = 0.1;
/// How many codes one thread scans at a time.
const RUN: usize = 8_192;

/// A subject with no embedding has a code of zeros, which is near to no probe.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct EmbeddingCode {
    levels: [i8; DIMENSIONS],
    strength: u8,
}

impl EmbeddingCode {
    pub const ABSENT: Self = Self { levels: [0; DIMENSIONS], strength: 0 };

    pub fn new(space: &EmbeddingSpace) -> Self {
        let levels = std::array::from_fn(|at| (space.basis()[(at, 0)] * SCALE).round() as i8);
        Self { levels, strength: (space.strength / STRENGTH_STEP).round() as u8 }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        self.levels.iter().map(|&level| level as u8).chain([self.strength]).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (levels, &[strength]) = bytes.split_first_chunk::<DIMENSIONS>()? else { return None };
        Some(Self { levels: levels.map(|level| level as i8), strength })
    }

    pub fn strength(&self) -> f32 {
        f32::from(self.strength) * STRENGTH_STEP
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        f64::from(self.product(other)) / (SCALE * SCALE)
    }

    #[inline(always)]
    fn product(&self, other: &Self) -> i32 {
        self.levels.iter().zip(&other.levels).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }

    /// The places of the `count` of `codes` that are most like this one, and of any that tie with the last.
    pub fn nearest(&self, codes: &[Self], count: usize) -> Vec<usize> {
        let best = |mut scored: Vec<(i32, usize)>| {
            if scored.len() > count {
                let least = scored.select_nth_unstable_by(count - 1, |a, b| b.0.cmp(&a.0)).1.0;
                scored.retain(|&(product, slot)| product >= least && codes[slot] != Self::ABSENT);
            }
            scored
        };
        let runs = codes.par_chunks(RUN).enumerate().flat_map_iter(|(run, codes)| {
            let mut scored = vec![(0, 0); codes.len()];
            simd::vectorised(
                #[inline(always)]
                || {
                    for (at, (scored, code)) in scored.iter_mut().zip(codes).enumerate() {
                        *scored = (self.product(code), run * RUN + at);
                    }
                },
            );
            best(scored)
        });
        best(runs.collect()).into_iter().map(|(_, slot)| slot).collect()
    }
}
