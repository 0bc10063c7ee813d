//! The colour crop that the embedding is made from.

use std::sync::Arc;

use super::frame::{EYES, Frame};
use crate::imaging::{Affine, ColourPlane, Marks, Picture, Point};

/// Where SFace was trained to find the five landmarks. Its template has pixel centres at whole numbers, and ours at halves.
const TEMPLATE: Marks = [[38.79, 52.2], [74.03, 52.0], [56.53, 72.24], [42.05, 92.87], [71.23, 92.7]];

/// A face with its hair and ears, upright, in 112×112 pixels of red, green and blue. Clones are cheap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FaceCrop(Arc<[u8]>);

impl FaceCrop {
    pub(crate) const SIDE: usize = 112;
    pub(crate) const BYTES: usize = 3 * Self::SIDE * Self::SIDE;

    /// A face that the detector could find lacks a margin at most, and the photo's edge is the best guess at that.
    pub(super) fn cut(picture: &Picture, marks: &Marks) -> Self {
        let map = Affine::similarity(marks, &TEMPLATE).inverse();
        Self(picture.colour_view(map, [Self::SIDE; 2]).to_bytes().into())
    }

    /// Eyes are often given for an image that is only the middle of a face, whose edges would smear across the crop.
    pub(super) fn of_eyes(picture: &Picture, eyes: &[Point; 2]) -> Self {
        let map = Affine::similarity(eyes, &TEMPLATE[..2]).inverse();
        Self::of_view(&picture.colour_view(map, [Self::SIDE; 2]), map, picture.size())
    }

    /// The most that can be made of a frame alone, which has neither colour nor the outline of the head.
    pub(crate) fn of_frame(frame: &Frame) -> Self {
        let plane = frame.plane();
        let size = [plane.width as f32, plane.height as f32];
        let map = Affine::similarity(&TEMPLATE[..2], &EYES.map(|[x, y]| [x * size[0], y * size[1]]));
        Self::of_view(&ColourPlane { grey: plane.warp(map, [Self::SIDE; 2]), chroma: None }, map, size)
    }

    /// What `map` leads to beyond an image of this size is black, as it was in the network's training.
    fn of_view(view: &ColourPlane, map: Affine, [width, height]: [f32; 2]) -> Self {
        let planes = view.rgb();
        let pixel = |at: usize| {
            let [x, y] = map.apply([at % Self::SIDE, at / Self::SIDE].map(|along| along as f32 + 0.5));
            let is_inside = (0.0..=width).contains(&x) && (0.0..=height).contains(&y);
            planes.each_ref().map(|plane| if is_inside { (plane.values[at] + 0.5) as u8 } else { 0 })
        };
        Self((0..Self::SIDE * Self::SIDE).flat_map(pixel).collect())
    }

    /// `None` unless there are [`BYTES`](Self::BYTES) of them.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() == Self::BYTES).then(|| Self(bytes.into()))
    }

    /// The pixels by rows.
    pub(crate) fn to_image(&self) -> image::RgbImage {
        image::RgbImage::from_raw(Self::SIDE as u32, Self::SIDE as u32, self.0.to_vec()).expect("it has that size")
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
