//! Where the detector saw a face.

use std::f32::consts::FRAC_PI_2;

use crate::imaging::{Affine, Detection, FaceBox, Marks, Point, distance};

/// A face before it is clipped to the image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::registration) struct Sighting {
    pub centre: Point,
    /// Across the face and down it, however it is turned.
    pub size: [f32; 2],
    pub marks: Marks,
    pub score: f32,
    /// How far the landmarks are likely to be off, as a share of the distance between the eyes.
    pub error: f32,
}

impl Sighting {
    /// The mean of several sightings of one face, weighted by their scores.
    pub fn mean(all: &[Self]) -> Self {
        let total: f32 = all.iter().map(|one| one.score).sum();
        let mean = |of: &dyn Fn(&Self) -> Point| {
            [0, 1].map(|axis| all.iter().map(|one| one.score * of(one)[axis]).sum::<f32>() / total)
        };
        let mut sighting = Self {
            centre: mean(&|one| one.centre),
            size: mean(&|one| one.size),
            marks: std::array::from_fn(|mark| mean(&|one| one.marks[mark])),
            score: total / all.len() as f32,
            error: 0.0,
        };
        // The standard error of the mean.
        let scatter: f32 = all.iter().map(|one| one.drift_from(&sighting).powi(2)).sum();
        sighting.error =
            if let [only] = all { only.error } else { (scatter / (all.len() * (all.len() - 1)) as f32).sqrt() };
        sighting
    }

    /// The same face in the coordinates that `map` leads to.
    pub fn mapped(self, map: Affine) -> Self {
        let [across, down] = map.steps();
        let [a, b, nose, c, d] = self.marks.map(|mark| map.apply(mark));
        let marks = if map.determinant() < 0.0 { [b, a, nose, d, c] } else { [a, b, nose, c, d] };
        Self { centre: map.apply(self.centre), size: [self.size[0] * across, self.size[1] * down], marks, ..self }
    }

    /// The same face, turned clockwise about a point.
    pub fn turned(self, [x, y]: Point, radians: f32) -> Self {
        self.mapped(Affine::translation(-x, -y).then(Affine::rotation(radians)).then(Affine::translation(x, y)))
    }

    /// How many quarters of a turn clockwise the face lies nearest to, by the line from its eyes to its mouth.
    pub fn quarters(&self) -> usize {
        let [a, b, _, c, d] = self.marks;
        let [x, y] = [0, 1].map(|axis| c[axis] + d[axis] - a[axis] - b[axis]);
        ((-x).atan2(y) / FRAC_PI_2).round().rem_euclid(4.0) as usize
    }

    /// The side of a square as large as the box, which changes little as the head turns.
    pub fn extent(&self) -> f32 {
        (self.size[0] * self.size[1]).sqrt()
    }

    pub fn bounds(&self) -> FaceBox {
        let [width, height] = [0, 1].map(|axis| self.size[(axis + self.quarters()) % 2]);
        FaceBox([self.centre[0] - width / 2.0, self.centre[1] - height / 2.0, width, height])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.bounds().shared(other.bounds())[0] > 0.5
    }

    /// The distance between the centres, in widths of `other`.
    pub fn offset_from(&self, other: &Self) -> f32 {
        distance(self.centre, other.centre) / other.size[0]
    }

    /// The root mean square distance between the landmarks, in eye distances of `other`.
    pub fn drift_from(&self, other: &Self) -> f32 {
        let squares = self.marks.iter().zip(other.marks).map(|(&a, b)| distance(a, b).powi(2));
        (squares.sum::<f32>() / self.marks.len() as f32).sqrt() / distance(other.marks[0], other.marks[1]).max(1.0)
    }

    /// Clipped to an image of this size, and rounded to quarter pixels so that sums of them are exact.
    pub fn detection(&self, image: [f32; 2]) -> Detection {
        let clip = |point: Point| [0, 1].map(|axis| (4.0 * point[axis].clamp(0.0, image[axis])).round() / 4.0);
        let [x, y, width, height] = self.bounds().0;
        let ([left, top], [right, bottom]) = (clip([x, y]), clip([x + width, y + height]));
        Detection {
            bounds: FaceBox([left, top, right - left, bottom - top]),
            landmarks: self.marks.map(clip).into(),
            score: self.score,
        }
    }
}
