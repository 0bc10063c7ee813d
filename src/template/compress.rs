//! Enrolment: one compressed subspace for each patch of a set, and one for its embeddings.

use rayon::prelude::*;

use super::basis::quantise;
use super::columns::Columns;
use super::likeness;
use super::recipe::Part;
use super::span::{self, Report};
use super::{Bases, Compression, EmbeddingSpace, Recipe, SetError, View};
use crate::features::{Sample, Shading};
use crate::grassmann::GeometryError;

/// What is stored of one subject.
#[derive(Debug, Clone)]
pub struct Template {
    /// By part of the recipe; `None` where the images showed nothing.
    pub(crate) parts: Vec<Option<Bases>>,
    /// `None` if the recipe has no embedding, or the network saw no face in any image.
    pub(crate) embedding: Option<EmbeddingSpace>,
    /// The mean of its images'. Templates of format 1 have none.
    pub(crate) shading: Option<Shading>,
    /// By patch, how much its images look like a face, or 0 where that is unknown. Templates of format 1 have none.
    pub(crate) likeness: Option<Vec<f32>>,
    /// Whether its images could not be shown to be of one person, so that a match needs a wider margin.
    pub(crate) is_unconfirmed: bool,
    pub(super) bits: u8,
}

impl Template {
    /// Compresses a set of samples, or of frames alone. The same ones, in any order, give the same template.
    pub fn new(recipe: &Recipe, set: &[impl Into<Sample> + Clone]) -> Result<(Self, Report), SetError> {
        Self::of_set(recipe, &View::of_set(recipe, set))
    }

    pub(crate) fn of_set(recipe: &Recipe, views: &[View]) -> Result<(Self, Report), SetError> {
        let views: Vec<_> = views.iter().collect();
        let (compressed, likeness) = rayon::join(
            || Self::of_views(recipe, &views, recipe.settings().compression),
            || likeness::of_enrolment(recipe, &views),
        );
        compressed.map(|(template, report)| (Self { likeness, ..template }, report))
    }

    /// A made-up subject, as a distractor in a test or a benchmark: patch `i` is that of `source(i)`, and so is an
    /// equal share of the embedding.
    pub fn mosaic<'a>(recipe: &Recipe, source: impl FnMut(usize) -> &'a Self) -> Self {
        let sources: Vec<_> = (0..recipe.settings().patches.len()).map(source).collect();
        let parts = recipe.parts().iter().enumerate().map(|(index, part)| sources[part.patch].parts[index].clone());
        let embeddings: Vec<_> = sources.iter().filter_map(|source| source.embedding.as_ref()).collect();
        let (embedding, shading) = (EmbeddingSpace::mosaic(&embeddings), sources[0].shading);
        let likeness = sources.iter().enumerate().map(|(patch, one)| Some(one.likeness.as_ref()?[patch])).collect();
        Self {
            parts: parts.collect(),
            embedding,
            shading,
            likeness,
            is_unconfirmed: false,
            bits: recipe.settings().bits,
        }
    }

    /// The subspaces alone, which is enough to tell whether other images match them.
    pub(crate) fn of_views(recipe: &Recipe, views: &[&View], method: Compression) -> Result<(Self, Report), SetError> {
        let settings = recipe.settings();
        let compress = |(index, part): (usize, &Part)| {
            let Some(columns) = Columns::of(recipe, views, index) else { return Ok(None) };
            let (basis, report) =
                span::compress(columns.matrix.as_ref(), method, recipe.template_rank(part), settings.splits)?;
            Ok((quantise(basis.as_ref(), &part.crop, settings.bits), report).into())
        };
        let compressed: Vec<_> =
            recipe.parts().par_iter().enumerate().map(compress).collect::<Result<_, GeometryError>>()?;
        // What is no face must never be stored, since it would match everything else that is none.
        let faces = views.iter().filter_map(|view| view.embedding.as_ref()).filter(|one| one.shows_a_face());
        let (embedding, embedding_report) = EmbeddingSpace::new(settings, faces)?.unzip();

        let report = compressed.iter().flatten().map(|(_, report)| report.clone()).reduce(Report::merge);
        let parts = compressed.into_iter().map(|part| part.map(|(bases, _)| bases)).collect();
        let shading = Some(Shading::mean(views.iter().map(|view| &view.shading)));
        Ok((
            Self { parts, embedding, shading, likeness: None, is_unconfirmed: false, bits: settings.bits },
            report.or(embedding_report).ok_or(SetError::NoDetail)?,
        ))
    }
}
