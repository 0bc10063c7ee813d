//! A subject's frames and basis, and its closest pairs with a probe, as pictures.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::extract::Binary;
use super::problem::Result;
use super::sets::{ImageSet, SetForm, SetJson};
use super::subjects::{ImagePath, SubjectPath};
use crate::service::{Caller, Explanation, SamplePicture, Service};

const PNG: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "image/png")];

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(explain))
        .routes(routes!(get_basis))
        .routes(routes!(get_frame))
        .routes(routes!(get_image))
        .routes(routes!(get_portrait))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ExplainQuery {
    /// The patches to show, as a comma list. All by default.
    patches: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct FramePath {
    /// From 0 to the subject's `image_count` less 1, in order of enrolment.
    index: u32,
}

/// Show how a set meets a subject
///
/// For each patch, the combination of the probe's images and that of the subject's that come closest.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/subjects/{subject}/explain", tag = "pictures",
    params(SubjectPath, ExplainQuery),
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = OK, description = "A pair of pictures for each patch", body = Explanation))
)]
async fn explain(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
    Query(query): Query<ExplainQuery>,
    ImageSet(probe): ImageSet,
) -> Result<Json<Explanation>> {
    Ok(Json(service.explain(&caller, &gallery, subject, probe, query.patches.as_deref()).await?))
}

/// Show a subject's stored basis
///
/// A row of faces: the first has every patch's first basis vector, and so on.
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects/{subject}/basis", tag = "pictures", params(SubjectPath),
    responses((
        status = OK, description = "Always `image/png`; the other type is for client generators that know no images",
        content((Binary = "image/png"), (Binary = "application/octet-stream"))
    ))
)]
async fn get_basis(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<impl IntoResponse> {
    Ok((PNG, service.basis_picture(&caller, &gallery, subject).await?))
}

/// Show one of a subject's kept frames
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects/{subject}/frames/{index}", tag = "pictures",
    params(SubjectPath, FramePath),
    responses((
        status = OK, description = "Always `image/png`; the other type is for client generators that know no images",
        content((Binary = "image/png"), (Binary = "application/octet-stream"))
    ))
)]
async fn get_frame(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
    Path(FramePath { index }): Path<FramePath>,
) -> Result<impl IntoResponse> {
    Ok((PNG, service.sample_picture(&caller, &gallery, &subject, SamplePicture::Frame(index)).await?))
}

/// Show one of a subject's images
///
/// It is the kept colour crop, or the frame where there is none.
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects/{subject}/images/{image}", tag = "pictures",
    params(SubjectPath, ImagePath),
    responses((status = OK, description = "A PNG", content((Binary = "image/png"), (Binary = "application/octet-stream"))))
)]
async fn get_image(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
    Path(ImagePath { image }): Path<ImagePath>,
) -> Result<impl IntoResponse> {
    Ok((PNG, service.sample_picture(&caller, &gallery, &subject, SamplePicture::Image(image)).await?))
}

/// Show a subject's first image
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects/{subject}/portrait", tag = "pictures",
    params(SubjectPath),
    responses((status = OK, description = "A PNG", content((Binary = "image/png"), (Binary = "application/octet-stream"))))
)]
async fn get_portrait(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    Path(SubjectPath { gallery, subject }): Path<SubjectPath>,
) -> Result<impl IntoResponse> {
    Ok((PNG, service.sample_picture(&caller, &gallery, &subject, SamplePicture::Portrait).await?))
}
