//! A set of frames as one matrix of columns for each part of a recipe.

use faer::Mat;
use rayon::prelude::*;

use super::Recipe;
use super::recipe::Part;
use crate::face::{FeatureMap, Frame, Layer};

/// A patch whose values spread less than this is flat: what is left is rounding.
const FLAT: f32 = 1e-3;

/// The frames of a set as each layer sees them.
pub(super) struct Views<'a> {
    recipe: &'a Recipe,
    /// By frame, then layer.
    maps: Vec<Vec<FeatureMap>>,
}

/// One part of every frame in which it is not flat.
pub(super) struct Columns {
    /// Unit-length columns, so that a dim image counts as much as a bright one.
    pub matrix: Mat<f64>,
    /// Each column's window, on the same scale.
    pub windows: Vec<Vec<f32>>,
}

impl<'a> Views<'a> {
    /// Neither the order of the frames nor their repeats change the result.
    pub fn new(recipe: &'a Recipe, frames: &[Frame]) -> Self {
        let mut frames: Vec<&Frame> = frames.iter().collect();
        frames.sort_by_key(|frame| frame.digest());
        frames.dedup_by_key(|frame| frame.digest());
        let layers = &recipe.settings().layers;
        Self { recipe, maps: frames.par_iter().map(|frame| Layer::views(layers, frame)).collect() }
    }

    /// `None` if the part is flat in every frame.
    pub fn columns(&self, part: &Part) -> Option<Columns> {
        let middle = [self.recipe.settings().layers[part.layer].shift.steps; 2];
        let (mut columns, mut windows) = (Vec::new(), Vec::new());
        for maps in &self.maps {
            let mut window = part.crop.window(&maps[part.layer]);
            let mut column = part.crop.column(&window, middle).collect::<Vec<_>>().concat();
            if column.iter().any(|value| (value - column[0]).abs() > FLAT) {
                let scale = faer::ColRef::from_slice(&column).norm_l2().recip();
                column.iter_mut().chain(&mut window).for_each(|value| *value *= scale);
                columns.push(column);
                windows.push(window);
            }
        }
        let matrix = Mat::from_fn(part.crop.len(), columns.len(), |i, j| f64::from(columns[j][i]));
        (!windows.is_empty()).then_some(Columns { matrix, windows })
    }
}
