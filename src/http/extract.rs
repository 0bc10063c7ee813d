//! What several routes take from a request: JSON bodies, counts and empty queries.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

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

// Every route takes this. It is described where a route has two kinds of body and no other option,
// since openapi-python-client 0.29 otherwise writes a module that cannot be imported.
#[derive(IntoParams)]
#[into_params(parameter_in = Header, rename_all = "kebab-case")]
#[expect(dead_code, reason = "describes a header to OpenAPI")]
pub struct RequestId {
    /// Names the request in the server's log and in the reply's headers. A random one by default.
    #[param(nullable = false)]
    x_request_id: Option<String>,
}

#[derive(ToSchema)]
#[schema(as = File, value_type = String, format = Binary)]
#[expect(dead_code, reason = "describes a file to OpenAPI")]
pub struct Binary(Vec<u8>);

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

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (mut chunks, mut bytes) = (request.into_body().into_data_stream(), Vec::new());
        while let Some(chunk) = chunks.next().await.filter(|_| bytes.len() <= MAX_DOCUMENT_BYTES) {
            bytes.extend(chunk.map_err(|error| Problem::of_status(StatusCode::BAD_REQUEST, error))?);
        }
        parse_document(&bytes).map(Self)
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

/// For a field beside images whose parser builds a tree before it looks at the shape.
pub fn small<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> std::result::Result<T, D::Error> {
    let text = <&RawValue>::deserialize(deserializer)?.get();
    parse_document(text.as_bytes()).map_err(|problem| serde::de::Error::custom(problem.detail))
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
    match Json::from_bytes(if bytes.is_empty() { b"{}" } else { bytes }) {
        Ok(Json(value)) => Ok(value),
        Err(error) if error.body_text().contains("recursion limit") => {
            Err(Problem::invalid_body("JSON nests fewer than 128 levels deep"))
        }
        Err(error) => Err(error.into()),
    }
}
