//! Principal angles and principal vectors between two subspaces.

use faer::{Mat, MatRef};

use super::svd::{singular_values, svd};
use super::{GeometryError, Subspace, same_dimension};

/// The paper turns to sines under 45°, but cosines are good to 1e-13 down to here and cost far less.
const SMALL: f64 = 0.02;

/// The principal angles in radians, ascending; there are as many as the smaller rank.
///
/// This is Algorithm 1 (Knyazev and Argentati): cosines resolve large angles and sines small ones.
pub fn principal_angles(x: &Subspace, y: &Subspace) -> Result<Vec<f64>, GeometryError> {
    same_dimension(x.ambient(), y.ambient())?;
    let (larger, smaller) = if x.rank() >= y.rank() { (x.basis(), y.basis()) } else { (y.basis(), x.basis()) };
    let overlap = larger.transpose() * smaller;
    let mut angles = angles_from_cosines(overlap.as_ref())?;
    let small = angles.partition_point(|&angle| angle < SMALL);
    if small > 0 {
        let nearest = svd(overlap.as_ref())?.v.subcols(0, small).to_owned();
        let sines = singular_values((smaller * &nearest - larger * (overlap * nearest)).as_ref())?;
        // Singular values descend, so the sines come in the opposite order to the cosines.
        for (angle, sine) in angles[..small].iter_mut().zip(sines.iter().rev()) {
            *angle = sine.asin();
        }
        angles.sort_by(f64::total_cmp);
    }
    Ok(angles)
}

/// The principal angles, ascending, from the matrix `XᵀY` of two orthonormal bases alone.
///
/// Angles under about 1e-7 are lost in rounding; [`principal_angles`] resolves them.
pub fn angles_from_cosines(overlap: MatRef<'_, f64>) -> Result<Vec<f64>, GeometryError> {
    let mut angles = singular_values(overlap)?;
    angles.iter_mut().for_each(|cosine| *cosine = cosine.min(1.0).acos());
    Ok(angles)
}

/// Pairs of unit vectors, one from each subspace, that meet at the principal angles. The closest pair comes first.
#[derive(Debug, Clone)]
pub struct PrincipalVectors {
    /// The vectors in the first subspace, as columns.
    pub left: Mat<f64>,
    /// Their partners in the second subspace.
    pub right: Mat<f64>,
}

/// The principal vectors of two subspaces.
pub fn principal_vectors(x: &Subspace, y: &Subspace) -> Result<PrincipalVectors, GeometryError> {
    same_dimension(x.ambient(), y.ambient())?;
    let overlap = svd((x.basis().transpose() * y.basis()).as_ref())?;
    Ok(PrincipalVectors { left: x.basis() * overlap.u, right: y.basis() * overlap.v })
}
