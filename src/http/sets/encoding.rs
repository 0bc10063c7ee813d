//! How a body holds its images. Small cameras send any `Content-Type` or none, so its first bytes count for more.

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use futures_util::{StreamExt, stream};

use crate::http::problem::{Problem, Result};
use crate::imaging::is_media;

/// Enough to tell any image's format.
const SIGNATURE_BYTES: usize = 16;

pub enum Encoding {
    Form,
    Json,
    /// The body is one file.
    Bare,
}

impl Encoding {
    /// Also returns the request, with its body whole.
    pub async fn of(request: Request) -> Result<(Self, Request)> {
        let (head, body) = request.into_parts();
        let (mut rest, mut start) = (body.into_data_stream().fuse(), Vec::new());
        while start.len() < SIGNATURE_BYTES
            && let Some(chunk) = rest.next().await
        {
            start.extend(chunk.map_err(|error| Problem::of_status(StatusCode::BAD_REQUEST, error))?);
        }
        let label = head.headers.get(header::CONTENT_TYPE).map(|value| value.as_bytes().to_ascii_lowercase());
        let encoding = match label.as_deref().unwrap_or_default() {
            _ if is_media(&start) => Self::Bare,
            label if label.starts_with(b"multipart/") => Self::Form,
            label if label.starts_with(b"image/") || label == b"application/octet-stream" => Self::Bare,
            _ => Self::Json,
        };
        // Unwrapped, or axum would not find the error of the size limit in it.
        let rest = rest.map(|chunk| chunk.map_err(axum::Error::into_inner));
        let body = Body::from_stream(stream::iter([Ok(Bytes::from(start))]).chain(rest));
        Ok((encoding, Request::from_parts(head, body)))
    }
}
