//! The bearer key.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::problem::Problem;

/// Who may use the API.
#[derive(Clone)]
pub enum Access {
    Anyone,
    /// Holders of the key with this hash. Hashes compare in constant time.
    Key(blake3::Hash),
}

impl Access {
    pub fn key(key: &str) -> Self {
        Self::Key(blake3::hash(key.as_bytes()))
    }

    fn admits(&self, headers: &HeaderMap) -> bool {
        match self {
            Self::Anyone => true,
            Self::Key(hash) => bearer(headers).is_some_and(|key| blake3::hash(key) == *hash),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let value = headers.get(header::AUTHORIZATION)?.as_bytes();
    let (scheme, key) = value.split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| key.trim_ascii())
}

pub async fn require_key(State(access): State<Access>, request: Request, next: Next) -> Response {
    if access.admits(request.headers()) {
        return next.run(request).await;
    }
    let problem =
        Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", "send a valid API key as `Authorization: Bearer KEY`");
    ([(header::WWW_AUTHENTICATE, "Bearer")], problem).into_response()
}
