//! Errors as RFC 9457 problem JSON.

use axum::Json;
use axum::extract::State;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::extract::rejection::{BytesRejection, JsonRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::face::Overflow;
use crate::service::{Error, ImageOutcome};
use crate::template::RecipeError;

pub const CONTENT_TYPE: &str = "application/problem+json";
/// More than any message of axum's, even one that quotes the URL.
const MAX_PLAIN_ERROR_BYTES: usize = 128 * 1024;

pub type Result<T> = std::result::Result<T, Problem>;

/// An error, as in RFC 9457.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    #[schema(example = "Not Found")]
    title: &'static str,
    #[schema(example = 404)]
    status: u16,
    /// Stable, for programs.
    #[schema(example = "subject-not-found")]
    code: &'static str,
    #[schema(example = "there is no subject `alice` in this gallery")]
    detail: String,
    /// What became of each image, when a set is the cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<ImageOutcome>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl ToString) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or("Error"),
            status: status.as_u16(),
            code,
            detail: detail.to_string(),
            images: Vec::new(),
        }
    }

    /// A problem that its status describes well enough.
    pub fn of_status(status: StatusCode, detail: impl ToString) -> Self {
        let code = match status {
            StatusCode::NOT_FOUND => "route-not-found",
            StatusCode::METHOD_NOT_ALLOWED => "method-not-allowed",
            StatusCode::REQUEST_TIMEOUT => "timeout",
            StatusCode::PAYLOAD_TOO_LARGE => "request-too-large",
            StatusCode::UNSUPPORTED_MEDIA_TYPE => "unsupported-media-type",
            StatusCode::UNPROCESSABLE_ENTITY => "invalid-body",
            _ if status.is_client_error() => "bad-request",
            _ => "internal",
        };
        Self::new(status, code, detail)
    }

    pub fn invalid_body(detail: impl ToString) -> Self {
        Self::of_status(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        const UNPROCESSABLE: StatusCode = StatusCode::UNPROCESSABLE_ENTITY;
        let (status, code) = match &error {
            Error::GalleryNotFound(_) => (StatusCode::NOT_FOUND, "gallery-not-found"),
            Error::SubjectNotFound(_) => (StatusCode::NOT_FOUND, "subject-not-found"),
            Error::RecipeConflict(_) => (StatusCode::CONFLICT, "recipe-conflict"),
            Error::GalleryChanged(_) => (StatusCode::CONFLICT, "gallery-changed"),
            Error::FramesNotKept => (StatusCode::CONFLICT, "frames-not-kept"),
            Error::Recipe(RecipeError::UnknownPatch { .. }) => (UNPROCESSABLE, "unknown-patch"),
            Error::Recipe(_) => (UNPROCESSABLE, "invalid-recipe"),
            Error::NoUsableImage(images) => match Error::main_reason(images).map(|reason| reason.code) {
                Some("unsupported-format" | "video") => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported-format"),
                Some(code @ ("no-detector" | "several-faces")) => (UNPROCESSABLE, code),
                _ => (UNPROCESSABLE, "no-usable-image"),
            },
            Error::UnusableSet { cause, .. } => (UNPROCESSABLE, cause.code()),
            Error::TooManyImages { .. } | Error::Overflow(Overflow::Images) => (UNPROCESSABLE, "too-many-images"),
            Error::Overflow(_) => (UNPROCESSABLE, "set-too-large"),
            Error::MetadataTooLarge { .. } => (UNPROCESSABLE, "metadata-too-large"),
            Error::Overloaded => (StatusCode::SERVICE_UNAVAILABLE, "overloaded"),
            Error::Internal(cause) => {
                tracing::error!("{cause:#}");
                let detail = "the server failed; its log has the cause, under this request's id";
                return Self::of_status(StatusCode::INTERNAL_SERVER_ERROR, detail);
            }
        };
        let mut problem = Self::new(status, code, &error);
        if let Error::NoUsableImage(images) | Error::UnusableSet { images, .. } = error {
            problem.images = images;
        }
        problem
    }
}

macro_rules! problem_from_rejection {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Problem {
            fn from(rejection: $rejection) -> Self {
                Self::of_status(rejection.status(), rejection.body_text())
            }
        }
    )*};
}

problem_from_rejection!(BytesRejection, JsonRejection, MultipartError, MultipartRejection);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("it came from a StatusCode");
        let content_type = [(header::CONTENT_TYPE, CONTENT_TYPE)];
        let mut response = (status, content_type, Json(self)).into_response();
        if status == StatusCode::SERVICE_UNAVAILABLE {
            let headers = response.headers_mut();
            headers.insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }
}

/// Rewrites the plain-text errors of axum's extractors and of the layers as problems.
pub async fn from_plain_error(State(max_request_bytes): State<usize>, response: Response) -> Response {
    let status = response.status();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    let is_problem = content_type.is_some_and(|value| value == CONTENT_TYPE);
    if status.as_u16() < 400 || (is_problem && status != StatusCode::PAYLOAD_TOO_LARGE) {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let detail = match status {
        StatusCode::NOT_FOUND => "there is no such route; /docs lists them".to_owned(),
        StatusCode::METHOD_NOT_ALLOWED => "this route has no such method; see /docs".to_owned(),
        StatusCode::REQUEST_TIMEOUT => "the request took too long".to_owned(),
        StatusCode::PAYLOAD_TOO_LARGE => {
            format!("a request takes at most {} MiB", max_request_bytes >> 20)
        }
        _ => {
            let text = axum::body::to_bytes(body, MAX_PLAIN_ERROR_BYTES).await;
            String::from_utf8_lossy(&text.unwrap_or_default()).into_owned()
        }
    };
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts.headers, Problem::of_status(status, detail)).into_response()
}
