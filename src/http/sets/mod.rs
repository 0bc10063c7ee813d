//! Image sets in a request's body, as multipart, as JSON, or as one bare file.

mod encoding;
mod form;
mod json;
mod meter;

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

pub use encoding::Encoding;
pub use form::{PairForm, SetForm};
pub use json::{PairJson, SetJson, decode_base64};
pub use meter::{Meter, share_out};

use super::AppState;
use super::json::parse_json;
use super::problem::{Problem, Result};
use crate::service::{Error, Upload};
use crate::template::RecipeRequest;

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
        let (meter, request) = Meter::attach(request, &state.service)?;
        let read = async {
            match Encoding::of(request).await? {
                (Encoding::Form, request) => form::read_set(Multipart::from_request(request, state).await?).await,
                (Encoding::Json, request) => read_json::<SetJson>(request, &meter).await.map(Into::into),
                (Encoding::Bare, request) => {
                    Ok(Self(vec![Upload::new(None, read_whole(request, &meter, 1).await?.into())]))
                }
            }
        };
        let (mut set, memory) = meter.finish(read.await)?;
        share_out(memory, &mut set.0);
        Ok(set)
    }
}

impl FromRequest<AppState> for SetPair {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self> {
        let (meter, request) = Meter::attach(request, &state.service)?;
        let read = async {
            match Encoding::of(request).await? {
                (Encoding::Form, request) => form::read_pair(Multipart::from_request(request, state).await?).await,
                (Encoding::Json, request) => read_json::<PairJson>(request, &meter).await.map(Into::into),
                (Encoding::Bare, _) => Err(Problem::of_status(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "this takes two sets, as a form (curl -F reference=@a.jpg -F probe=@b.jpg) or as base64 in JSON",
                )),
            }
        };
        let (mut pair, memory) = meter.finish(read.await)?;
        share_out(memory, pair.reference.iter_mut().chain(&mut pair.probe));
        Ok(pair)
    }
}

/// The body, with memory set aside for so many `copies` beside it.
async fn read_whole(request: Request, meter: &Meter, copies: usize) -> Result<Bytes> {
    let bytes = Bytes::from_request(request, &()).await?;
    meter.charge(copies * bytes.len())?;
    Ok(bytes)
}

/// A body of images can run to hundreds of megabytes, so it is parsed off the async threads.
pub async fn read_json<T: DeserializeOwned + Send + 'static>(request: Request, meter: &Meter) -> Result<T> {
    // One image's base64 and its bytes lie beside the body.
    let bytes = read_whole(request, meter, 2).await?;
    let parsed = tokio::task::spawn_blocking(move || parse_json(&bytes)).await;
    parsed.map_err(|error| Error::Internal(error.into()))?
}
