//! Finding faces alone.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::extract::{Binary, RequestId};
use super::problem::Result;
use super::sets::{ImageSet, SetForm, SetJson};
use crate::service::{Caller, ImageFaces, Service};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(detect))
}

#[derive(Serialize, ToSchema)]
struct Detections {
    images: Vec<ImageFaces>,
}

/// Find the faces in images
///
/// Each image is searched by itself, and nothing is stored. An image without a face is no error.
#[utoipa::path(
    post, path = "/v1/detect", tag = "matching", params(RequestId),
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = OK, description = "The boxes and landmarks in each image", body = Detections))
)]
async fn detect(
    State(service): State<Arc<Service>>,
    Extension(caller): Extension<Caller>,
    ImageSet(images): ImageSet,
) -> Result<Json<Detections>> {
    Ok(Json(Detections { images: service.detect(&caller, images).await? }))
}
