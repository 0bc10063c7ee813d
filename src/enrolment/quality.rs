//! How good an enrolled set is, and what to capture next.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::features::{Lighting, Side};
use crate::registration::Frame;
use crate::template::{Recipe, Template};

/// Degrees of variation under which the light has not really moved.
const STILL_LIGHT: f32 = 6.0;
/// The share of the eyes' distance beyond which frames blur each other.
const LOOSE_REGISTRATION: f32 = 0.05;

/// The grade of a subject's images.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Quality {
    /// How many distinct images were usable.
    pub images: usize,
    /// How far the shading varies between them, in degrees. One fixed light gives under 6, and a lamp carried around the face over 15.
    #[schema(example = 24.5)]
    pub light_variation: f32,
    /// How far apart two frames typically lie, as a share of the distance between the eyes.
    #[schema(example = 0.01)]
    pub registration_error: f32,
    /// The patches that were covered, and so cannot be matched.
    pub covered: Vec<String>,
    /// What to capture next, in a sentence.
    #[schema(example = "This set is good as it is.")]
    pub advice: String,
}

impl Quality {
    pub(super) fn of(recipe: &Recipe, frames: &[Frame], template: &Template, registration_error: f32) -> Self {
        let settings = recipe.settings();
        let lighting = Lighting::of(frames);
        let absent = settings.patches.iter().zip(&template.parts).filter(|(_, part)| part.is_none());
        let covered: Vec<String> = absent.map(|(patch, _)| patch.name.clone()).collect();
        let images = frames.iter().map(Frame::digest).collect::<HashSet<_>>().len();
        let wanted = (2 * settings.rank).saturating_sub(images);

        let advice = if !covered.is_empty() {
            format!("Add images in which these patches are uncovered and lit: {}.", covered.join(", "))
        } else if wanted > 0 {
            format!("Add at least {wanted} more, with the light in a new place for each.")
        } else if lighting.variation < STILL_LIGHT {
            "The light hardly changes: add images lit from the left, the right, above and below.".into()
        } else if let Some(side) = lighting.unlit_sides.first() {
            format!("Add images lit from the image's {}.", if *side == Side::Left { "left" } else { "right" })
        } else if registration_error > LOOSE_REGISTRATION {
            "The face moves between images: capture the set again with the head still and only the light moving.".into()
        } else {
            "This set is good as it is.".into()
        };
        Self { images, light_variation: lighting.variation, registration_error, covered, advice }
    }
}
