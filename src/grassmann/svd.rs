//! The thin singular value decomposition, for tiny matrices as well as large ones.

use faer::{Mat, MatRef};

use super::GeometryError;

/// `matrix = u · diag(values) · vᵀ`, with the values descending.
pub(super) struct Svd {
    pub u: Mat<f64>,
    pub values: Vec<f64>,
    pub v: Mat<f64>,
}

pub(super) fn svd(matrix: MatRef<'_, f64>) -> Result<Svd, GeometryError> {
    let svd = matrix.thin_svd().map_err(|_| GeometryError::NoConvergence)?;
    let values = svd.S().column_vector().iter().copied().collect();
    Ok(Svd { u: svd.U().to_owned(), values, v: svd.V().to_owned() })
}

pub(super) fn singular_values(matrix: MatRef<'_, f64>) -> Result<Vec<f64>, GeometryError> {
    matrix.singular_values().map_err(|_| GeometryError::NoConvergence)
}

/// Multiplies column `j` by `factor(j)`.
pub(super) fn scale_columns(mut matrix: Mat<f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    for j in 0..matrix.ncols() {
        let factor = factor(j);
        matrix.col_as_slice_mut(j).iter_mut().for_each(|value| *value *= factor);
    }
    matrix
}
