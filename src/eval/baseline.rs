//! The paper's benchmark (section 2.6): image-to-image correlation, with no geometry.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use crate::features::Sample;
use crate::template::{PatchSelection, Recipe, patch_columns};

/// The columns of one set, centred and scaled so that their products are Pearson correlations.
#[derive(Debug, Clone)]
pub struct Correlated(Mat<f64>);

/// A set of samples as the baseline sees it: the same patches that a template is made from.
#[derive(Debug, Clone)]
pub struct Baseline(Vec<Option<Correlated>>);

impl Correlated {
    /// One image to a column. A constant column correlates with nothing.
    pub fn new(columns: MatRef<'_, f64>) -> Self {
        let mut standard = columns.to_owned();
        for j in 0..standard.ncols() {
            let column = standard.col_as_slice_mut(j);
            let mean = column.iter().sum::<f64>() / column.len() as f64;
            column.iter_mut().for_each(|value| *value -= mean);
            let length = faer::ColRef::from_slice(column).norm_l2();
            let scale = if length > 0.0 { length.recip() } else { 0.0 };
            column.iter_mut().for_each(|value| *value *= scale);
        }
        Self(standard)
    }

    /// `S(X, Y)`: half the sum, over the images of both sets, of each one's best correlation with the other set.
    ///
    /// These are two single sums, as in the slides; the paper prints a double one.
    pub fn similarity(&self, other: &Self) -> f64 {
        let mut correlations = Mat::zeros(self.0.ncols(), other.0.ncols());
        matmul(&mut correlations, Accum::Replace, self.0.transpose(), &other.0, 1.0, Par::Seq);
        let best = |matrix: MatRef<'_, f64>| matrix.col_iter().filter_map(|column| column.max()).sum::<f64>();
        (best(correlations.as_ref()) + best(correlations.transpose())) / 2.0
    }

    /// One less the mean best correlation: 0 for equal sets, whatever their size.
    pub fn distance(&self, other: &Self) -> f64 {
        1.0 - 2.0 * self.similarity(other) / (self.0.ncols() + other.0.ncols()) as f64
    }
}

impl Baseline {
    /// `None` if no selected patch has any detail.
    pub fn new(recipe: &Recipe, samples: &[impl Into<Sample> + Clone], selection: &PatchSelection) -> Option<Self> {
        let columns = patch_columns(recipe, samples, selection);
        let parts: Vec<_> = columns.into_iter().map(|columns| Some(Correlated::new(columns?.as_ref()))).collect();
        parts.iter().any(Option::is_some).then_some(Self(parts))
    }

    /// The mean distance of the patches that both sets show; infinite if there is none.
    pub fn distance(&self, other: &Self) -> f64 {
        let shared = self.0.iter().zip(&other.0).filter_map(|(x, y)| Some(x.as_ref()?.distance(y.as_ref()?)));
        let (sum, count) = shared.fold((0.0, 0.0), |(sum, count), distance| (sum + distance, count + 1.0));
        if count > 0.0 { sum / count } else { f64::INFINITY }
    }
}
