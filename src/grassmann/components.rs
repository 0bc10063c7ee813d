//! The leading singular directions of a set of columns, and the set's coordinates along them.

use faer::{Mat, MatRef, Side};

use super::subspace::require_signal;
use super::svd::scale_columns;
use super::{GeometryError, Subspace};

/// Directions weaker than this share of the strongest are rounding noise in single-precision data.
const WEAKEST_SINGULAR_VALUE: f64 = 1e-5;

/// A truncated singular value decomposition of a set of columns.
///
/// It goes through the smaller Gram matrix, so its cost is linear in the longer side.
#[derive(Debug, Clone)]
pub struct Components<'a> {
    columns: MatRef<'a, f64>,
    values: Vec<f64>,
    /// The right singular vectors.
    v: Mat<f64>,
}

impl<'a> Components<'a> {
    /// The `limit` strongest directions of `columns`, or as many as they really span.
    pub fn of(columns: MatRef<'a, f64>, limit: usize) -> Result<Self, GeometryError> {
        let tall = columns.nrows() >= columns.ncols();
        let gram = if tall { columns.transpose() * columns } else { columns * columns.transpose() };
        require_signal(gram.as_ref())?;
        let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(|_| GeometryError::NoConvergence)?;
        let descending = eigen.S().column_vector().reverse_rows();
        let weakest = descending[0].sqrt() * WEAKEST_SINGULAR_VALUE;
        let values: Vec<f64> =
            descending.iter().map(|square| square.sqrt()).take_while(|&value| value > weakest).take(limit).collect();
        if values.is_empty() {
            return Err(GeometryError::Empty);
        }
        let vectors = eigen.U().reverse_cols().subcols(0, values.len());
        let v =
            if tall { vectors.to_owned() } else { scale_columns(columns.transpose() * vectors, |j| values[j].recip()) };
        Ok(Self { columns, values, v })
    }

    /// The singular values, descending.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The weights that mix the columns into the orthonormal directions, one direction to a column.
    pub fn weights(&self) -> Mat<f64> {
        scale_columns(self.v.clone(), |j| self.values[j].recip())
    }

    /// The span of the directions.
    pub fn subspace(&self) -> Subspace {
        Subspace::gram_schmidt(self.columns * self.weights())
    }

    /// Each column of the set, written along the directions.
    pub(super) fn coordinates(&self) -> Mat<f64> {
        scale_columns(self.v.clone(), |j| self.values[j]).transpose().to_owned()
    }

    /// Carries a subspace of the coordinate space back to the space of the columns.
    pub(super) fn lift(&self, subspace: &Subspace) -> Subspace {
        Subspace::gram_schmidt(self.columns * (self.weights() * subspace.basis()))
    }
}
