//! The one-sided Jacobi SVD (Hestenes), for the tiny matrices on which a general solver spends its time setting up.

use faer::{Mat, MatRef};

use super::svd::Svd;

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
    let columns = flat.len() / height;
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        // Pairs with the same sum of places share no column, so the processor overlaps their rotations.
        for sum in 1..(2 * columns).saturating_sub(2) {
            for i in (sum + 1).saturating_sub(columns)..sum.div_ceil(2) {
                let (before, after) = flat.split_at_mut((sum - i) * height);
                settled &= rotate(&mut before[i * height..][..height], &mut after[..height], rows);
            }
        }
        if settled {
            let lengths = flat.chunks_exact(height).map(|column| dot(&column[..rows], &column[..rows]).sqrt());
            let mut order: Vec<_> = lengths.zip(0..).collect();
            order.sort_by(|a, b| b.0.total_cmp(&a.0));
            return Some(order);
        }
    }
    None
}

/// Makes two columns orthogonal, and says whether they nearly were.
#[inline]
fn rotate(a: &mut [f64], b: &mut [f64], rows: usize) -> bool {
    let (mut aa, mut bb, mut ab) = (0.0, 0.0, 0.0);
    for (a, b) in a[..rows].iter().zip(&b[..rows]) {
        (aa, bb, ab) = (aa + a * a, bb + b * b, ab + a * b);
    }
    if ab * ab <= f64::EPSILON * f64::EPSILON * aa * bb {
        return true;
    }
    let gap = bb - aa;
    let tan = 2.0 * ab / (gap + (gap * gap + 4.0 * ab * ab).sqrt().copysign(gap));
    let cos = (1.0 + tan * tan).sqrt().recip();
    let sin = cos * tan;
    a.iter_mut().zip(b).for_each(|(a, b)| (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b));
    // Columns of equal length turn far for a tiny cosine, and stir up the pairs before them.
    ab * ab <= SETTLED * SETTLED * aa * bb && (tan.abs() < 1e-6 || ab * ab <= 1e-28 * aa * bb)
}

/// Eight running sums, because the compiler may not reorder one.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|i| lanes[i] += a[i] * b[i]);
    }
    let sums = [lanes[0] + lanes[4], lanes[1] + lanes[5], lanes[2] + lanes[6], lanes[3] + lanes[7]];
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}
