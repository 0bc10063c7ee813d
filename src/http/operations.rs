//! Health and metrics. They need no key, so they say nothing of anyone.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::problem::Result;

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(readiness)).routes(routes!(metrics))
}

/// Is the process alive?
#[utoipa::path(
    get, path = "/healthz", tag = "operations",
    responses((status = OK, description = "Alive", body = String, example = "ok"))
)]
async fn health() -> &'static str {
    "ok\n"
}

/// Can it serve requests?
#[utoipa::path(
    get, path = "/readyz", tag = "operations",
    responses((status = OK, description = "Up to date with the database", body = String, example = "ready"))
)]
async fn readiness(State(state): State<AppState>) -> Result<&'static str> {
    state.service.ready().await?;
    Ok("ready\n")
}

/// Metrics for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "operations",
    responses((status = OK, description = "Prometheus's text format", body = String))
)]
async fn metrics(State(state): State<AppState>) -> impl IntoResponse {
    state.service.refresh_metrics();
    let content_type = "text/plain; version=0.0.4; charset=utf-8";
    ([(header::CONTENT_TYPE, content_type)], state.metrics.encode())
}
