//! The images in a body: parts of a form, or base64 under the same names in JSON.

use std::collections::HashMap;

use axum::extract::{FromRequest, Multipart, Request};
use serde::Deserialize;
use utoipa::ToSchema;

use super::errors::refusal;
use crate::http::AppState;
use crate::http::extract::Binary;
use crate::http::problem::{Problem, Result};
use crate::http::sets::{Encoding, Meter, decode_base64, read_json, share_out};
use crate::service::Upload;

const FIELDS: [&str; 3] = ["file", "source_image", "target_image"];

/// `file`, or for a verification the other two.
#[derive(ToSchema)]
#[schema(as = CompreFaceForm)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
pub struct FilesForm {
    #[schema(nullable = false)]
    file: Option<Binary>,
    #[schema(nullable = false)]
    source_image: Option<Binary>,
    #[schema(nullable = false)]
    target_image: Option<Binary>,
}

/// The same in base64.
#[derive(Deserialize, ToSchema)]
#[schema(as = CompreFaceBase64)]
pub struct FilesJson {
    file: Option<String>,
    source_image: Option<String>,
    target_image: Option<String>,
}

pub struct Files(HashMap<&'static str, Upload>);

impl Files {
    pub fn take(&mut self, field: &str) -> Result<Upload> {
        self.0.remove(field).ok_or_else(|| refusal("missing-part", format!("Required part {field} is missing")))
    }
}

impl FromRequest<AppState> for Files {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self> {
        let (meter, request) = Meter::attach(request, &state.service)?;
        let read = async {
            match Encoding::of(request).await? {
                (Encoding::Form, request) => read_form(Multipart::from_request(request, state).await?).await,
                (Encoding::Json, request) => decode(read_json(request, &meter).await?),
                (Encoding::Bare, _) => Err(refusal("missing-part", "send the image in a form, as `file`")),
            }
        };
        let (files, memory) = meter.finish(read.await)?;
        let mut files: HashMap<_, _> =
            files.into_iter().map(|(field, bytes)| (field, Upload::new(None, bytes))).collect();
        share_out(memory, files.values_mut());
        Ok(Self(files))
    }
}

async fn read_form(mut form: Multipart) -> Result<HashMap<&'static str, Vec<u8>>> {
    let mut files = HashMap::new();
    while let Some(part) = form.next_field().await? {
        if let Some(field) = FIELDS.into_iter().find(|&field| part.name() == Some(field))
            && files.insert(field, part.bytes().await?.into()).is_some()
        {
            return Err(refusal("bad-request", format!("send one image as `{field}`")));
        }
    }
    Ok(files)
}

fn decode(FilesJson { file, source_image, target_image }: FilesJson) -> Result<HashMap<&'static str, Vec<u8>>> {
    let given =
        FIELDS.into_iter().zip([file, source_image, target_image]).filter_map(|(field, text)| Some((field, text?)));
    let decode =
        |(field, text)| Ok((field, decode_base64(text).map_err(|reason| refusal(reason.code, reason.detail))?));
    given.map(decode).collect()
}
