//! CompreFace's subjects, which are ids with or without images.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::errors::refusal;
use crate::http::AppState;
use crate::http::extract::JsonBody;
use crate::http::problem::Result;
use crate::service::{Caller, Erased, Error, Service, SubjectId, TakenId};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(list_ids, add_id, erase_all_ids)).routes(routes!(rename_id, erase_id))
}

#[derive(Serialize, Deserialize, ToSchema, IntoParams)]
#[schema(as = CompreFaceSubject)]
#[into_params(parameter_in = Path)]
pub struct Named {
    #[schema(value_type = String, example = "alice")]
    #[param(value_type = String, example = "alice")]
    subject: SubjectId,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceSubjects)]
pub struct Names {
    subjects: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceUpdated)]
struct Updated {
    updated: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceDeleted)]
pub struct Deleted {
    pub deleted: u64,
}

impl Named {
    /// Clients put names in paths without escaping them.
    fn checked(self) -> Result<SubjectId> {
        if self.subject.as_str().contains([';', '/', '\\']) {
            return Err(refusal("bad-request", "a name cannot contain `;`, `/` or `\\`"));
        }
        Ok(self.subject)
    }
}

/// List the ids
#[utoipa::path(
    get, path = "/api/v1/recognition/subjects", tag = "compreface",
    responses((status = OK, description = "All of them, with images or without", body = Names))
)]
pub async fn list_ids(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Names>> {
    Ok(Json(Names { subjects: service.all_ids(&caller, &caller.own_gallery()).await? }))
}

/// Reserve an id
#[utoipa::path(
    post, path = "/api/v1/recognition/subjects", tag = "compreface", request_body = Named,
    responses((status = CREATED, description = "The id", body = Named))
)]
pub async fn add_id(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    JsonBody(named): JsonBody<Named>,
) -> Result<(StatusCode, Json<Named>)> {
    let subject = named.checked()?;
    service.reserve_id(&caller, &caller.own_gallery(), subject.clone()).await?;
    Ok((StatusCode::CREATED, Json(Named { subject })))
}

/// Rename a subject, or merge it into another
#[utoipa::path(
    put, path = "/api/v1/recognition/subjects/{subject}", tag = "compreface", params(Named), request_body = Named,
    responses((status = OK, description = "Whether there was such a subject", body = Updated))
)]
async fn rename_id(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(Named { subject }): Path<Named>,
    JsonBody(to): JsonBody<Named>,
) -> Result<Json<Updated>> {
    let (gallery, to) = (caller.own_gallery(), to.checked()?);
    let updated = match service.rename(&caller, &gallery, &subject, &to, TakenId::Merge).await {
        Err(Error::SubjectNotFound(_)) => service.rename_reserved_id(&caller, &gallery, subject, to).await?,
        renamed => renamed.map(|_| true)?,
    };
    Ok(Json(Updated { updated }))
}

/// Erase a subject
#[utoipa::path(
    delete, path = "/api/v1/recognition/subjects/{subject}", tag = "compreface", params(Named),
    responses((status = OK, description = "Its id", body = Named))
)]
async fn erase_id(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(Named { subject }): Path<Named>,
) -> Result<Json<Named>> {
    match erase_named(&service, &caller, &subject).await?.ids {
        0 => Err(Error::SubjectNotFound(subject).into()),
        _ => Ok(Json(Named { subject })),
    }
}

/// Erase every subject
#[utoipa::path(
    delete, path = "/api/v1/recognition/subjects", tag = "compreface",
    responses((status = OK, description = "How many there were", body = Deleted))
)]
async fn erase_all_ids(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Deleted>> {
    Ok(Json(Deleted { deleted: erase_everyone(&service, &caller).await?.ids }))
}

pub async fn erase_everyone(service: &Arc<Service>, caller: &Caller) -> Result<Erased> {
    let gallery = caller.own_gallery();
    Ok(service.erase_ids(caller, &gallery, &service.all_ids(caller, &gallery).await?).await?)
}

/// CompreFace takes a name in any case. Here a repeated request could then erase a second person.
pub async fn erase_named(service: &Arc<Service>, caller: &Caller, name: &SubjectId) -> Result<Erased> {
    Ok(service.erase_ids(caller, &caller.own_gallery(), &[name.to_string()]).await?)
}
