//! Geometry of the Grassmann manifold: subspaces, principal angles, geodesics and means.
//!
//! Algorithm numbers are those of Chang, Peterson and Kirby, "Feature Patch Illumination Spaces and
//! Karcher Compression for Face Recognition via Grassmannians" (2012). Nothing here knows about images.
//!
//! | In the paper | Here |
//! |---|---|
//! | Algorithm 1 | [`principal_angles`] |
//! | Algorithm 2 | [`karcher_mean`] |
//! | Algorithm 3 | [`karcher_representation`] |
//!
//! ```
//! use facespan::faer::mat;
//! use facespan::grassmann::{Subspace, principal_angles};
//!
//! let floor = Subspace::span(mat![[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]].as_ref())?;
//! let ramp = Subspace::span(mat![[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]].as_ref())?;
//! let angles = principal_angles(&floor, &ramp)?;
//! assert!(angles[0] < 1e-15 && (angles[1].to_degrees() - 45.0).abs() < 1e-12);
//! # Ok::<(), facespan::grassmann::GeometryError>(())
//! ```

mod angles;
mod components;
mod jacobi;
mod karcher;
mod manifold;
mod metric;
mod subspace;
mod svd;

pub use angles::{PrincipalVectors, angles_from_cosines, principal_angles, principal_vectors};
pub use components::Components;
pub use karcher::{Convergence, KarcherMean, Splits, karcher_mean, karcher_representation};
pub use manifold::{dist, exp, log};
pub use metric::Metric;
pub use subspace::Subspace;

/// Why a geometric operation has no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum GeometryError {
    /// There were no columns or points, or every column was zero.
    #[error("there is nothing to span")]
    Empty,
    /// The input held a NaN or an infinity.
    #[error("the input is not finite")]
    NotFinite,
    /// The operands lie in different spaces, or on different Grassmannians.
    #[error("the dimensions differ: {0} and {1}")]
    DimensionMismatch(usize, usize),
    /// Algorithm 3 needs two halves of the wanted rank.
    #[error("{needed} independent columns are needed, and there are {found}")]
    TooFewColumns {
        /// Twice the wanted rank.
        needed: usize,
        /// The numerical rank of the set.
        found: usize,
    },
    /// A matrix decomposition gave up.
    #[error("a matrix decomposition did not converge")]
    NoConvergence,
}

fn same_dimension(left: usize, right: usize) -> Result<(), GeometryError> {
    if left == right { Ok(()) } else { Err(GeometryError::DimensionMismatch(left, right)) }
}
