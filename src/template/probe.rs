//! A probe set, encoded once for any number of comparisons.

use std::sync::{Arc, OnceLock};

use faer::Mat;
use rayon::prelude::*;

use super::basis::{LONGEST, round};
use super::columns::Columns;
use super::recipe::Part;
use super::span::turn_to_mean;
use super::{Bases, EmbeddingSpace, Feature, PatchSelection, Recipe, SetError, View};
use crate::features::{Sample, Shading};
use crate::grassmann::Components;

/// The subspace of each patch of a set, at every shift that the recipe allows, and that of its embeddings.
/// Clones are cheap.
#[derive(Debug, Clone)]
pub struct Probe {
    pub(crate) recipe: Recipe,
    /// By part of the recipe; `None` where the patch is not selected or shows nothing. Shifts are by rows.
    pub(crate) parts: Arc<[Option<Bases>]>,
    pub(crate) embedding: Option<EmbeddingSpace>,
    /// Each image's.
    pub(crate) shadings: Arc<[Shading]>,
    /// By part: a column for each image, which is its direction in the part's basis, or zero if it lacks the part.
    pub(super) images: Arc<[Option<Mat<f64>>]>,
    pub(super) likeness: Arc<OnceLock<Vec<Option<f64>>>>,
}

impl Probe {
    /// Encodes the selected features of a set of samples, or of frames alone.
    pub fn new(
        recipe: &Recipe,
        set: &[impl Into<Sample> + Clone],
        selection: &PatchSelection,
    ) -> Result<Self, SetError> {
        Self::of_views(recipe, &View::of_set(recipe, set).iter().collect::<Vec<_>>(), selection)
    }

    pub(crate) fn of_views(recipe: &Recipe, views: &[&View], selection: &PatchSelection) -> Result<Self, SetError> {
        let views = &views[..views.len().min(View::probed(recipe))];
        let encode = |(index, part): (usize, &Part)| {
            let columns = selection.contains(part.patch).then(|| Columns::of(recipe, views, index)).flatten();
            columns.map(|columns| shifted(recipe, part, &columns, views.len())).transpose()
        };
        let parts: Vec<_> = recipe.parts().par_iter().enumerate().map(encode).collect::<Result<_, _>>()?;
        let (parts, images): (Vec<_>, Vec<_>) = parts.into_iter().map(Option::unzip).unzip();
        let embeddings = views.iter().filter_map(|view| view.embedding.as_ref());
        let embeddings = embeddings.filter(|_| selection.has(Feature::Embedding));
        if parts.iter().all(Option::is_none) && !embeddings.clone().any(|one| one.shows_a_face()) {
            return Err(SetError::NoDetail);
        }
        let embedding = EmbeddingSpace::new(recipe.settings(), embeddings)?.map(|(space, _)| space);
        let shadings: Arc<[Shading]> = views.iter().map(|view| view.shading).collect();
        Ok(Self {
            recipe: recipe.clone(),
            parts: parts.into(),
            embedding,
            shadings,
            images: images.into(),
            likeness: Arc::default(),
        })
    }
}

/// Mixes whole windows with the weights found at zero shift, so every shift is a plain copy. Also gives the
/// direction of each of the set's `images` in that basis.
fn shifted(recipe: &Recipe, part: &Part, columns: &Columns, images: usize) -> Result<(Bases, Mat<f64>), SetError> {
    let settings = recipe.settings();
    let weights = Components::of(columns.matrix.as_ref(), settings.probe_rank.unwrap_or(usize::MAX))?.weights();
    let (rank, most) = (weights.ncols(), part.crop.len() - recipe.template_rank(part));
    if rank > most {
        return Err(SetError::TooManyImages { patch: settings.patches[part.patch].name.clone(), rank, most });
    }
    let weights = &weights * turn_to_mean(columns.matrix.as_ref(), (&columns.matrix * &weights).as_ref());
    let mix = |weights: faer::ColRef<'_, f64>| {
        let mut mixed = vec![0.0; columns.windows.iter().map(|(window, _)| window.len()).min().unwrap_or(0)];
        for (&(window, scale), &weight) in columns.windows.iter().zip(weights.iter()) {
            let weight = weight as f32 * scale;
            mixed.iter_mut().zip(window).for_each(|(sum, value)| *sum += weight * value);
        }
        let scale = LONGEST as f32 / faer::ColRef::from_slice(&mixed).squared_norm_l2().sqrt();
        mixed.iter().map(|value| round(value * scale)).collect::<Vec<_>>()
    };
    let windows: Vec<_> = weights.col_iter().map(mix).collect();
    let side = settings.layers[part.layer].shift.side();
    let fill = |j: usize, shift: [usize; 2], values: &mut [i16]| part.crop.copy_column(&windows[j], shift, values);
    let (coordinates, mut directions) =
        ((&columns.matrix * &weights).transpose() * &columns.matrix, Mat::zeros(rank, images));
    for (column, &image) in coordinates.col_iter().zip(&columns.views) {
        directions.col_mut(image).copy_from(column / column.norm_l2().max(f64::MIN_POSITIVE));
    }
    Ok((Bases::new(side, rank, &part.crop, fill), directions))
}
