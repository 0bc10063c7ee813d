//! Image sets in a request's body, as multipart or as JSON.

mod form;
mod json;

use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};

pub use form::{PairForm, SetForm};
pub use json::{PairJson, SetJson};

use super::extract::parse_images;
use super::problem::{Problem, Result};
use crate::service::Upload;
use crate::template::RecipeRequest;

/// The body of enrol, identify and verify.
pub struct ImageSet(pub Vec<Upload>);

/// The body of compare.
pub struct SetPair {
    pub reference: Vec<Upload>,
    pub probe: Vec<Upload>,
    pub recipe: RecipeRequest,
}

impl<S: Send + Sync> FromRequest<S> for ImageSet {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if is_multipart(&request)? {
            return form::read_set(Multipart::from_request(request, state).await?).await;
        }
        Ok(parse_images::<SetJson>(request).await?.into())
    }
}

impl<S: Send + Sync> FromRequest<S> for SetPair {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        if is_multipart(&request)? {
            return form::read_pair(Multipart::from_request(request, state).await?).await;
        }
        Ok(parse_images::<PairJson>(request).await?.into())
    }
}

fn is_multipart(request: &Request) -> Result<bool> {
    let content_type = request.headers().get(header::CONTENT_TYPE);
    let content_type = content_type.map(|value| value.as_bytes().to_ascii_lowercase());
    let content_type = content_type.unwrap_or_default();
    if content_type.starts_with(b"image/") || content_type == b"application/octet-stream" {
        return Err(Problem::of_status(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "send images as multipart/form-data (curl -F images=@FILE) or as base64 in JSON",
        ));
    }
    Ok(content_type.starts_with(b"multipart/"))
}
