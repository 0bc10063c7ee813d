//! What several routes take from a request: JSON bodies, counts and empty queries.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::problem::{Problem, Result};
use crate::service::Error;

const MAX_COUNT: u32 = 1_000;
/// Room for any recipe or metadata. A parsed JSON tree is many times the size of its text.
const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// A small JSON body, under any `Content-Type`, since `curl -d` calls everything a form.
pub struct JsonBody<T>(pub T);

/// The query of a route that has no options, so that a misplaced one is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoOptions {}

/// How many results to return.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
pub struct Count<const DEFAULT: u32>(pub u32);

impl<const DEFAULT: u32> Default for Count<DEFAULT> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<const DEFAULT: u32> TryFrom<u32> for Count<DEFAULT> {
    type Error = String;

    fn try_from(count: u32) -> std::result::Result<Self, String> {
        match count {
            1..=MAX_COUNT => Ok(Self(count)),
            _ => Err(format!("expected 1 to {MAX_COUNT}, not {count}")),
        }
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        parse_document(&Bytes::from_request(request, state).await?).map(Self)
    }
}

/// Parses JSON that holds no images.
pub fn parse_document<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        let limit = MAX_DOCUMENT_BYTES >> 20;
        let detail = format!("JSON without images takes at most {limit} MiB");
        return Err(Problem::invalid_body(detail));
    }
    parse_json(bytes)
}

/// Parses a body of images, which can run to hundreds of megabytes, off the async threads.
pub async fn parse_images<T: DeserializeOwned + Send + 'static>(request: Request) -> Result<T> {
    let bytes = Bytes::from_request(request, &()).await?;
    let parsed = tokio::task::spawn_blocking(move || parse_json(&bytes)).await;
    parsed.map_err(|error| Error::Internal(error.into()))?
}

/// No text at all is `{}`.
fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let Json(value) = Json::from_bytes(if bytes.is_empty() { b"{}" } else { bytes })?;
    Ok(value)
}
