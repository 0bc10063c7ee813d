//! The query, in every form that CompreFace's clients give it.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use serde::Deserialize;
use utoipa::IntoParams;

use super::errors::refusal;
use crate::http::problem::{Problem, Result, in_plain_words};

/// The JavaScript SDK joins these with `?`, as in `?subject=Bob?det_prob_threshold=0.8`.
const MISJOINED: [&str; 6] =
    ["limit", "det_prob_threshold", "prediction_count", "face_plugins", "status", "detect_faces"];
const MOST_PREDICTIONS: usize = 1_000;

/// Any other option is ignored.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// The most faces, biggest first. 0 is all.
    #[serde(default)]
    #[param(default = 0)]
    limit: u32,
    /// Leave out the faces whose `probability` is lower.
    #[serde(default)]
    #[param(minimum = 0, maximum = 1)]
    pub det_prob_threshold: f32,
    /// The most subjects for each face, or -1 for as many as there can be.
    #[param(default = 1, minimum = -1, nullable = false)]
    prediction_count: Option<i32>,
    /// A comma list. Only `landmarks` adds anything.
    #[serde(default)]
    face_plugins: String,
    /// Add `execution_time` and `plugins_versions`.
    #[serde(default)]
    #[param(value_type = bool)]
    status: String,
}

/// A query that may be joined with `?`, or have options with no value.
pub struct Lenient<T>(pub T);

impl<S: Sync, T: serde::de::DeserializeOwned> FromRequestParts<S> for Lenient<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        let rejoin = |query: String, name| query.replace(&format!("?{name}="), &format!("&{name}="));
        let query = MISJOINED.iter().fold(request.uri.query().unwrap_or_default().to_owned(), rejoin);
        let is_unset = |pair: &&str| {
            pair.split_once('=')
                .is_some_and(|(name, value)| name != "subject" && ["", "undefined", "None"].contains(&value))
        };
        let pairs: Vec<_> = query.split('&').filter(|pair| !is_unset(pair)).collect();
        let uri = format!("/?{}", pairs.join("&")).parse().map_err(|error| refusal("bad-request", error))?;
        let query =
            Query::try_from_uri(&uri).map_err(|error| refusal("invalid-body", in_plain_words(&error.body_text())))?;
        Ok(Self(query.0))
    }
}

impl Options {
    pub fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.det_prob_threshold) {
            return Err(refusal("bad-request", "`det_prob_threshold` is from 0 to 1"));
        }
        match self.prediction_count {
            Some(..=-2 | 0) => Err(refusal("invalid-body", "`prediction_count` is 1 or more, or -1 for all")),
            _ => Ok(()),
        }
    }

    pub fn most_faces(&self) -> usize {
        if self.limit == 0 { usize::MAX } else { self.limit as usize }
    }

    pub fn most_subjects(&self) -> usize {
        usize::try_from(self.prediction_count.unwrap_or(1)).unwrap_or(usize::MAX).min(MOST_PREDICTIONS)
    }

    pub fn wants_landmarks(&self) -> bool {
        self.face_plugins.split(',').any(|plugin| plugin.trim() == "landmarks")
    }

    pub fn wants_status(&self) -> bool {
        self.status.eq_ignore_ascii_case("true")
    }
}
