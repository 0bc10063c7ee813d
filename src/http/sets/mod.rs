//! Image sets in a request's body, as multipart or as JSON.

mod form;
mod json;
mod meter;

use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use serde::de::DeserializeOwned;

pub use form::{PairForm, SetForm};
pub use json::{PairJson, SetJson};

use super::AppState;
use super::extract::parse_images;
use super::problem::{Problem, Result};
use crate::service::{Hold, Upload};
use crate::template::RecipeRequest;
use meter::{Meter, share_out};

/// A part is copied as its buffer grows.
const FORM_COPIES: usize = 2;
/// The body, one image's base64, and its bytes.
const JSON_COPIES: usize = 3;

/// The body of enrol, identify and verify.
pub struct ImageSet(pub Vec<Upload>);

/// The body of compare.
pub struct SetPair {
    pub reference: Vec<Upload>,
    pub probe: Vec<Upload>,
    pub recipe: RecipeRequest,
}

impl FromRequest<AppState> for ImageSet {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self> {
        let (mut set, memory) = read::<_, SetJson, _>(request, state, form::read_set).await?;
        share_out(memory, &mut set.0);
        Ok(set)
    }
}

impl FromRequest<AppState> for SetPair {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self> {
        let (mut pair, memory) = read::<_, PairJson, _>(request, state, form::read_pair).await?;
        share_out(memory, pair.reference.iter_mut().chain(&mut pair.probe));
        Ok(pair)
    }
}

async fn read<T, Json, Form>(request: Request, state: &AppState, read_form: fn(Multipart) -> Form) -> Result<(T, Hold)>
where
    Json: DeserializeOwned + Into<T> + Send + 'static,
    Form: Future<Output = Result<T>>,
{
    if is_multipart(&request)? {
        let (meter, request) = Meter::attach(request, &state.service, FORM_COPIES)?;
        meter.finish(read_form(Multipart::from_request(request, state).await?).await)
    } else {
        let (meter, request) = Meter::attach(request, &state.service, JSON_COPIES)?;
        meter.finish(parse_images::<Json>(request).await.map(Into::into))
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
