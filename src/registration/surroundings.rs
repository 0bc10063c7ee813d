//! A face with what lies around it, for the liveness check.

use std::sync::Arc;

use crate::imaging::{Affine, Eyes, FaceBox, Picture};

/// How many times its own size a face's box is grown, if the photo has room.
const GROWTH: f32 = 2.7;
/// With less room than this, the network calls many live faces fake.
const LEAST_GROWTH: f32 = 1.3;
/// Colour photos have 6 levels or more.
const LEAST_COLOURFULNESS: f32 = 2.0;

/// What MiniFASNet sees of a face, or why it could not judge it. Clones are cheap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Surroundings {
    /// 80×80 pixels of red, green and blue, by rows.
    Seen(Arc<[u8]>),
    /// The image is grey or infrared.
    Grey,
    /// The image shows too little around the face.
    Cropped,
}

impl Surroundings {
    pub(crate) const SIDE: usize = 80;

    /// The grown box is moved to lie inside the photo, and squeezed to a square in which the face is upright. The face
    /// lies so many `quarters` of a turn clockwise.
    pub(super) fn cut(picture: &Picture, FaceBox([x, y, width, height]): FaceBox, quarters: usize) -> Self {
        let room = picture.size();
        let growth = GROWTH.min(room[0] / width).min(room[1] / height);
        let size = [growth * width, growth * height];
        let centre = [x + width / 2.0, y + height / 2.0];
        let [x, y] = [0, 1].map(|axis| centre[axis].min(room[axis] - size[axis] / 2.0).max(size[axis] / 2.0));
        let side = Self::SIDE as f32;
        let map = Affine::translation(-side / 2.0, -side / 2.0)
            .then(Affine::rotation(quarters as f32 * std::f32::consts::FRAC_PI_2))
            .then(Affine::scaling(size[0] / side, size[1] / side))
            .then(Affine::translation(x, y));
        let view = picture.spot_view(map, [Self::SIDE; 2]);
        match view.colourfulness() {
            ..LEAST_COLOURFULNESS => Self::Grey,
            _ if growth < LEAST_GROWTH => Self::Cropped,
            _ => Self::Seen(view.to_bytes().into()),
        }
    }

    /// The same about the box that the detector would give a face with these eyes.
    pub(super) fn of_eyes(picture: &Picture, eyes: Eyes) -> Self {
        let (span, [[left, a], [right, b]]) = (eyes.span(), eyes.0);
        Self::cut(
            picture,
            FaceBox([(left + right) / 2.0 - 1.05 * span, (a + b) / 2.0 - 1.1 * span, 2.1 * span, 2.8 * span]),
            0,
        )
    }
}
