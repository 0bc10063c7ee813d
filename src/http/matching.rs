//! Identify, recognize, verify and compare.

use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::extract::{Binary, Count};
use super::galleries::GalleryPath;
use super::problem::Result;
use super::sets::{ImageSet, PairForm, PairJson, SetForm, SetJson, SetPair};
use super::subjects::SubjectPath;
use crate::grassmann::Metric;
use crate::search;
use crate::service::{Caller, Identification, MatchOptions, Recognition, Service, SetComparison, Verification};
use crate::template::{Distance, Feature, LivenessPolicy};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(identify))
        .routes(routes!(recognize))
        .routes(routes!(verify))
        .routes(routes!(compare))
}

/// Declares a query with the options of every comparison and some of its own.
/// `serde(flatten)` would not do: it cannot name the valid options when refusing an unknown one.
macro_rules! match_query {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        struct $name {
            $($own)*
            /// The patches to compare, as a comma list such as `left-jaw,lips,right-jaw`. All by default.
            patches: Option<String>,
            /// Decide by this feature alone. By default the recipe's features are fused.
            #[param(nullable = false)]
            feature: Option<Feature>,
            /// Which probes may match, if that is stricter than the recipe's. A looser one changes nothing.
            #[param(nullable = false)]
            liveness: Option<LivenessPolicy>,
            /// How a patch's principal angles become a distance. The recipe's by default.
            #[param(nullable = false)]
            metric: Option<Metric>,
            /// How many of the smallest principal angles the metric uses. The recipe's by default.
            #[param(value_type = Option<u32>, minimum = 1)]
            angles: Option<NonZeroUsize>,
        }

        impl From<$name> for MatchOptions {
            fn from(query: $name) -> Self {
                let distance = Distance { metric: query.metric, angles: query.angles.map(NonZeroUsize::get) };
                Self { patches: query.patches, feature: query.feature, liveness: query.liveness, distance, other_tries: 0 }
            }
        }
    };
}

match_query!(PairQuery {});

match_query!(SearchQuery {
    /// The most candidates to return.
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 5)]
    top: Count<5>,
    /// Score every subject in full.
    #[serde(default)]
    exact: bool,
});

/// Identify a set
///
/// Ranks the gallery against the probe set, surest first, and names the match if there is one.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/identify", tag = "matching",
    params(GalleryPath, SearchQuery),
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = OK, description = "The match and the candidates", body = Identification))
)]
async fn identify(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(GalleryPath { gallery }): Path<GalleryPath>,
    Query(query): Query<SearchQuery>,
    ImageSet(probe): ImageSet,
) -> Result<Json<Identification>> {
    let (top, exact, options) = (query.top.0 as usize, query.exact, query.into());
    let identification = service.identify(&caller, &gallery, probe, &options, top, exact);
    Ok(Json(identification.await?))
}

/// Name everyone in a photo or a clip
///
/// The images are frames in order. Each person is followed through them, and their faces are searched as one set.
/// The gallery's false-match rate holds for the whole request. `eyes` and `face` are ignored.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/recognize", tag = "matching",
    params(GalleryPath, SearchQuery),
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = OK, description = "Each person, known or not", body = Recognition))
)]
async fn recognize(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(GalleryPath { gallery }): Path<GalleryPath>,
    Query(query): Query<SearchQuery>,
    ImageSet(frames): ImageSet,
) -> Result<Json<Recognition>> {
    let (top, exact, options) = (query.top.0 as usize, query.exact, MatchOptions::from(query));
    let query = search::Query { top, exact, distance: options.distance };
    Ok(Json(service.recognize(&caller, &gallery, frames, &options, query).await?))
}

/// Verify a set against one subject
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/subjects/{subject}/verify", tag = "matching",
    params(SubjectPath, PairQuery),
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = OK, description = "The decision and the distance", body = Verification))
)]
async fn verify(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
    Query(query): Query<PairQuery>,
    ImageSet(probe): ImageSet,
) -> Result<Json<Verification>> {
    let options = query.into();
    Ok(Json(service.verify(&caller, &gallery, subject, probe, &options).await?))
}

/// Compare two sets
///
/// Nothing is stored.
#[utoipa::path(
    post, path = "/v1/compare", tag = "matching", params(PairQuery),
    request_body(content((PairForm = "multipart/form-data"), (PairJson = "application/json"))),
    responses((status = OK, description = "The decision and the distance", body = SetComparison))
)]
async fn compare(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<PairQuery>,
    sets: SetPair,
) -> Result<Json<SetComparison>> {
    let options = query.into();
    let comparison = service.compare(&caller, sets.recipe, sets.reference, sets.probe, &options);
    Ok(Json(comparison.await?))
}
