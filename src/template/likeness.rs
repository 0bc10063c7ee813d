//! How much each patch of a set looks like a face at all, as cloth and deep shadow do not.

use std::sync::LazyLock;

use super::fitted::AVERAGE_PATCHES;
use super::measurement::meet;
use super::{Part, PatchSelection, Preset, Probe, Recipe, Template, View};
use crate::features::Layer;
use crate::grassmann::angles_from_cosines;
use crate::registration::Alignment;

/// So many images of an enrolment show what its person wears as well as any more would.
const LOOKED_AT: usize = 8;

static AVERAGE: LazyLock<Option<(Recipe, Template)>> = LazyLock::new(|| {
    let recipe = Preset::Default.recipe(Alignment::Aligned);
    Template::from_bytes(AVERAGE_PATCHES, &recipe).ok().map(|template| (recipe, template))
});

impl Probe {
    /// [`face_likeness`], worked out once.
    pub(crate) fn face_likeness(&self) -> &[Option<f64>] {
        self.likeness.get_or_init(|| face_likeness(self))
    }
}

/// The likeness that a template keeps. `None` if the recipe's patches have none.
pub(super) fn of_enrolment(recipe: &Recipe, views: &[&View]) -> Option<Vec<f32>> {
    average_face(recipe)?;
    let probe = Probe::of_views(recipe, &views[..views.len().min(LOOKED_AT)], &PatchSelection::default()).ok()?;
    Some(face_likeness(&probe).into_iter().map(|likeness| likeness.unwrap_or_default() as f32).collect())
}

/// For each patch, the cosine of its mean angle to the average face. Only the default preset's patches on its own
/// layers have one.
fn face_likeness(probe: &Probe) -> Vec<Option<f64>> {
    let settings = probe.recipe.settings();
    let mut angles = vec![None; settings.patches.len()];
    if let Some(average) = average_face(&probe.recipe) {
        for meeting in (0..settings.layers.len()).flat_map(|layer| meet(probe, &average, layer)) {
            let angle = angles_from_cosines(meeting.overlap.as_ref()).map_or(0.0, |angles| angles[0]);
            *angles[meeting.patch].get_or_insert(0.0) += angle / settings.layers.len() as f64;
        }
    }
    angles.into_iter().map(|angle: Option<f64>| angle.map(f64::cos)).collect()
}

/// The average face in the patches of a recipe.
fn average_face(recipe: &Recipe) -> Option<Template> {
    let (own_recipe, average) = AVERAGE.as_ref()?;
    let (own, settings) = (own_recipe.settings(), recipe.settings());
    let views = |layer: &Layer| (layer.normalisation, layer.size, layer.spacing);
    if own.frame != settings.frame || !own.layers.iter().map(views).eq(settings.layers.iter().map(views)) {
        return None;
    }
    let part = |part: &Part| {
        let patch = own.patches.iter().position(|patch| *patch == settings.patches[part.patch])?;
        average.parts[part.layer * own.patches.len() + patch].clone()
    };
    Some(Template { parts: recipe.parts().iter().map(part).collect(), embedding: None, likeness: None, ..*average })
}
