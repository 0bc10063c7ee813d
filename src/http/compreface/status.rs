//! The routes that need no key.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::http::AppState;
use crate::http::problem::Result;
use crate::service::Service;

pub fn routes(max_request_bytes: usize) -> Router<AppState> {
    let limits = Json(json!({"clientMaxFileSize": max_request_bytes, "clientMaxBodySize": max_request_bytes}));
    Router::new()
        .route("/api/v1/config", get(limits))
        .route("/api/v1/consistence/status", get(status))
        // With a route of its own, an unknown path gets an error in CompreFace's shape too.
        .route("/api/v1/{*unknown}", any(StatusCode::NOT_FOUND))
}

/// A gallery keeps its recipe, so stored faces never disagree with the models as CompreFace's can.
async fn status(State(service): State<Arc<Service>>) -> Result<Json<Value>> {
    service.ready().await?;
    Ok(Json(json!({
        "demoFaceCollectionIsInconsistent": false, "dbIsInconsistent": false, "saveImagesToDB": true, "status": "OK",
    })))
}
