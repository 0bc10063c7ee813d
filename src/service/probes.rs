//! From samples to a probe: the liveness check, and the check that they show one person.
//!
//! Everything here computes, so it runs on the pool.

use rayon::prelude::*;

use super::images::unusable;
use super::{Caller, Error, ImageOutcome, Result, Role, Service, Upload};
use crate::decision::{Liveness, LivenessReason, LivenessScore};
use crate::enrolment::check_probe;
use crate::features::Sample;
use crate::models::Model;
use crate::registration::{Alignment, Framing, Surroundings};
use crate::search::Verdict;
use crate::template::{Distance, Feature, LivenessPolicy, PatchSelection, Probe, Recipe, SetError};

/// The most images of a probe that are used, where each must pass a network. More would cost time and add nothing.
const MOST_IMAGES: usize = 16;

/// How a request departs from its recipe when measuring.
#[derive(Clone, Default)]
pub struct MatchOptions {
    /// A comma list of the patches to use; all if `None`.
    pub patches: Option<String>,
    /// The one feature to use; all that the recipe has if `None`.
    pub feature: Option<Feature>,
    /// It holds if it is stricter than the recipe's.
    pub liveness: Option<LivenessPolicy>,
    pub distance: Distance,
    /// How many other faces of the same photo are verified too. They all share the false-match rate.
    pub other_tries: usize,
}

/// A request's options, laid on its recipe.
pub(super) struct Plan {
    pub recipe: Recipe,
    pub selection: PatchSelection,
    pub policy: LivenessPolicy,
}

/// A probe, and the verdict on its liveness unless it is of aligned crops.
pub(super) struct JudgedProbe {
    pub probe: Probe,
    pub liveness: Option<Liveness>,
}

impl MatchOptions {
    /// Whether a verification matches, once the other tries are allowed for.
    pub(super) fn accepts(&self, recipe: &Recipe, verdict: &Verdict) -> bool {
        let confidence = verdict.comparison.confidence.powi(1 + self.other_tries as i32);
        verdict.matched && (self.other_tries == 0 || confidence >= 1.0 - recipe.settings().false_match_rate.verify)
    }

    pub(super) fn plan(&self, recipe: &Recipe) -> Result<Plan> {
        Ok(Plan {
            selection: recipe.select(self.patches.as_deref())?.only(recipe, self.feature)?,
            policy: recipe.settings().liveness().max(self.liveness.unwrap_or(LivenessPolicy::Off)),
            recipe: recipe.clone(),
        })
    }
}

impl Plan {
    pub fn framing(&self) -> Framing {
        let framing = self.recipe.framing();
        if self.policy == LivenessPolicy::Off { framing } else { framing.with_surroundings() }
    }

    /// The images that are used. Those with the lowest digests are a fair sample of a set.
    pub fn choose<T>(&self, mut images: Vec<(Sample, T)>) -> Vec<(Sample, T)> {
        images.sort_by_key(|(sample, _)| sample.digest());
        images.dedup_by_key(|(sample, _)| sample.digest());
        if self.embeds() || self.policy != LivenessPolicy::Off {
            images.truncate(MOST_IMAGES);
        }
        images
    }

    /// Encodes the images that the verdict on them all admits.
    pub fn encode(&self, images: Vec<(Sample, LivenessScore)>) -> std::result::Result<JudgedProbe, SetError> {
        let liveness = Liveness::of(&images.iter().map(|(_, score)| *score).collect::<Vec<_>>(), self.policy);
        let admitted: Vec<_> =
            images.into_iter().filter(|(_, score)| liveness.admits(*score)).map(|(one, _)| one).collect();
        let is_told = self.policy != LivenessPolicy::Off || self.recipe.settings().alignment == Alignment::Detect;
        Ok(JudgedProbe {
            probe: Probe::new(&self.recipe, &admitted, &self.selection)?,
            liveness: is_told.then_some(liveness),
        })
    }

    fn embeds(&self) -> bool {
        self.recipe.has_embedding() && self.selection.has(Feature::Embedding)
    }
}

/// A `match` key gets no score, since following it would lead to a picture that passes.
pub(super) fn as_told_to(caller: &Caller, liveness: Liveness) -> Liveness {
    Liveness { score: liveness.score.filter(|_| caller.role > Role::Match), ..liveness }
}

impl Service {
    pub(super) fn probe(&self, plan: &Plan, uploads: Vec<Upload>) -> Result<(JudgedProbe, Vec<ImageOutcome>)> {
        let set = self.register(&plan.recipe, plan.framing(), uploads)?;
        let (mut samples, surroundings): (Vec<_>, Vec<_>) =
            plan.choose(set.samples.into_iter().zip(set.surroundings).collect()).into_iter().unzip();
        let embed = || if plan.embeds() { self.embed(&mut samples) } else { Ok(()) };
        let (embedded, scores) = rayon::join(embed, || self.liveness_scores(&surroundings));
        let scores = embedded.and(scores)?;
        check_probe(&plan.recipe, &samples).map_err(unusable(&set.images))?;
        let _timer = self.metrics.time("encode_probe");
        let probe = plan.encode(samples.into_iter().zip(scores).collect()).map_err(unusable(&set.images))?;
        Ok((probe, set.images))
    }

    /// Without the model, a face that it could have judged is an error, and never passes as `unknown`.
    pub(super) fn liveness_scores(&self, faces: &[Option<Surroundings>]) -> Result<Vec<LivenessScore>> {
        let score = |face: &Option<Surroundings>| match face {
            None => Ok(Err(LivenessReason::Off)),
            Some(Surroundings::Grey) => Ok(Err(LivenessReason::Grey)),
            Some(Surroundings::Cropped) => Ok(Err(LivenessReason::Cropped)),
            Some(Surroundings::Seen(pixels)) => {
                let model =
                    self.liveness_model.get().ok_or_else(|| Error::NoLivenessModel(self.absence(Model::Liveness)))?;
                let _timer = self.metrics.time("liveness");
                Ok(Ok(model.score(pixels)))
            }
        };
        faces.par_iter().map(score).collect()
    }
}
