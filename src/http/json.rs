//! Parsing JSON, with errors that name the field and what it takes, and never quote much of the body.

use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::error::Category;
use serde_path_to_error::Segment;

use super::problem::{Problem, Result, in_plain_words};

/// Room for any recipe or metadata. A parsed JSON tree is many times the size of its text.
pub const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

type Failure = serde_path_to_error::Error<serde_json::Error>;

/// Parses JSON that holds no images.
pub fn parse_document<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        let limit = MAX_DOCUMENT_BYTES >> 20;
        return Err(Problem::invalid_body(format!("JSON without images takes at most {limit} MiB")));
    }
    parse_json(bytes)
}

/// No text at all is `{}`.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let mut parser = serde_json::Deserializer::from_slice(if bytes.is_empty() { b"{}" } else { bytes });
    let not_json = |error: &serde_json::Error| {
        Problem::of_status(StatusCode::BAD_REQUEST, format!("the body is neither JSON nor an image: {error}"))
    };
    let failure = match serde_path_to_error::deserialize(&mut parser) {
        Ok(value) => return parser.end().map(|()| value).map_err(|error| not_json(&error)),
        Err(failure) => failure,
    };
    Err(match failure.inner().classify() {
        Category::Data => describe(&failure),
        _ if failure.inner().to_string().starts_with("recursion limit") => {
            Problem::invalid_body("JSON nests fewer than 128 levels deep")
        }
        _ => as_wrong_choice::<T>(bytes, &failure).map_or_else(|| not_json(failure.inner()), |other| describe(&other)),
    })
}

/// serde_json calls a null or a number a syntax error where one of several names belongs. The same value as a string
/// gets the error that lists those names.
fn as_wrong_choice<T: DeserializeOwned>(bytes: &[u8], failure: &Failure) -> Option<Failure> {
    let mut tree: Value =
        serde_json::from_slice(Some(bytes).filter(|bytes| bytes.len() <= MAX_DOCUMENT_BYTES)?).ok()?;
    let value = failure.path().iter().try_fold(&mut tree, |parent, segment| match segment {
        Segment::Seq { index } => parent.get_mut(index),
        Segment::Map { key } => parent.get_mut(key),
        _ => None,
    })?;
    *value = value.to_string().into();
    serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(&tree.to_string())).err()
}

fn describe(failure: &Failure) -> Problem {
    let (error, path) = (failure.inner(), failure.path());
    let text = error.to_string();
    // The path says where better than a column does, which is counted within the field where that is parsed apart.
    let cause = text.strip_suffix(&format!(" at line {} column {}", error.line(), error.column())).unwrap_or(&text);
    Problem::invalid_body(in_plain_words(&match path.iter().next() {
        Some(_) => format!("`{path}`: {cause}"),
        None => cause.to_owned(),
    }))
}
