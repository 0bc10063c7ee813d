//! Telling whether a scene has changed, for next to no work.

use image::RgbImage;

/// A face of a sixtieth of the frame's width covers a cell.
const COLUMNS: u32 = 64;
const ROWS: u32 = 48;
/// The pixels that are read along each side of a cell. Their mean has a sixth of the sensor's noise.
const SPOTS: u32 = 6;
/// The change in a cell's mean green that counts as motion.
const LEVELS: u32 = 9;

/// The brightness of a frame, cell by cell.
pub struct Thumbnail(Vec<u32>);

impl Thumbnail {
    pub fn of(frame: &RgbImage) -> Self {
        let mut sums = vec![0; (COLUMNS * ROWS) as usize];
        for (row, column) in (0..ROWS * SPOTS).flat_map(|row| (0..COLUMNS * SPOTS).map(move |column| (row, column))) {
            let (x, y) = (column * frame.width() / (COLUMNS * SPOTS), row * frame.height() / (ROWS * SPOTS));
            sums[(row / SPOTS * COLUMNS + column / SPOTS) as usize] += u32::from(frame[(x, y)][1]);
        }
        Self(sums)
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a.abs_diff(*b) > LEVELS * SPOTS * SPOTS)
    }
}
