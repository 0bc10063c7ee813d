//! Following people from frame to frame, by their embeddings and their places.

use crate::features::{DIMENSIONS, Embedding};
use crate::imaging::FaceBox;
use crate::simd::dot;
use crate::template::EmbeddingCalibration;

/// The standard score from which a face joins a track wherever it is. Few strangers in a thousand reach it.
const ANYWHERE: f64 = 3.5;
/// The same for a face where the track's last one was, and for a faint face there, which proves little either way.
const IN_PLACE: f64 = 2.5;
const FAINT_IN_PLACE: f64 = 0.5;
const CLEAR_FACE: f32 = 9.5;
/// The share of the larger box that two have in common if they are in one place.
const SAME_PLACE: f32 = 0.25;

/// What is remembered of one person's faces.
pub(crate) struct Track {
    /// The sum of their embeddings' directions.
    sum: [f32; DIMENSIONS],
    strengths: f32,
    count: f32,
    place: FaceBox,
}

impl Track {
    pub fn new(place: FaceBox, embedding: &Embedding) -> Self {
        let mut track = Self { sum: [0.0; DIMENSIONS], strengths: 0.0, count: 0.0, place };
        track.extend(place, embedding);
        track
    }

    pub fn extend(&mut self, place: FaceBox, embedding: &Embedding) {
        let column = embedding.column();
        let length = dot(&column, &column).sqrt();
        self.sum.iter_mut().zip(column).for_each(|(sum, value)| *sum += value / length);
        (self.strengths, self.count, self.place) = (self.strengths + embedding.strength(), self.count + 1.0, place);
    }

    /// By how much a face passes the bar for joining, by its mean cosine with the track's faces (average linkage).
    fn margin(&self, calibration: &EmbeddingCalibration, place: FaceBox, embedding: &Embedding) -> f64 {
        let (column, strengths) = (embedding.column(), [self.strengths / self.count, embedding.strength()]);
        let cosine = dot(&self.sum, &column) / self.count / dot(&column, &column).sqrt();
        let bar = match self.place.shared(place)[1] >= SAME_PLACE {
            true if strengths.iter().any(|&strength| strength < CLEAR_FACE) => FAINT_IN_PLACE,
            true => IN_PLACE,
            false => ANYWHERE,
        };
        calibration.standard_score(cosine.into(), strengths) - bar
    }
}

/// For each face of a frame, the track that it continues, if any. No two get the same, and the surest pairs go first.
pub(crate) fn assign(tracks: &[&Track], faces: &[(FaceBox, &Embedding)]) -> Vec<Option<usize>> {
    let (calibration, mut pairs) = (EmbeddingCalibration::default(), Vec::new());
    for (face, &(place, embedding)) in faces.iter().enumerate() {
        let margins = tracks.iter().map(|track| track.margin(&calibration, place, embedding)).enumerate();
        pairs.extend(margins.filter(|(_, margin)| *margin >= 0.0).map(|(track, margin)| (margin, face, track)));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut assigned = vec![None; faces.len()];
    for (_, face, track) in pairs {
        if assigned[face].is_none() && !assigned.contains(&Some(track)) {
            assigned[face] = Some(track);
        }
    }
    assigned
}
