//! CompreFace's REST API, as a second router over the same service.

mod access;
mod errors;
mod faces;
mod files;
mod matching;
mod options;
mod replies;
mod status;
mod subjects;

use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;

pub use access::{admit, least_role};
pub use errors::{Fault, translate};
pub use status::routes as open_routes;

use super::AppState;

/// The routes that need a key.
pub fn routes() -> OpenApiRouter<AppState> {
    // CompreFace's own docs end this one with a slash.
    let with_slash = get(subjects::list_ids).post(subjects::add_id);
    subjects::routes()
        .merge(faces::routes())
        .merge(matching::routes())
        .route("/api/v1/recognition/subjects/", with_slash)
}
