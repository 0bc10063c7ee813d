//! Sets as multipart forms.

use axum::extract::Multipart;
use utoipa::ToSchema;

use super::{ImageSet, SetPair};
use crate::face::Eyes;
use crate::http::extract::parse_document;
use crate::http::problem::{Problem, Result};
use crate::service::Upload;
use crate::template::RecipeRequest;

/// One set of images of one person.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
pub struct SetForm {
    /// Every file part is an image, whatever its field or file name.
    images: Vec<File>,
    /// `[[x, y], [x, y]]` or `null`: one field for each file, in order, or one for them all.
    eyes: Option<Vec<String>>,
}

/// Two sets to compare.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
pub struct PairForm {
    /// Treated as an enrolment is: the larger set belongs here.
    reference: Vec<File>,
    probe: Vec<File>,
    /// As `eyes` in an enrolment.
    reference_eyes: Option<Vec<String>>,
    probe_eyes: Option<Vec<String>>,
    /// A gallery's recipe, as JSON.
    #[schema(example = r#"{"alignment": "aligned"}"#)]
    recipe: Option<String>,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
struct File(Vec<u8>);

pub async fn read_set(mut form: Multipart) -> Result<ImageSet> {
    let mut set = PartialSet::default();
    while let Some(part) = Part::next(&mut form).await? {
        match part.field.as_str() {
            "eyes" if part.is_text() => set.add_eyes(&part)?,
            _ if part.is_file() => set.add_image(part)?,
            _ => return Err(part.unknown("image files and `eyes`")),
        }
    }
    set.finish().map(ImageSet)
}

pub async fn read_pair(mut form: Multipart) -> Result<SetPair> {
    let (mut reference, mut probe) = (PartialSet::default(), PartialSet::default());
    let mut recipe = RecipeRequest::default();
    while let Some(part) = Part::next(&mut form).await? {
        match part.field.as_str() {
            "reference" => reference.add_image(part)?,
            "probe" => probe.add_image(part)?,
            "reference_eyes" => reference.add_eyes(&part)?,
            "probe_eyes" => probe.add_eyes(&part)?,
            "recipe" => recipe = parse_document(&part.bytes)?,
            _ => {
                let valid = "`reference`, `probe`, `reference_eyes`, `probe_eyes` and `recipe`";
                return Err(part.unknown(valid));
            }
        }
    }
    Ok(SetPair { reference: reference.finish()?, probe: probe.finish()?, recipe })
}

struct Part {
    field: String,
    file_name: Option<String>,
    bytes: Vec<u8>,
}

impl Part {
    async fn next(form: &mut Multipart) -> Result<Option<Self>> {
        let Some(part) = form.next_field().await? else {
            return Ok(None);
        };
        Ok(Some(Self {
            field: part.name().unwrap_or_default().to_owned(),
            file_name: part.file_name().map(str::to_owned),
            bytes: part.bytes().await?.into(),
        }))
    }

    fn is_text(&self) -> bool {
        str::from_utf8(&self.bytes).is_ok()
    }

    /// Some clients send files without a file name.
    fn is_file(&self) -> bool {
        self.file_name.is_some() || !self.is_text()
    }

    fn unknown(&self, valid: &str) -> Problem {
        Problem::invalid_body(format!(
            "unknown form field `{}`: this form takes {valid}, and options go in the URL's query",
            self.field
        ))
    }
}

/// Files and eyes are paired at the end, because clients order the two as they please.
#[derive(Default)]
struct PartialSet {
    uploads: Vec<Upload>,
    eyes: Vec<Option<Eyes>>,
}

impl PartialSet {
    fn add_image(&mut self, part: Part) -> Result<()> {
        self.uploads.push(Upload { name: part.file_name, bytes: Ok(part.bytes), eyes: None });
        Ok(Upload::check_count(self.uploads.len())?)
    }

    fn add_eyes(&mut self, part: &Part) -> Result<()> {
        let eyes = serde_json::from_slice(&part.bytes).map_err(|error| {
            let field = &part.field;
            Problem::invalid_body(format!("`{field}` is `[[x, y], [x, y]]` or `null`: {error}"))
        })?;
        self.eyes.push(eyes);
        Ok(Upload::check_count(self.eyes.len())?)
    }

    fn finish(mut self) -> Result<Vec<Upload>> {
        let (files, eyes) = (self.uploads.len(), self.eyes.len());
        if eyes > 1 && eyes != files {
            return Err(Problem::invalid_body(format!(
                "{eyes} eyes fields for {files} files: send one for each file, or one for them all"
            )));
        }
        for (upload, eyes) in self.uploads.iter_mut().zip(self.eyes.iter().cycle()) {
            upload.eyes = *eyes;
        }
        Ok(self.uploads)
    }
}
