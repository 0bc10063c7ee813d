//! The other subjects that a newly enrolled face already matches.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::loaded::Gallery;
use super::pool::Turn;
use super::{Result, Service, SubjectId};
use crate::search::Query;
use crate::template::{Distance, Probe};

/// How many are looked for, with the subject itself among them.
const SOUGHT: usize = 5;
/// The share of the gallery's false-match rate at which they are named. Every enrolment is a stranger's search, so at
/// the full rate a large import would name many in vain.
const RATE_SHARE: f64 = 0.1;

/// Another subject who is likely the same person.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Duplicate {
    #[schema(example = "alice-smith")]
    pub subject: String,
    #[schema(example = 0.9999)]
    pub confidence: f64,
}

impl Service {
    /// Surest first.
    pub(super) async fn duplicates(
        &self,
        gallery: &Gallery,
        turn: &Turn,
        id: &SubjectId,
        probe: Probe,
    ) -> Result<Vec<Duplicate>> {
        let query = Query { top: SOUGHT, exact: false, distance: Distance::default() };
        let mut candidates = gallery.index.identify(&self.store, turn, probe, query).await?.candidates;
        let bar = 1.0 - RATE_SHARE * gallery.recipe.settings().false_match_rate.identify;
        candidates.retain(|(_, comparison)| comparison.confidence >= bar);
        let rows = self.store.subjects(&candidates.iter().map(|(key, _)| *key).collect::<Vec<_>>()).await?;
        let duplicates = candidates.into_iter().filter_map(|(key, comparison)| {
            let row = rows.iter().find(|row| row.key == key && row.name != id.as_str())?;
            Some(Duplicate { subject: row.name.clone(), confidence: comparison.confidence })
        });
        Ok(duplicates.collect())
    }
}
