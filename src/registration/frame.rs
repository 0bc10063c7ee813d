//! The registered face frame: the grey pixels that patches are cut from.

use std::sync::Arc;

use image::GrayImage;

use crate::imaging::{Plane, Point, WHITE};

/// Where the eyes lie in a frame, as shares of its width and height.
pub(super) const EYES: [Point; 2] = [[0.2, 0.24], [0.8, 0.24]];

const FORMAT_VERSION: u8 = 1;
const LEVELS_PER_GREY: f32 = u16::MAX as f32 / WHITE;

/// A fingerprint of the image that a frame came from, and of which face of it this is.
pub type Digest = [u8; 16];

/// A face from brow to chin, in grey, with the eyes at (0.20, 0.24) and (0.80, 0.24).
///
/// It has 16 bits to a pixel, because scaling a dark image down gains precision that 8 would lose. Clones are cheap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    width: u16,
    height: u16,
    levels: Arc<[u16]>,
    digest: Digest,
}

/// Stored bytes are not a frame that this release can read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a stored frame is damaged or from a newer release")]
pub struct UnreadableFrame;

impl Frame {
    pub(crate) fn new(plane: &Plane, digest: Digest) -> Self {
        Self { width: plane.width as u16, height: plane.height as u16, levels: levels(plane).into(), digest }
    }

    /// Takes an aligned crop as a frame, at its own size.
    pub fn of_crop(crop: &GrayImage) -> Self {
        let values = crop.iter().map(|&grey| f32::from(grey)).collect();
        let plane = Plane { width: crop.width() as usize, height: crop.height() as usize, values };
        Self::new(&plane, digest(&plane))
    }

    pub(crate) fn plane(&self) -> Plane {
        let values = self.levels.iter().map(|&level| f32::from(level) * LEVELS_PER_GREY.recip()).collect();
        Plane { width: self.width.into(), height: self.height.into(), values }
    }

    /// Equal for repeats of one image, whatever their names or metadata.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The frame out of focus, by a Gaussian whose deviation is this share of its width.
    pub fn blurred(&self, share: f32) -> Self {
        Self::new(&self.plane().blur(share * f32::from(self.width)), self.digest)
    }

    /// The same image misregistered by whole pixels, to the right and down. The border repeats into the gap.
    pub fn shifted(&self, [right, down]: [isize; 2]) -> Self {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        let source = |at: usize, by: isize, side: usize| at.saturating_add_signed(by.saturating_neg()).min(side - 1);
        let rows = (0..height).map(|y| &self.levels[source(y, down, height) * width..][..width]);
        Self { levels: rows.flat_map(|row| (0..width).map(move |x| row[source(x, right, width)])).collect(), ..*self }
    }

    /// The frame as an 8-bit picture.
    pub fn to_image(&self) -> GrayImage {
        GrayImage::from_fn(self.width.into(), self.height.into(), |x, y| {
            [(self.levels[(y * u32::from(self.width) + x) as usize] >> 8) as u8].into()
        })
    }

    /// The stored form: a version byte, the digest, then width, height and pixels as little-endian 16-bit numbers.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(21 + 2 * self.levels.len());
        bytes.push(FORMAT_VERSION);
        bytes.extend(self.digest);
        bytes.extend([self.width, self.height].iter().chain(&*self.levels).flat_map(|number| number.to_le_bytes()));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, UnreadableFrame> {
        let [FORMAT_VERSION, rest @ ..] = bytes else { return Err(UnreadableFrame) };
        let (digest, rest) = rest.split_first_chunk().ok_or(UnreadableFrame)?;
        let ([width, height, levels @ ..], []) = rest.as_chunks() else { return Err(UnreadableFrame) };
        let (width, height) = (u16::from_le_bytes(*width), u16::from_le_bytes(*height));
        if levels.is_empty() || levels.len() != usize::from(width) * usize::from(height) {
            return Err(UnreadableFrame);
        }
        Ok(Self { width, height, levels: levels.iter().copied().map(u16::from_le_bytes).collect(), digest: *digest })
    }
}

pub(super) fn digest(plane: &Plane) -> Digest {
    fingerprint(&levels(plane).into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
}

fn levels(plane: &Plane) -> Vec<u16> {
    plane.values.iter().map(|value| (value * LEVELS_PER_GREY + 0.5) as u16).collect()
}

/// The digest of a face that is not its photo's largest, which is told from the others by its place.
pub(super) fn digest_at(photo: Digest, centre: Point) -> Digest {
    let place = centre.map(|at| (at.round() as i32).to_le_bytes());
    fingerprint(&[&photo, place.as_flattened()].concat())
}

fn fingerprint(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut digest);
    digest
}
