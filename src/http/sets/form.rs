//! Sets as multipart forms.

use axum::extract::Multipart;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::{ImageSet, SetPair};
use crate::http::extract::Binary;
use crate::http::json::parse_document;
use crate::http::problem::{Problem, Result, in_plain_words};
use crate::imaging::{Eyes, is_media};
use crate::registration::FaceChoice;
use crate::service::Upload;
use crate::template::RecipeRequest;

/// Far more than eyes or a box take.
const MAX_VALUE_BYTES: usize = 4_096;

/// One set of images of one person.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
pub struct SetForm {
    /// Every file part is an image, a zip of images or an animation, whatever its field or file name.
    images: Vec<Binary>,
    /// `[[x, y], [x, y]]` or `null`: one field for each file, in order, or one for them all.
    #[schema(nullable = false)]
    eyes: Option<Vec<String>>,
    /// Which of several faces is meant, given as `eyes` is: an index from 0, left to right,
    /// `[x, y, width, height]` or `null`.
    #[schema(nullable = false)]
    face: Option<Vec<String>>,
}

/// Two sets to compare.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form to OpenAPI")]
pub struct PairForm {
    /// Treated as an enrolment is: the larger set belongs here.
    reference: Vec<Binary>,
    probe: Vec<Binary>,
    /// As `eyes` in an enrolment.
    #[schema(nullable = false)]
    reference_eyes: Option<Vec<String>>,
    #[schema(nullable = false)]
    probe_eyes: Option<Vec<String>>,
    /// As `face` in an enrolment.
    #[schema(nullable = false)]
    reference_face: Option<Vec<String>>,
    #[schema(nullable = false)]
    probe_face: Option<Vec<String>>,
    /// A gallery's recipe, as JSON.
    #[schema(nullable = false, example = r#"{"alignment": "aligned"}"#)]
    recipe: Option<String>,
}

pub async fn read_set(mut form: Multipart) -> Result<ImageSet> {
    let mut set = PartialSet::default();
    while let Some(part) = Part::next(&mut form).await? {
        match part.field.as_str() {
            "eyes" if part.is_text() => set.add_eyes(&part)?,
            "face" if part.is_text() && part.file_name.is_none() => set.add_face(&part)?,
            _ if part.is_file() || part.looks_like_a_file_name() => set.add_image(part)?,
            _ => return Err(part.unknown("image files, `eyes` and `face`")),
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
            "reference_face" => reference.add_face(&part)?,
            "probe_face" => probe.add_face(&part)?,
            "recipe" => recipe = parse_document(&part.bytes)?,
            _ => {
                let valid = "`reference`, `probe`, each with `_eyes` and `_face` too, and `recipe`";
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
        self.file_name.is_some() || !self.is_text() || is_media(&self.bytes) && !self.has_extension()
    }

    fn looks_like_a_file_name(&self) -> bool {
        self.field == "images" || self.has_extension()
    }

    fn has_extension(&self) -> bool {
        let extension = str::from_utf8(&self.bytes).ok().and_then(|text| text.rsplit_once('.'));
        extension.is_some_and(|(_, end)| (3..=4).contains(&end.len()) && end.starts_with(char::is_alphabetic))
    }

    fn unknown(&self, valid: &str) -> Problem {
        let field = in_plain_words(&format!("unknown form field `{}`", self.field));
        Problem::invalid_body(format!("{field}: this form takes {valid}, and options go in the URL's query"))
    }
}

/// Files are paired with their eyes and faces at the end, because clients order the fields as they please.
#[derive(Default)]
struct PartialSet {
    uploads: Vec<Upload>,
    eyes: Vec<Option<Eyes>>,
    faces: Vec<Option<FaceChoice>>,
}

impl PartialSet {
    fn add_image(&mut self, part: Part) -> Result<()> {
        if !part.is_file() {
            let field = in_plain_words(&format!("form field `{}`", part.field));
            return Err(Problem::invalid_body(format!(
                "{field} holds text, not a file; with curl, put @ before the file's name, as in -F images=@a.jpg"
            )));
        }
        self.uploads.push(Upload::new(part.file_name, part.bytes));
        Ok(Upload::check_count(self.uploads.len())?)
    }

    fn add_eyes(&mut self, part: &Part) -> Result<()> {
        add_value(&mut self.eyes, part, "`[[x, y], [x, y]]`")
    }

    fn add_face(&mut self, part: &Part) -> Result<()> {
        add_value(&mut self.faces, part, "an index, `[x, y, width, height]`")
    }

    fn finish(mut self) -> Result<Vec<Upload>> {
        let files = self.uploads.len();
        for (field, count) in [("eyes", self.eyes.len()), ("face", self.faces.len())] {
            if count > 1 && count != files {
                return Err(Problem::invalid_body(format!(
                    "{count} {field} fields for {files} files: send one for each file, or one for them all"
                )));
            }
        }
        let (mut eyes, mut faces) = (self.eyes.into_iter().cycle(), self.faces.into_iter().cycle());
        for upload in &mut self.uploads {
            (upload.eyes, upload.face) = (eyes.next().flatten(), faces.next().flatten());
        }
        Ok(self.uploads)
    }
}

fn add_value<T: DeserializeOwned>(values: &mut Vec<Option<T>>, part: &Part, shape: &str) -> Result<()> {
    let invalid =
        |error| Problem::invalid_body(in_plain_words(&format!("`{}` is {shape} or `null`: {error}", part.field)));
    values.push(serde_json::from_slice(&part.bytes[..part.bytes.len().min(MAX_VALUE_BYTES)]).map_err(invalid)?);
    Ok(Upload::check_count(values.len())?)
}
