//! The kernels for x86-64 processors with AVX2.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::cast;

use super::LANES;

/// Proof that this processor has AVX2.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    pub fn products(self, left: &[i16], right: &[i16], length: usize, out: &mut [i32]) {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe { products(left, right, length, out) }
    }
}

/// Tiles of three vectors by four fill twelve of the sixteen registers with sums.
#[target_feature(enable = "avx2")]
fn products(left: &[i16], right: &[i16], length: usize, out: &mut [i32]) {
    let (rows, columns, steps) = (left.len() / length, right.len() / length, length / LANES);
    let (left, right) = (left.as_chunks::<LANES>().0, right.as_chunks::<LANES>().0);
    for row in (0..rows).step_by(3) {
        // A tile that overhangs the edge repeats the last vector.
        let a: [_; 3] = from_fn(|i| &left[(row + i).min(rows - 1) * steps..][..steps]);
        for column in (0..columns).step_by(4) {
            let b: [_; 4] = from_fn(|j| &right[(column + j).min(columns - 1) * steps..][..steps]);
            for (i, sums) in tile(a, b).into_iter().enumerate().take(rows - row) {
                for (j, sum) in sums.into_iter().enumerate().take(columns - column) {
                    out[(column + j) * rows + row + i] = sum;
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn tile(a: [&[[i16; LANES]]; 3], b: [&[[i16; LANES]]; 4]) -> [[i32; 4]; 3] {
    let mut sums = [[_mm256_setzero_si256(); 4]; 3];
    let lefts = a[0].iter().zip(a[1]).zip(a[2]);
    let rights = b[0].iter().zip(b[1]).zip(b[2]).zip(b[3]);
    for (((a0, a1), a2), (((b0, b1), b2), b3)) in lefts.zip(rights) {
        for (j, b) in [b0, b1, b2, b3].into_iter().enumerate() {
            for (i, a) in [a0, a1, a2].into_iter().enumerate() {
                sums[i][j] = _mm256_add_epi32(sums[i][j], _mm256_madd_epi16(cast(*a), cast(*b)));
            }
        }
    }
    [across(sums[0]), across(sums[1]), across(sums[2])]
}

/// The sum of the lanes of each of four registers.
#[inline]
#[target_feature(enable = "avx2")]
fn across([a, b, c, d]: [__m256i; 4]) -> [i32; 4] {
    let halves = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
    cast(_mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves)))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::super::portable;
    use super::*;

    #[test]
    fn products_equal_the_portable_ones_for_every_tile_shape() {
        let cpu = Avx2::detect().expect("these tests need a processor with AVX2");
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (rows, columns) in (1..8).flat_map(|rows| (1..10).map(move |columns| (rows, columns))) {
            let length = LANES * rng.random_range(1..40);
            let mut vectors = |count: usize| (0..count * length).map(|_| rng.random()).collect::<Vec<i16>>();
            let (left, right) = (vectors(rows), vectors(columns));
            let (mut fast, mut reference) = (vec![0; rows * columns], vec![0; rows * columns]);
            cpu.products(&left, &right, length, &mut fast);
            portable::products(&left, &right, length, &mut reference);
            assert_eq!(fast, reference, "{rows} by {columns}");
        }
    }
}
