//! The features and patches that one search may use.

use serde::{Deserialize, Serialize};

use super::recipe::{Recipe, RecipeError, position};

/// A kind of subspace that a template holds. Each is calibrated by itself, and the decision weighs both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// The learned embedding, which is strong on everyday photos.
    Embedding,
    /// The pixel patches, which are strong under hard light.
    Patches,
}

/// What a search may use. By default that is every feature and every patch.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PatchSelection {
    /// `None` when the caller named none.
    named: Option<Vec<usize>>,
    only: Option<Feature>,
}

impl PatchSelection {
    /// The same, with one feature alone if one is given.
    pub fn only(self, recipe: &Recipe, feature: Option<Feature>) -> Result<Self, RecipeError> {
        if feature == Some(Feature::Embedding) && recipe.settings().embedding.is_none() {
            return Err(RecipeError::Invalid("this recipe has no embedding; its only feature is `patches`".into()));
        }
        Ok(Self { only: feature, ..self })
    }

    /// Whether it allows a feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.only.is_none_or(|only| only == feature)
    }

    pub(super) fn contains(&self, patch: usize) -> bool {
        self.has(Feature::Patches) && self.named.as_ref().is_none_or(|named| named.contains(&patch))
    }
}

impl Recipe {
    /// The patches of a comma-separated list of names. No list, or an empty one, allows all.
    pub fn select(&self, names: Option<&str>) -> Result<PatchSelection, RecipeError> {
        let names = names.unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
        let named: Vec<usize> = names.map(|name| position(&self.settings().patches, name)).collect::<Result<_, _>>()?;
        Ok(PatchSelection { named: (!named.is_empty()).then_some(named), only: None })
    }
}
