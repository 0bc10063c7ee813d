//! Enrolment: one compressed subspace for each patch of a set.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::basis::quantise;
use super::columns::Columns;
use super::recipe::Part;
use super::{Bases, Compression, Recipe, SetError, View};
use crate::grassmann::{Components, Convergence, GeometryError, Splits, karcher_representation};
use crate::registration::Frame;

/// The mean is wanted no closer than the 8 bits that it is stored in.
const STOP: Convergence = Convergence { tolerance: 5e-3, max_iterations: 100 };

/// What is stored of one subject.
#[derive(Debug, Clone)]
pub struct Template {
    /// By part of the recipe; `None` where the images showed nothing.
    pub(crate) parts: Vec<Option<Bases>>,
    pub(super) bits: u8,
}

/// How a set was compressed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = CompressionReport)]
pub struct Report {
    /// The method used. It is `svd` where the recipe asks for `karcher` but the set has fewer than twice `rank` images.
    pub compression: Compression,
    /// The highest rank of any patch's subspace.
    pub rank: usize,
    /// The most steps that any patch's Karcher mean took.
    pub iterations: usize,
    /// Whether every Karcher mean settled within its steps.
    pub converged: bool,
}

impl Template {
    /// Compresses a set. The same frames, in any order, give the same template.
    pub fn new(recipe: &Recipe, frames: &[Frame]) -> Result<(Self, Report), SetError> {
        Self::of_views(recipe, &View::of_set(recipe, frames).iter().collect::<Vec<_>>(), recipe.settings().compression)
    }

    /// A made-up subject, as a distractor in a test or a benchmark: patch `i` is that of `source(i)`.
    pub fn mosaic<'a>(recipe: &Recipe, source: impl FnMut(usize) -> &'a Self) -> Self {
        let sources: Vec<_> = (0..recipe.settings().patches.len()).map(source).collect();
        let parts = recipe.parts().iter().enumerate().map(|(index, part)| sources[part.patch].parts[index].clone());
        Self { parts: parts.collect(), bits: recipe.settings().bits }
    }

    pub(crate) fn of_views(recipe: &Recipe, views: &[&View], method: Compression) -> Result<(Self, Report), SetError> {
        let compress = |(index, part)| {
            Columns::of(recipe, views, index).map(|set| compress(recipe, part, method, &set)).transpose()
        };
        let compressed: Vec<_> = recipe.parts().par_iter().enumerate().map(compress).collect::<Result<_, _>>()?;
        let report = compressed.iter().flatten().map(|(_, report)| report.clone()).reduce(Report::merge);
        let parts = compressed.into_iter().map(|part| part.map(|(bases, _)| bases)).collect();
        Ok((Self { parts, bits: recipe.settings().bits }, report.ok_or(SetError::NoDetail)?))
    }
}

impl Report {
    fn merge(self, other: Self) -> Self {
        Self {
            compression: if other.compression == Compression::Karcher { other.compression } else { self.compression },
            rank: self.rank.max(other.rank),
            iterations: self.iterations.max(other.iterations),
            converged: self.converged && other.converged,
        }
    }
}

fn compress(
    recipe: &Recipe,
    part: &Part,
    method: Compression,
    columns: &Columns,
) -> Result<(Bases, Report), GeometryError> {
    let settings = recipe.settings();
    let (matrix, rank) = (columns.matrix.as_ref(), recipe.template_rank(part));
    let splits = Splits { count: settings.splits, seed: 0 };
    let (compression, subspace, iterations, converged) =
        match (method == Compression::Karcher).then(|| karcher_representation(matrix, rank, splits, STOP)) {
            Some(Ok(mean)) => (method, mean.subspace, mean.iterations, mean.converged),
            Some(Err(GeometryError::TooFewColumns { .. } | GeometryError::Empty)) => {
                (Compression::Svd, Components::of(matrix, rank)?.subspace(), 0, true)
            }
            Some(Err(error)) => return Err(error),
            None => (method, Components::of(matrix, rank)?.subspace(), 0, true),
        };
    let basis = subspace.basis() * columns.turn_to_mean(subspace.basis());
    Ok((
        quantise(basis.as_ref(), &part.crop, settings.bits),
        Report { compression, rank: subspace.rank(), iterations, converged },
    ))
}
