//! The shift search: one shift for the whole face, which each patch may leave at a price.

use super::Overlaps;

/// The widest row of shifts that a recipe allows, rounded up to whole vectors.
const ROW: usize = 16;

/// The best shift for each patch of a layer, as an index into its overlaps.
pub(super) fn best_shifts(patches: &[Overlaps<'_>], price: f32) -> Vec<usize> {
    let count = patches.first().map_or(1, Overlaps::shifts);
    if count == 1 {
        return vec![0; patches.len()];
    }
    let side = count.isqrt();
    let prices: Vec<[f32; ROW]> =
        (0..side).map(|from| std::array::from_fn(|to| price * from.abs_diff(to).pow(2) as f32)).collect();
    let angles: Vec<Vec<f32>> = patches.iter().map(Overlaps::rough_angles).collect();

    let mut total = vec![0.0; count];
    for angles in &angles {
        let mut along_rows = [[0.0; ROW]; ROW];
        for (relaxed, row) in along_rows.iter_mut().zip(angles.chunks_exact(side)) {
            *relaxed = cheapest(row.iter().copied().zip(&prices));
        }
        for (total, prices) in total.chunks_exact_mut(side).zip(&prices) {
            let relaxed = cheapest(prices[..side].iter().copied().zip(&along_rows));
            total.iter_mut().zip(relaxed).for_each(|(total, cost)| *total += cost);
        }
    }
    let face = least(total.into_iter());
    let (across, down) = (&prices[face % side][..side], &prices[face / side][..side]);
    let leaving: Vec<f32> = down.iter().flat_map(|y| across.iter().map(move |x| x + y)).collect();
    angles.iter().map(|angles| least(angles.iter().zip(&leaving).map(|(angle, price)| angle + price))).collect()
}

/// For each place in a row, the least of `cost + row[place]` over the choices.
#[inline]
fn cheapest<'a>(choices: impl Iterator<Item = (f32, &'a [f32; ROW])>) -> [f32; ROW] {
    let mut best = [f32::MAX; ROW];
    for (cost, row) in choices {
        for (best, extra) in best.iter_mut().zip(row) {
            *best = if cost + extra < *best { cost + extra } else { *best };
        }
    }
    best
}

fn least(costs: impl Iterator<Item = f32>) -> usize {
    costs.enumerate().fold((0, f32::MAX), |best, cost| if cost.1 < best.1 { cost } else { best }).0
}
