//! Subspaces as spans of 16-bit integer vectors, whose products are both quick and exact.

use faer::{Mat, MatRef};

use crate::face::Crop;
use crate::simd::{self, LANES};

/// The greatest length of an integer vector. With its rounding, two such lengths multiply to under 2³¹.
pub(super) const LONGEST: f64 = 32_000.0;

/// A vector that adds less than this share of its squared length to a span adds nothing but rounding.
const DEPENDENT: f64 = 1e-6;

/// One or more subspaces of equal rank: a template's one, or a probe's one for each shift.
///
/// Rounding leaves the vectors slightly oblique. Rather than turn them, each subspace carries the
/// triangular matrix `W` for which `vectors · W` is orthonormal.
#[derive(Debug, Clone)]
pub(crate) struct Bases {
    count: usize,
    rank: usize,
    length: usize,
    /// A vector's length, padded with zeros for the kernels.
    stride: usize,
    /// By vector of a basis, then by basis, so that one entry of every overlap lies in one run.
    vectors: Vec<i16>,
    /// `W` by columns, then by basis.
    whitening: Vec<f64>,
    smoothness: f64,
}

impl Bases {
    /// `fill(vector, basis, values)` writes each vector, which must be no longer than about [`LONGEST`].
    pub(super) fn new(count: usize, rank: usize, crop: &Crop, mut fill: impl FnMut(usize, usize, &mut [i16])) -> Self {
        let length = crop.len();
        let stride = length.next_multiple_of(LANES);
        let mut vectors = vec![0; rank * count * stride];
        let mut whitening = vec![0.0; rank * rank * count];
        let (mut basis, mut gram, mut weights) = (vec![0; rank * stride], vec![0; rank * rank], vec![0.0; rank * rank]);
        for index in 0..count {
            for (j, vector) in basis.chunks_exact_mut(stride).enumerate() {
                fill(j, index, &mut vector[..length]);
                vectors[(j * count + index) * stride..][..stride].copy_from_slice(vector);
            }
            simd::products(&basis, &basis, stride, &mut gram);
            orthonormalise(&gram, rank, &mut weights);
            whitening.iter_mut().skip(index).step_by(count).zip(&weights).for_each(|(entry, weight)| *entry = *weight);
        }
        let middle = (0..rank).map(|j| &vectors[(j * count + count / 2) * stride..][..length]);
        let smoothness = middle.map(|vector| autocorrelation(vector, crop.neighbours())).sum::<f64>() / rank as f64;
        Self { count, rank, length, stride, vectors, whitening, smoothness }
    }

    /// How alike neighbouring values of the unshifted vectors are: 0 for noise, and near 1 for a blur.
    pub fn smoothness(&self) -> f64 {
        self.smoothness
    }

    /// One basis, orthonormal.
    pub fn orthonormal(&self, basis: usize) -> Mat<f64> {
        let vectors = Mat::from_fn(self.length, self.rank, |i, j| f64::from(self.vector(j, basis)[i]));
        vectors * Mat::from_fn(self.rank, self.rank, |i, j| self.weights(i, j)[basis])
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The first vector of a basis, which faces the mean of its set, padded with zeros to whole lanes.
    pub fn leading(&self, basis: usize) -> &[i16] {
        &self.vectors[basis * self.stride..][..self.stride]
    }

    pub(super) fn vector(&self, j: usize, basis: usize) -> &[i16] {
        &self.vectors[(j * self.count() + basis) * self.stride..][..self.length]
    }

    /// Entry `(i, j)` of every basis's `W`.
    #[inline]
    fn weights(&self, i: usize, j: usize) -> &[f64] {
        &self.whitening[(j * self.rank + i) * self.count()..][..self.count()]
    }

    /// The matrix `XᵀY` between each of these orthonormal bases and the single one of `other`.
    pub fn overlaps(&self, other: &Self) -> Overlaps {
        let (count, rows, columns) = (self.count(), self.rank, other.rank);
        let mut products = vec![0; count * rows * columns];
        simd::products(&self.vectors, &other.vectors, self.stride, &mut products);
        let (mut half, mut entries) = (vec![0.0; products.len()], vec![0.0; products.len()]);
        crate::simd::widest(
            #[inline(always)]
            || {
                for (j, out) in half.chunks_exact_mut(count * rows).enumerate() {
                    for (i, products) in products.chunks_exact(count * rows).enumerate().take(j + 1) {
                        let weight = other.whitening[j * columns + i];
                        out.iter_mut().zip(products).for_each(|(sum, &product)| *sum += weight * f64::from(product));
                    }
                }
                for (out, half) in entries.chunks_exact_mut(count * rows).zip(half.chunks_exact(count * rows)) {
                    for (j, out) in out.chunks_exact_mut(count).enumerate() {
                        for (i, half) in half.chunks_exact(count).enumerate().take(j + 1) {
                            let terms = half.iter().zip(self.weights(i, j));
                            out.iter_mut().zip(terms).for_each(|(sum, (value, weight))| *sum += value * weight);
                        }
                    }
                }
            },
        );
        Overlaps { count, rows, columns, entries }
    }
}

/// A batch of small matrices whose singular values are cosines of principal angles.
pub(crate) struct Overlaps {
    pub count: usize,
    pub rows: usize,
    pub columns: usize,
    entries: Vec<f64>,
}

impl Overlaps {
    /// Entry `(i, j)` of every matrix.
    #[inline]
    pub fn entry(&self, i: usize, j: usize) -> &[f64] {
        &self.entries[(j * self.rows + i) * self.count..][..self.count]
    }

    pub fn matrix(&self, index: usize) -> Mat<f64> {
        Mat::from_fn(self.rows, self.columns, |i, j| self.entry(i, j)[index])
    }
}

fn autocorrelation(vector: &[i16], lags: [usize; 2]) -> f64 {
    let at = |lag: usize| f64::from(simd::dot(vector, &vector[lag..]));
    (at(lags[0]) + at(lags[1])) / (2.0 * at(0).max(1.0))
}

/// Gram–Schmidt from the vectors' products alone. A dependent vector gets a column of zeros.
fn orthonormalise(gram: &[i32], rank: usize, weights: &mut [f64]) {
    weights.fill(0.0);
    for (j, products) in gram.chunks_exact(rank).enumerate() {
        let (done, rest) = weights.split_at_mut(j * rank);
        let column = &mut rest[..=j];
        column[j] = 1.0;
        let mut remaining = f64::from(products[j]);
        for earlier in done.chunks_exact(rank) {
            let overlap: f64 = earlier.iter().zip(&products[..j]).map(|(w, &product)| w * f64::from(product)).sum();
            column.iter_mut().zip(earlier).for_each(|(weight, along)| *weight -= overlap * along);
            remaining -= overlap * overlap;
        }
        let scale =
            if remaining > DEPENDENT * f64::from(products[j]).max(1.0) { remaining.sqrt().recip() } else { 0.0 };
        column.iter_mut().for_each(|weight| *weight *= scale);
    }
}

/// Rounds an orthonormal basis so that each value fits in `bits`.
pub(super) fn quantise(basis: MatRef<'_, f64>, crop: &Crop, bits: u8) -> Bases {
    Bases::new(1, basis.ncols(), crop, |j, _, values| {
        let column = basis.col(j);
        let scale = if bits == 8 { f64::from(i8::MAX) / column.norm_max() } else { LONGEST }.min(LONGEST);
        values.iter_mut().zip(column.iter()).for_each(|(value, exact)| *value = round((exact * scale) as f32));
    })
}

/// The nearest integer. Adding 1.5 · 2²³ leaves it in the low bits, and unlike a cast that vectorises.
pub(super) fn round(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}
