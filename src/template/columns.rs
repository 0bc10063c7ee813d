//! A set of frames as one matrix of columns for each part of a recipe.

use faer::{Col, Mat, MatRef};
use rayon::prelude::*;

use super::recipe::Part;
use super::{PatchSelection, Recipe};
use crate::face::{Digest, FeatureMap, Frame, Layer, Visibility};

/// A patch whose values spread less than this is flat: what is left is rounding.
const FLAT: f32 = 1e-3;
/// A patch that shows in fewer than one frame in this many is taken for covered in all.
const RARELY: usize = 4;

/// A probe of a few dimensions gains nothing from more frames than this.
const PROBED: usize = 64;

/// One frame, cut up by a recipe.
pub(crate) struct View {
    pub digest: Digest,
    /// By part; `None` where the patch is flat or covered.
    pub(super) cuts: Vec<Option<Cut>>,
}

/// One part of one frame, scaled so that a dim image counts as much as a bright one.
pub(crate) struct Cut {
    /// The unshifted values, of unit length.
    pub column: Vec<f32>,
    /// The same with their margins, before `scale`. Empty in a view that no probe will use.
    pub window: Vec<f32>,
    pub scale: f32,
}

impl View {
    /// The views of a set, in an order of their own, so that the frames' order and repeats change nothing.
    pub fn of_set(recipe: &Recipe, frames: &[Frame]) -> Vec<Self> {
        let mut frames: Vec<&Frame> = frames.iter().collect();
        frames.sort_by_key(|frame| frame.digest());
        frames.dedup_by_key(|frame| frame.digest());
        let visible = match recipe.settings().skip_covered {
            true => Visibility::of_set(&frames),
            false => vec![Visibility::WHOLE; frames.len()],
        };
        let probed = Self::probed(recipe);
        frames
            .par_iter()
            .zip(visible)
            .enumerate()
            .map(|(i, (frame, visible))| Self::new(recipe, frame, visible, i < probed))
            .collect()
    }

    /// How many of a set's views a probe uses. The first are a fair sample, being in the order of their digests.
    pub fn probed(recipe: &Recipe) -> usize {
        recipe.settings().probe_rank.map_or(usize::MAX, |_| PROBED)
    }

    fn new(recipe: &Recipe, frame: &Frame, visible: Visibility, probed: bool) -> Self {
        let settings = recipe.settings();
        let maps = Layer::views(&settings.layers, frame);
        let cut = |part: &Part| {
            let shown = visible.shows(&settings.patches[part.patch], settings.frame);
            shown.then(|| Cut::new(part, &maps[part.layer], settings.layers[part.layer].shift.steps, probed)).flatten()
        };
        Self { digest: frame.digest(), cuts: recipe.parts().iter().map(cut).collect() }
    }

    /// The mean cosine between the unshifted columns that both views have.
    pub fn likeness(&self, other: &Self) -> f32 {
        let shared = self.cuts.iter().zip(&other.cuts).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        let cosine = |(a, b): (&Cut, &Cut)| faer::RowRef::from_slice(&a.column) * faer::ColRef::from_slice(&b.column);
        let (sum, count) = shared.map(cosine).fold((0.0, 0_u16), |(sum, count), cosine| (sum + cosine, count + 1));
        sum / f32::from(count.max(1))
    }
}

impl Cut {
    fn new(part: &Part, map: &FeatureMap, steps: usize, probed: bool) -> Option<Self> {
        let window = part.crop.window(map);
        let mut column = Vec::with_capacity(part.crop.len());
        part.crop.column(&window, [steps; 2]).for_each(|run| column.extend_from_slice(run));
        if column.iter().all(|value| (value - column[0]).abs() <= FLAT) {
            return None;
        }
        let scale = faer::ColRef::from_slice(&column).squared_norm_l2().sqrt().recip();
        column.iter_mut().for_each(|value| *value *= scale);
        Some(Self { column, window: if probed { window } else { Vec::new() }, scale })
    }
}

/// One part of every view that has it, and their columns side by side.
pub(super) struct Columns<'a> {
    pub cuts: Vec<&'a Cut>,
    pub matrix: Mat<f64>,
}

impl<'a> Columns<'a> {
    pub fn of(views: &[&'a View], part: usize) -> Option<Self> {
        let cuts: Vec<&Cut> = views.iter().filter_map(|view| view.cuts[part].as_ref()).collect();
        let length = cuts.first().filter(|_| cuts.len() * RARELY >= views.len())?.column.len();
        let mut matrix = Mat::zeros(length, cuts.len());
        for (j, cut) in cuts.iter().enumerate() {
            matrix.col_as_slice_mut(j).iter_mut().zip(&cut.column).for_each(|(entry, &value)| *entry = value.into());
        }
        Some(Self { cuts, matrix })
    }

    /// The reflection that turns an orthonormal basis within its span, until its first vector is the one
    /// nearest to the mean column. Angles do not change, and the shortlist can go by that vector alone.
    pub fn turn_to_mean(&self, basis: MatRef<'_, f64>) -> Mat<f64> {
        let mean = basis.transpose() * (&self.matrix * Col::<f64>::ones(self.cuts.len()));
        let mut normal = -&mean;
        normal[0] += mean.norm_l2();
        let identity = Mat::identity(basis.ncols(), basis.ncols());
        let length = normal.squared_norm_l2();
        if length > 1e-12 { identity - &normal * normal.transpose() * (2.0 / length) } else { identity }
    }
}

/// The columns of each part of a recipe; `None` where the patch is not selected or shows nothing.
pub(crate) fn patch_columns(recipe: &Recipe, frames: &[Frame], selection: &PatchSelection) -> Vec<Option<Mat<f64>>> {
    let views = View::of_set(recipe, frames);
    let views: Vec<_> = views.iter().collect();
    let columns = |(index, part): (usize, &Part)| selection.contains(part.patch).then(|| Columns::of(&views, index))?;
    recipe.parts().iter().enumerate().map(|part| Some(columns(part)?.matrix)).collect()
}
