//! The shift search: one shift for the whole face, which each patch may leave at a price.

use crate::template::Overlaps;

/// The best shift for each patch of a layer, as an index into its overlaps.
pub(super) fn best_shifts(patches: &[Overlaps], price: f32) -> Vec<usize> {
    let count = patches.first().map_or(1, |overlaps| overlaps.count);
    if count == 1 {
        return vec![0; patches.len()];
    }
    let side = count.isqrt();
    crate::simd::widest(
        #[inline(always)]
        || {
            let mut angles = Vec::with_capacity(patches.len());
            for overlaps in patches {
                angles.push(rough_angles(overlaps));
            }
            let mut total = vec![0.0; count];
            for angles in &angles {
                let relaxed = relax_and_transpose(&relax_and_transpose(angles, side, price), side, price);
                total.iter_mut().zip(relaxed).for_each(|(total, cost)| *total += cost);
            }
            let face = least(total.into_iter());
            let squared = |a: usize, b: usize| a.abs_diff(b).pow(2) as f32;
            let prices: Vec<f32> = (0..side)
                .flat_map(|y| (0..side).map(move |x| price * (squared(x, face % side) + squared(y, face / side))))
                .collect();
            angles.iter().map(|angles| least(angles.iter().zip(&prices).map(|(angle, price)| angle + price))).collect()
        },
    )
}

/// The minimal angle of every matrix, well enough to choose between them.
///
/// With `A = MMᵀ`, the eighth root of `‖A²‖²` is the largest singular value plus a trace of the others.
#[inline(always)]
fn rough_angles(overlaps: &Overlaps) -> Vec<f32> {
    let Overlaps { count, rows, columns, .. } = *overlaps;
    let mut gram = vec![0.0; rows * rows * count];
    let lower = || (0..rows).flat_map(|i| (0..=i).map(move |j| (i, j)));
    for (i, j) in lower() {
        for k in 0..columns {
            add_products(&mut gram[(i * rows + j) * count..], overlaps.entry(i, k), overlaps.entry(j, k), 1.0);
        }
    }
    let entry = |i: usize, j: usize| &gram[(i.max(j) * rows + i.min(j)) * count..][..count];
    let (mut power, mut square) = (vec![0.0; count], vec![0.0; count]);
    for (i, j) in lower() {
        square.fill(0.0);
        for k in 0..rows {
            add_products(&mut square, entry(i, k), entry(j, k), 1.0);
        }
        add_products(&mut power, &square, &square, if i == j { 1.0 } else { 2.0 });
    }
    // Arccos to within 0.002, in a form that vectorises.
    let arccos = |x: f32| (1.0 - x).max(0.0).sqrt() * (std::f32::consts::FRAC_PI_2 - 0.2 * x + 0.046 * x * x);
    let mut angles = vec![0.0; count];
    angles.iter_mut().zip(power).for_each(|(angle, power)| *angle = arccos((power as f32).sqrt().sqrt().sqrt()));
    angles
}

#[inline(always)]
fn add_products(sums: &mut [f64], a: &[f64], b: &[f64], weight: f64) {
    sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += weight * a * b);
}

/// Each cost becomes the least that is reachable along its column, price included.
#[inline(always)]
fn relax_and_transpose(costs: &[f32], side: usize, price: f32) -> Vec<f32> {
    let mut relaxed = vec![f32::MAX; costs.len()];
    for (x, out) in relaxed.chunks_exact_mut(side).enumerate() {
        for from in 0..side {
            let (cost, from) = (costs[from * side + x], from as f32);
            for (y, out) in (0_u16..).zip(out.iter_mut()) {
                let reached = cost + price * (f32::from(y) - from) * (f32::from(y) - from);
                *out = if reached < *out { reached } else { *out };
            }
        }
    }
    relaxed
}

#[inline(always)]
fn least(costs: impl Iterator<Item = f32>) -> usize {
    costs.enumerate().fold((0, f32::MAX), |best, cost| if cost.1 < best.1 { cost } else { best }).0
}
