//! Identify, verify and compare.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::audit::Action;
use super::damage::Damage;
use super::loaded::Gallery;
use super::pool::{Lane, Turn};
use super::{Caller, Error, GalleryName, ImageOutcome, Metadata, Result, Role, Service, SubjectId, Upload};
use crate::search::{self, Comparison, FeatureScore, Query};
use crate::template::{Distance, Feature, PatchSelection, Probe, Recipe, RecipeRequest, SetError};

/// How many times the default recipe's work a recipe may take that comes with a comparison, from any key but an admin's.
const MAX_COMPARISON_COST: usize = 10;
const MOST_DAMAGED_NAMED: usize = 100;

/// How a request departs from its recipe when measuring.
pub struct MatchOptions {
    /// A comma list of the patches to use; all if `None`.
    pub patches: Option<String>,
    /// The one feature to use; all that the recipe has if `None`.
    pub feature: Option<Feature>,
    pub distance: Distance,
}

impl MatchOptions {
    fn selection(&self, recipe: &Recipe) -> Result<PatchSelection> {
        Ok(recipe.select(self.patches.as_deref())?.only(recipe, self.feature)?)
    }
}

/// Who a probe set is, if anyone, and the likeliest subjects.
#[derive(Serialize, ToSchema)]
pub struct Identification {
    /// The matched subject, or null. A first candidate is not a match unless it is named here.
    #[serde(rename = "match")]
    #[schema(required, example = "alice")]
    pub matched: Option<String>,
    /// Surest first. A `match` key gets only the matched subject.
    pub candidates: Vec<Candidate>,
    /// Subjects that the search had to pass over, because their stored data is damaged. Not for a `match` key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<String>,
    pub images: Vec<ImageOutcome>,
}

#[derive(Serialize, ToSchema)]
pub struct Candidate {
    #[schema(example = "alice")]
    pub subject: String,
    #[serde(flatten)]
    pub score: Score,
    pub metadata: Metadata,
}

/// Whether a probe set is one given person.
#[derive(Serialize, ToSchema)]
pub struct Verification {
    #[serde(rename = "match")]
    pub matched: bool,
    /// Left out when a `match` key misses, since following the angles would lead it to a face that matches.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// The probe's images.
    pub images: Vec<ImageOutcome>,
}

/// Whether two sets are one person.
#[derive(Serialize, ToSchema)]
pub struct SetComparison {
    #[serde(flatten)]
    pub verification: Verification,
    pub reference_images: Vec<ImageOutcome>,
}

/// How near a probe is to one subject.
#[derive(Serialize, ToSchema)]
pub struct Score {
    /// The mean over the features used of the metric: by default the minimal principal angle, in radians.
    #[schema(example = 0.41)]
    pub distance: f64,
    /// Each feature that the probe and the subject both have: `embedding` and `patches`.
    #[schema(value_type = BTreeMap<String, FeatureScore>)]
    pub features: BTreeMap<Feature, FeatureScore>,
    /// The minimal principal angle of each patch used, in radians.
    #[schema(example = json!({"left-eye": 0.38, "nose": 0.44, "lips": 0.41}))]
    pub patches: BTreeMap<String, f64>,
    /// From 0 to 1: how unlikely a stranger is to come this near.
    #[schema(example = 0.99)]
    pub confidence: f64,
}

impl From<Comparison> for Score {
    fn from(Comparison { distance, features, patches, confidence, .. }: Comparison) -> Self {
        Self { distance, features, patches, confidence }
    }
}

fn refuse_if(is_mixed: bool, images: &[ImageOutcome]) -> Result<()> {
    if is_mixed { Err(Error::UnusableSet { cause: SetError::MixedProbe, images: images.to_vec() }) } else { Ok(()) }
}

impl Service {
    pub async fn identify(
        self: &Arc<Self>,
        caller: &Caller,
        gallery: &GalleryName,
        uploads: Vec<Upload>,
        options: &MatchOptions,
        top: usize,
        exact: bool,
    ) -> Result<Identification> {
        let gallery = self.find_gallery(gallery).await?;
        let (turn, probe, images) = self.admit_probe(caller, &gallery, options, uploads).await?;
        let _memory = self.memory.hold(gallery.index.search_memory(top, exact))?;
        let query = Query { top, exact, distance: options.distance };
        let timer = self.metrics.time("search");
        let mut ranking = gallery.index.identify(&self.store, &turn, probe, query).await?;
        drop((timer, turn));
        refuse_if(ranking.is_mixed, &images)?;

        if caller.role == Role::Match {
            // The other candidates would add up to the list of subjects.
            ranking.candidates.retain(|(key, _)| Some(*key) == ranking.matched);
        }
        let keys: Vec<_> = ranking.candidates.iter().map(|(key, _)| *key).collect();
        let rows = self.store.subjects(&keys).await?;
        let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.key, row)).collect();
        let matched = ranking.matched.and_then(|key| rows.get(&key));
        let action = Action::Identify { matched: matched.is_some() };
        self.note(action.on(caller, gallery.key, matched.map(|row| row.key)));
        let matched = matched.map(|row| row.name.clone());
        let (mut candidates, mut damaged) = (Vec::new(), Vec::new());
        if caller.role > Role::Match {
            let keys: Vec<_> = gallery.index.damaged().iter().take(MOST_DAMAGED_NAMED).copied().collect();
            damaged.extend(self.store.subjects(&keys).await?.into_iter().map(|row| row.name));
        }
        for (key, comparison) in ranking.candidates {
            // A subject that was erased during the search has no row.
            let Some(row) = rows.remove(&key) else {
                continue;
            };
            // A face is still known by its template if the rest of its record is damaged.
            let metadata = serde_json::from_str(&row.metadata).unwrap_or_default();
            candidates.push(Candidate { subject: row.name, score: comparison.into(), metadata });
        }
        self.count_attempt(caller, "identify", matched.is_some());
        Ok(Identification { matched, candidates, damaged, images })
    }

    pub async fn verify(
        self: &Arc<Self>,
        caller: &Caller,
        gallery: &GalleryName,
        id: SubjectId,
        uploads: Vec<Upload>,
        options: &MatchOptions,
    ) -> Result<Verification> {
        let gallery = self.find_gallery(gallery).await?;
        let subject = self.find_subject(&gallery, &id).await?;
        let (turn, probe, images) = self.admit_probe(caller, &gallery, options, uploads).await?;
        let verdict = gallery.index.verify(&self.store, &turn, probe, subject.key, options.distance);
        let verdict = verdict.await?.ok_or_else(|| match gallery.index.damaged().contains(&subject.key) {
            true => Error::SubjectDamaged(subject.name, Damage::Template),
            false => Error::SubjectNotFound(id),
        })?;
        refuse_if(verdict.is_mixed, &images)?;
        self.note(Action::Verify { matched: verdict.matched }.on(caller, gallery.key, Some(subject.key)));
        self.count_attempt(caller, "verify", verdict.matched);
        let score = (verdict.matched || caller.role > Role::Match).then(|| verdict.comparison.into());
        Ok(Verification { matched: verdict.matched, score, images })
    }

    /// Verifies `probe` against `reference` as if that were enrolled, and stores nothing.
    pub async fn compare(
        self: &Arc<Self>,
        caller: &Caller,
        recipe: RecipeRequest,
        reference: Vec<Upload>,
        probe: Vec<Upload>,
        options: &MatchOptions,
    ) -> Result<SetComparison> {
        let recipe = recipe.resolve()?;
        let patches = options.selection(&recipe)?;
        let distance = options.distance;
        let times_the_work = recipe.cost().div_ceil(Recipe::default().cost());
        if times_the_work > MAX_COMPARISON_COST && caller.role < Role::Admin {
            return Err(Error::RecipeTooCostly(times_the_work, MAX_COMPARISON_COST));
        }
        let turn = self.admit(caller, &recipe, &[&reference, &probe]).await?;
        let turn = if times_the_work > 1 { turn.in_lane(Lane::Long) } else { turn };
        let recipe = self.calibrated(recipe, &turn).await?;
        let (service, entry) = (self.clone(), Action::Compare.by(caller));
        let job = move || {
            let mut reference = service.register(&recipe, reference)?;
            let template = service.compress(&recipe, &mut reference.samples, 0, &mut reference.images)?.template;
            let (probe, images) = service.probe(&recipe, &patches, probe)?;
            let verdict = search::compare(&probe, &template, distance);
            refuse_if(verdict.is_mixed, &images)?;
            service.note(entry);
            service.metrics.count_decision("compare", verdict.matched);
            Ok(SetComparison {
                verification: Verification { matched: verdict.matched, score: Some(verdict.comparison.into()), images },
                reference_images: reference.images,
            })
        };
        turn.run(job).await
    }

    pub(super) async fn admit_probe(
        self: &Arc<Self>,
        caller: &Caller,
        gallery: &Arc<Gallery>,
        options: &MatchOptions,
        uploads: Vec<Upload>,
    ) -> Result<(Turn, Probe, Vec<ImageOutcome>)> {
        let patches = options.selection(&gallery.recipe)?;
        let turn = self.admit(caller, &gallery.recipe, &[&uploads]).await?;
        let (service, gallery) = (self.clone(), gallery.clone());
        let job = move || service.probe(&gallery.recipe, &patches, uploads);
        let (probe, images) = turn.run(job).await?;
        Ok((turn.after_long_job(), probe, images))
    }
}
