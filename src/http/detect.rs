//! Finding faces alone.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::extract::RequestId;
use super::problem::Result;
use super::sets::{ImageSet, SetForm, SetJson};
use crate::service::{ImageFaces, Service};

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
    request_body(content((SetForm = "multipart/form-data"), (SetJson = "application/json"))),
    responses((status = OK, description = "The boxes and landmarks in each image", body = Detections))
)]
async fn detect(State(service): State<Arc<Service>>, ImageSet(images): ImageSet) -> Result<Json<Detections>> {
    Ok(Json(Detections { images: service.detect(images).await? }))
}
