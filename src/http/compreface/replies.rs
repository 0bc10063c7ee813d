//! Faces and decisions in CompreFace's shapes.

use std::time::Instant;

use serde::Serialize;
use utoipa::ToSchema;

use super::errors::refusal;
use super::options::Options;
use crate::http::problem::Result;
use crate::imaging::Detection;
use crate::models::Model;

/// Clients decide by thresholds of their own, from 0.4 to 0.9, so no similarity may lie between these.
const LEAST_MATCH: f64 = 0.9;
const MOST_MISS: f64 = 0.39;
/// A match has the similarity 1 once a stranger's chance of it is ten to the minus this.
const CERTAIN_DIGITS: f64 = 12.0;

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceBox)]
pub struct Bounds {
    probability: f32,
    x_min: i32,
    y_min: i32,
    x_max: i32,
    y_max: i32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceSimilarity)]
pub struct Similarity {
    pub subject: String,
    /// At least 0.9 for a match, and otherwise under 0.4.
    pub similarity: f64,
}

/// One face. Which of the other fields it has depends on the route and the options.
#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceFace)]
pub struct Face {
    #[serde(rename = "box")]
    bounds: Bounds,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Vec<i32>>>)]
    landmarks: Option<[[i32; 2]; 5]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<Similarity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub similarity: Option<f64>,
    /// The whole request's milliseconds, under `detector`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    execution_time: Option<serde_json::Value>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFacePair)]
pub struct Pair {
    pub source_image_face: Face,
    pub face_matches: Vec<Face>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CompreFaceResults)]
pub struct Results<T> {
    result: Vec<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    plugins_versions: Option<serde_json::Value>,
}

impl<T> Results<T> {
    pub fn new(result: Vec<T>, options: &Options) -> Self {
        let versions = || serde_json::json!({"detector": Model::Detector.file(), "calculator": Model::Embedder.file()});
        Self { result, plugins_versions: options.wants_status().then(versions) }
    }
}

impl Face {
    pub fn new(face: &Detection, options: &Options, start: Instant) -> Self {
        let ([x, y, width, height], marks) = (face.bounds.0, face.landmarks);
        let [x_min, y_min, x_max, y_max] = [x, y, x + width, y + height].map(|value| value.round() as i32);
        let points = [marks.left_eye, marks.right_eye, marks.nose, marks.left_mouth, marks.right_mouth];
        Self {
            bounds: Bounds { probability: probability(face), x_min, y_min, x_max, y_max },
            landmarks: options.wants_landmarks().then(|| points.map(|point| point.map(|value| value.round() as i32))),
            subjects: Vec::new(),
            subject: None,
            similarity: None,
            execution_time: options
                .wants_status()
                .then(|| serde_json::json!({"detector": start.elapsed().as_millis()})),
        }
    }
}

impl Similarity {
    /// Clients read the first subject without looking whether there is one.
    pub fn nobody() -> Self {
        Self { subject: "unknown".to_owned(), similarity: 0.0 }
    }
}

pub fn similarity(is_match: bool, confidence: f64) -> f64 {
    let sureness = (-(1.0 - confidence).log10() / CERTAIN_DIGITS).clamp(0.0, 1.0);
    let similarity = if is_match { LEAST_MATCH + (1.0 - LEAST_MATCH) * sureness } else { MOST_MISS * confidence };
    (similarity * 1e5).round() / 1e5
}

/// Our detector gives a clear face about 0.9, where clients' thresholds expect about 0.99.
fn probability(face: &Detection) -> f32 {
    1.0 - (1.0 - face.score).powi(2)
}

/// The faces that the options ask for, biggest first. There is at least one.
pub fn choose<T>(mut faces: Vec<T>, options: &Options, detection: impl Fn(&T) -> Detection) -> Result<Vec<T>> {
    let area = |face: &T| detection(face).bounds.0[2..].iter().product::<f32>();
    faces.retain(|face| probability(&detection(face)) >= options.det_prob_threshold);
    faces.sort_by(|a, b| area(b).total_cmp(&area(a)));
    faces.truncate(options.most_faces());
    if faces.is_empty() { Err(refusal("no-usable-image", "No face is found in the given image")) } else { Ok(faces) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_similarity_lies_where_clients_put_their_thresholds() {
        for confidence in [0.0, 0.5, 0.99, 0.999_999, 1.0] {
            assert!((0.9..=1.0).contains(&similarity(true, confidence)));
            assert!((0.0..0.4).contains(&similarity(false, confidence)));
        }
    }
}
