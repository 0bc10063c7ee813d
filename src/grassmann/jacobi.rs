//! The one-sided Jacobi SVD (Hestenes), for the tiny matrices on which a general solver spends its time setting up.

use faer::{Mat, MatRef};
use wide::f64x4;

use super::svd::Svd;

/// How many rotations are found at once.
const TABLES: usize = 4;
const MAX_SWEEPS: usize = 30;
/// Convergence is quadratic, so a sweep whose worst cosine is under this leaves only rounding.
const SETTLED: f64 = 1e-8;

/// `None` if the sweeps run out, or if a singular value is too near zero to have a direction.
pub(super) fn svd(matrix: MatRef<'_, f64>) -> Option<Svd> {
    let (rows, columns) = matrix.shape();
    // `V` rides below the matrix, so that one rotation turns both.
    let height = rows + columns;
    let mut stacked = flatten(matrix, height);
    (0..columns).for_each(|j| stacked[j * height + rows + j] = 1.0);
    let order = orthogonalise(&mut stacked, rows, height)?;
    (order.last()?.0 > 1e-8 * order[0].0).then(|| Svd {
        u: Mat::from_fn(rows, columns, |i, j| stacked[order[j].1 * height + i] / order[j].0),
        v: Mat::from_fn(columns, columns, |i, j| stacked[order[j].1 * height + rows + i]),
        values: order.iter().map(|(value, _)| *value).collect(),
    })
}

pub(super) fn singular_values(matrix: MatRef<'_, f64>) -> Option<Vec<f64>> {
    let rows = matrix.nrows();
    Some(orthogonalise(&mut flatten(matrix, rows), rows, rows)?.into_iter().map(|(value, _)| value).collect())
}

fn flatten(matrix: MatRef<'_, f64>, height: usize) -> Vec<f64> {
    let mut flat = vec![0.0; height * matrix.ncols()];
    for (out, column) in flat.chunks_exact_mut(height).zip(matrix.col_iter()) {
        out.iter_mut().zip(column.iter()).for_each(|(out, value)| *out = *value);
    }
    flat
}

/// Rotates pairs of columns until their first `rows` entries are orthogonal. Returns each column's
/// length and place, longest first.
fn orthogonalise(flat: &mut [f64], rows: usize, height: usize) -> Option<Vec<(f64, usize)>> {
    let settled = crate::simd::vectorised(
        #[inline(always)]
        // The shapes of rank 4 from 16 images are compiled on their own, with every loop over a column unrolled.
        || match (rows, height) {
            (4, 4) => sweep_until_settled(flat, 4, 4),
            (4, 8) => sweep_until_settled(flat, 4, 8),
            (8, 16) => sweep_until_settled(flat, 8, 16),
            _ => sweep_until_settled(flat, rows, height),
        },
    );
    let lengths = flat.chunks_exact(height).map(|column| dot(&column[..rows], &column[..rows]).sqrt());
    let mut order: Vec<_> = lengths.zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    settled.then_some(order)
}

/// A sweep is a round-robin tournament. The pairs of one round share no column, so their rotations
/// are found side by side.
#[inline(always)]
fn sweep_until_settled(flat: &mut [f64], rows: usize, height: usize) -> bool {
    let columns = flat.len() / height;
    let rounds = columns.next_multiple_of(2) - 1;
    let wrap = |place: usize| if place < rounds { place } else { place - rounds };
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for round in 0..rounds {
            // With an odd number of columns, the first table's player sits the round out.
            for first in (columns % 2..rounds.div_ceil(2)).step_by(TABLES) {
                let tables = TABLES.min(rounds.div_ceil(2) - first);
                let (mut pairs, mut sums) = ([[0; 2]; TABLES], [[0.0; TABLES]; 3]);
                for lane in 0..tables {
                    let table = first + lane;
                    let (i, j) = (wrap(round + table), if table == 0 { rounds } else { wrap(round + rounds - table) });
                    pairs[lane] = [i.min(j) * height, i.max(j) * height];
                    let (a, b) = (&flat[pairs[lane][0]..][..rows], &flat[pairs[lane][1]..][..rows]);
                    (sums[0][lane], sums[1][lane], sums[2][lane]) = (dot(a, a), dot(b, b), dot(a, b));
                }
                let (cos, sin, small) = rotations(sums.map(f64x4::from_array));
                settled &= small;
                for lane in 0..tables {
                    let (before, after) = flat.split_at_mut(pairs[lane][1]);
                    let (a, b) = (&mut before[pairs[lane][0]..][..height], &mut after[..height]);
                    for k in 0..height {
                        (a[k], b[k]) = (cos[lane] * a[k] - sin[lane] * b[k], sin[lane] * a[k] + cos[lane] * b[k]);
                    }
                }
            }
        }
        if settled {
            return true;
        }
    }
    false
}

/// The cosines and sines that make pairs of columns orthogonal, and whether they all nearly were.
#[inline(always)]
fn rotations([aa, bb, ab]: [f64x4; 3]) -> ([f64; TABLES], [f64; TABLES], bool) {
    let gap = bb - aa;
    let leg = gap.abs() + (gap * gap + 4.0 * ab * ab).sqrt() + f64::MIN_POSITIVE;
    let tan = (2.0 * ab / leg).flipsign(gap);
    let cos = 1.0 / (1.0 + tan * tan).sqrt();
    let within = |cosine: f64| (ab * ab).simd_le(cosine * cosine * aa * bb);
    // Columns of equal length turn far for a tiny cosine, and stir up the pairs before them.
    let small = within(SETTLED) & (tan.abs().simd_lt(f64x4::splat(1e-6)) | within(1e-14));
    (cos.to_array(), (cos * tan).to_array(), small.all())
}

/// Eight running sums, because the compiler may not reorder one.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [-0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|i| lanes[i] += a[i] * b[i]);
    }
    let mut sums = [lanes[0] + lanes[4], lanes[1] + lanes[5], lanes[2] + lanes[6], lanes[3] + lanes[7]];
    for (i, (a, b)) in a_rest.iter().zip(b_rest).enumerate() {
        sums[i % 4] += a * b;
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}
