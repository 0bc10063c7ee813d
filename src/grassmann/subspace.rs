//! A point on a Grassmannian, held as an orthonormal basis.

use faer::{Mat, MatRef};

use super::jacobi::dot;
use super::{Components, GeometryError};

/// A linear subspace of ℝⁿ with at least one dimension. Its basis is orthonormal by construction.
#[derive(Debug, Clone)]
pub struct Subspace {
    basis: Mat<f64>,
}

impl Subspace {
    /// The span of some columns. Column-pivoted QR reveals the rank, so zero, repeated and
    /// dependent columns add nothing.
    pub fn span(columns: MatRef<'_, f64>) -> Result<Self, GeometryError> {
        // Well-conditioned columns, the usual case, are several times quicker through their Gram matrix.
        if let Ok(components) = Components::of(columns, usize::MAX)
            && components.values().len() == columns.ncols()
        {
            return Ok(components.subspace());
        }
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

    /// Quicker than [`span`](Self::span) for a few well-conditioned columns. It keeps their order and
    /// drops those that depend on earlier ones.
    pub(super) fn gram_schmidt(mut basis: Mat<f64>) -> Self {
        let mut kept = 0;
        let mut column = vec![0.0; basis.nrows()];
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for j in 0..basis.ncols() {
                    column.copy_from_slice(basis.col_as_slice(j));
                    let whole = dot(&column, &column);
                    for earlier in (0..kept).map(|i| basis.col_as_slice(i)) {
                        let overlap = dot(earlier, &column);
                        column.iter_mut().zip(earlier).for_each(|(value, along)| *value -= overlap * along);
                    }
                    let left = dot(&column, &column);
                    if left > 1e-10 * whole {
                        let scale = left.sqrt().recip();
                        basis
                            .col_as_slice_mut(kept)
                            .iter_mut()
                            .zip(&column)
                            .for_each(|(out, value)| *out = value * scale);
                        kept += 1;
                    }
                }
            },
        );
        basis.truncate(basis.nrows(), kept);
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
