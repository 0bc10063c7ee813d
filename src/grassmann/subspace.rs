//! A point on a Grassmannian, held as an orthonormal basis.

use faer::{Mat, MatRef};

use super::GeometryError;

/// A linear subspace of ℝⁿ with at least one dimension. Its basis is orthonormal by construction.
#[derive(Debug, Clone)]
pub struct Subspace {
    basis: Mat<f64>,
}

impl Subspace {
    /// The span of some columns. Column-pivoted QR reveals the rank, so zero, repeated and
    /// dependent columns add nothing.
    pub fn span(columns: MatRef<'_, f64>) -> Result<Self, GeometryError> {
        require_signal(columns)?;
        let qr = columns.col_piv_qr();
        let pivots = qr.thin_R().diagonal().column_vector();
        let noise = pivots[0].abs() * f64::EPSILON * columns.nrows().max(columns.ncols()) as f64 * 8.0;
        let rank = pivots.iter().take_while(|pivot| pivot.abs() > noise).count();
        Ok(Self { basis: qr.compute_thin_Q().subcols(0, rank).to_owned() })
    }

    /// Takes columns that are orthonormal up to rounding.
    pub(super) fn from_orthonormal(basis: Mat<f64>) -> Self {
        Self { basis }
    }

    /// Takes columns that are close to orthonormal and mends them by Gram–Schmidt, keeping their order.
    pub(super) fn from_nearly_orthonormal(mut basis: Mat<f64>) -> Self {
        for j in 0..basis.ncols() {
            let (done, rest) = basis.as_mut().split_at_col_mut(j);
            let mut column = rest.col_mut(0);
            for earlier in done.as_ref().col_iter() {
                let overlap = earlier.transpose() * column.as_ref();
                faer::zip!(&mut column, earlier).for_each(|faer::unzip!(value, along)| *value -= overlap * along);
            }
            let length = column.norm_l2();
            column /= length;
        }
        Self { basis }
    }

    /// An orthonormal basis, one vector to a column.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.basis.as_ref()
    }

    /// The subspace's own dimension: `k` in Gr(k, n).
    pub fn rank(&self) -> usize {
        self.basis.ncols()
    }

    /// The dimension of the surrounding space: `n` in Gr(k, n).
    pub fn ambient(&self) -> usize {
        self.basis.nrows()
    }
}

pub(super) fn require_signal(columns: MatRef<'_, f64>) -> Result<(), GeometryError> {
    if !columns.is_all_finite() {
        Err(GeometryError::NotFinite)
    } else if columns.norm_max() == 0.0 {
        Err(GeometryError::Empty)
    } else {
        Ok(())
    }
}
