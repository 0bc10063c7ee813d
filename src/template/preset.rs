//! The two starting points for a recipe.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Calibration, Compression, EmbeddingSettings, FalseMatchRate, RECIPE_VERSION, Recipe, Settings};
use crate::features::{Layer, Normalisation, Patch, Shift};
use crate::grassmann::Metric;
use crate::registration::Alignment;

const GRID_NAMES: [&str; 9] =
    ["left-eye", "bridge", "right-eye", "left-cheek", "nose", "right-cheek", "left-jaw", "lips", "right-jaw"];

/// The paper gives its patches' sizes but not their places; this frame is the one that they fit.
const PAPER_FRAME: [usize; 2] = [105, 120];
const PAPER_PATCHES: [(&str, [usize; 4]); 6] = [
    ("left-eye", [1, 18, 41, 21]),
    ("right-eye", [63, 18, 41, 21]),
    ("left-cheek", [0, 44, 37, 31]),
    ("nose", [33, 18, 39, 59]),
    ("right-cheek", [68, 44, 37, 31]),
    ("lips", [23, 72, 59, 41]),
];

/// A named recipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// The most accurate recipe that we know.
    #[default]
    Default,
    /// The paper as written: raw pixels, its six patches, no shift search, every probe image kept.
    Paper,
}

impl Preset {
    /// The preset with no overrides. [`RecipeRequest`](super::RecipeRequest) makes any other recipe.
    pub fn recipe(self, alignment: Alignment) -> Recipe {
        // Every enrolment asks for one.
        static RECIPES: [[OnceLock<Recipe>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
        let check = || self.settings(alignment).try_into().expect("the presets are valid");
        RECIPES[self as usize][alignment as usize].get_or_init(check).clone()
    }

    pub(super) fn settings(self, alignment: Alignment) -> Settings {
        let frame = [84, 96];
        let [width, height] = frame.map(|side| side / 3);
        let cell = |(i, name)| Patch::rectangle(name, [i % 3 * width, i / 3 * height, width, height]);
        let coarse = Layer {
            spacing: 5,
            // Photos vary more in pose than in light, and aligned crops the other way round.
            weight: if alignment == Alignment::Detect { 0.6 } else { 0.2 },
            shift: Shift { steps: 2, pixels: 2, price: 0.05 },
            ..Layer::plain(Normalisation::Edges, [63, 72])
        };
        let fine = Layer {
            weight: 1.0 - coarse.weight,
            shift: Shift { steps: 3, pixels: 1, price: 0.05 },
            ..Layer::plain(Normalisation::Contrast, [63, 72])
        };
        let default = Settings {
            version: RECIPE_VERSION,
            embedding: (alignment == Alignment::Detect).then(EmbeddingSettings::default),
            alignment,
            frame,
            layers: vec![fine, coarse],
            patches: GRID_NAMES.into_iter().enumerate().map(cell).collect(),
            compression: Compression::Karcher,
            rank: 4,
            splits: 10,
            probe_rank: Some(4),
            bits: 8,
            metric: Metric::MinimalAngle,
            angles: None,
            false_match_rate: FalseMatchRate::default(),
            calibration: Some(calibration(alignment)),
            skip_covered: true,
            keep_frames: true,
        };
        match self {
            Self::Default => default,
            Self::Paper => Settings {
                frame: PAPER_FRAME,
                layers: vec![Layer::plain(Normalisation::None, PAPER_FRAME)],
                patches: PAPER_PATCHES.map(|(name, rectangle)| Patch::rectangle(name, rectangle)).into(),
                embedding: None,
                probe_rank: None,
                // Raw pixels meet at angles as small as the rounding of 8 bits.
                bits: 16,
                calibration: None,
                skip_covered: false,
                ..default
            },
        }
    }
}

/// From `eval::calibration::fit` on Yale B as it is and strongly blurred, both CMU PIE sets, ORL and
/// Caltech faces, with left and right averaged.
fn calibration(alignment: Alignment) -> Calibration {
    let (mean, spread, [eye, bridge, cheek, nose, jaw, lips]) = match alignment {
        Alignment::Aligned => (
            [1.74, -0.28, -0.26, 0.34, -2.08, -0.17, -0.26, -0.01],
            [-1.38, -0.08, -0.17, 0.62, -0.36, -0.09, -0.02, -0.29],
            [-0.06, -0.06, 0.05, -0.05, 0.11, -0.1],
        ),
        Alignment::Detect => (
            [1.33, -0.25, -0.26, 0.46, -1.79, -0.14, -0.21, -0.01],
            [-1.31, -0.16, -0.21, 0.42, -0.23, 0.03, 0.05, -0.28],
            [-0.08, -0.05, 0.11, -0.1, 0.1, -0.12],
        ),
    };
    let offsets = [eye, bridge, eye, cheek, nose, cheek, jaw, lips, jaw];
    Calibration {
        mean,
        patches: GRID_NAMES.map(String::from).into_iter().zip(offsets).collect(),
        spread,
        doubt: Calibration::DOUBT,
    }
}
