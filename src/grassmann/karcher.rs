//! The Karcher mean of subspaces, and the compression of a set of columns that is built on it.

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Components, GeometryError, Subspace, exp, log, principal_vectors};

/// An illumination space has about nine dimensions (Basri and Jacobs). Halves of a long set that
/// kept many more would share directions by chance alone.
const HALF_RANK: usize = 10;

/// When the descent of Algorithm 2 stops.
#[derive(Debug, Clone, Copy)]
pub struct Convergence {
    /// The length of the mean tangent, in radians, under which the mean is reached.
    pub tolerance: f64,
    /// The most steps to take.
    pub max_iterations: usize,
}

impl Default for Convergence {
    fn default() -> Self {
        Self { tolerance: 1e-10, max_iterations: 200 }
    }
}

/// A mean, and how the descent to it went.
#[derive(Debug, Clone)]
pub struct KarcherMean {
    /// The mean, or the last estimate of it.
    pub subspace: Subspace,
    /// The steps taken.
    pub iterations: usize,
    /// Whether the tolerance was met within the allowed steps.
    pub converged: bool,
}

/// The random splits of Algorithm 3.
#[derive(Debug, Clone, Copy)]
pub struct Splits {
    /// How many times the set is halved: the paper's `t`.
    pub count: usize,
    /// The same seed and columns give the same result.
    pub seed: u64,
}

/// Algorithm 2: the subspace with the least summed squared geodesic distance to `points`.
pub fn karcher_mean(points: &[Subspace], stop: Convergence) -> Result<KarcherMean, GeometryError> {
    descend(points.first().ok_or(GeometryError::Empty)?.clone(), points, stop)
}

/// Steps 2 to 4 of Algorithm 2, from any first estimate.
fn descend(mut mean: Subspace, points: &[Subspace], stop: Convergence) -> Result<KarcherMean, GeometryError> {
    let mut iterations = 0;
    loop {
        let mut tangent = Mat::<f64>::zeros(mean.ambient(), mean.rank());
        for point in points {
            tangent += log(&mean, point)?;
        }
        tangent /= points.len() as f64;
        let converged = tangent.squared_norm_l2().sqrt() < stop.tolerance;
        if converged || iterations == stop.max_iterations {
            return Ok(KarcherMean { subspace: mean, iterations, converged });
        }
        mean = exp(&mean, tangent.as_ref())?;
        iterations += 1;
    }
}

/// Algorithm 3: the `rank` directions that random halves of a set agree on.
///
/// It needs `2 · rank` independent columns, and works in the set's own coordinates, so only its
/// first and last steps depend on the length of a column.
pub fn karcher_representation(
    columns: MatRef<'_, f64>,
    rank: usize,
    splits: Splits,
    stop: Convergence,
) -> Result<KarcherMean, GeometryError> {
    let components = Components::of(columns, 4 * HALF_RANK.max(rank))?;
    let coordinates = components.coordinates();
    if coordinates.nrows() < 2 * rank {
        return Err(GeometryError::TooFewColumns { needed: 2 * rank, found: coordinates.nrows() });
    }
    let mut order: Vec<usize> = (0..columns.ncols()).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(splits.seed);
    let mut points = Vec::with_capacity(splits.count);
    for _ in 0..splits.count {
        order.shuffle(&mut rng);
        if let Some([first, second]) = halves(coordinates.as_ref(), &order, rank) {
            let shared = principal_vectors(&first, &second)?.left;
            points.push(Subspace::from_orthonormal(shared.subcols(0, rank).to_owned()));
        }
    }
    if points.is_empty() {
        return Err(GeometryError::Empty);
    }
    // The leading singular directions lie near the mean, so the descent from there is short.
    let mean = descend(Subspace::from_orthonormal(Mat::identity(coordinates.nrows(), rank)), &points, stop)?;
    Ok(KarcherMean { subspace: components.lift(&mean.subspace), ..mean })
}

/// The spans of two equal halves of the columns, taken in `order`. `None` if repeats leave one short of `rank`.
fn halves(columns: MatRef<'_, f64>, order: &[usize], rank: usize) -> Option<[Subspace; 2]> {
    // Two halves whose ranks sum to more than the whole would intersect whatever the data.
    let half_rank = HALF_RANK.max(rank).min(columns.nrows() / 2);
    let span = |half: &[usize]| {
        let half = Mat::from_fn(columns.nrows(), half.len(), |i, j| columns[(i, half[j])]);
        let span = match half.ncols() <= half_rank {
            true => Subspace::gram_schmidt(half),
            false => Components::of(half.as_ref(), half_rank).ok()?.subspace(),
        };
        (span.rank() >= rank).then_some(span)
    };
    let (first, second) = order.split_at(order.len() / 2);
    Some([span(first)?, span(&second[..first.len()])?])
}
