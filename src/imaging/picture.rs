//! A decoded image in grey, and the one way to look at it: through an affine map.

use image::DynamicImage;
use image::metadata::Orientation;

use super::geometry::{Affine, Point};
use super::plane::Plane;

/// The level of white in every plane, whatever the file's depth.
pub(crate) const WHITE: f32 = 255.0;

/// Pixels stay as they were stored. The EXIF orientation joins the map that they are read through.
pub(crate) struct Picture {
    width: usize,
    height: usize,
    pixels: Pixels,
    orientation: Orientation,
}

enum Pixels {
    Narrow(Vec<u8>),
    Wide { values: Vec<u16>, white: f32 },
}

impl Picture {
    pub fn new(image: DynamicImage, orientation: Orientation) -> Self {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let channels = usize::from(image.color().channel_count());
        let pixels = match image {
            DynamicImage::ImageLuma8(grey) => Pixels::Narrow(grey.into_raw()),
            image if usize::from(image.color().bytes_per_pixel()) == channels => {
                Pixels::Narrow(luma(image.as_bytes(), channels, |value| value as u8))
            }
            DynamicImage::ImageLuma16(grey) => Pixels::wide(grey.into_raw()),
            image => Pixels::wide(luma(&image.into_rgb16(), 3, |value| value as u16)),
        };
        Self { width, height, pixels, orientation }
    }

    /// Width and height when upright.
    #[inline]
    pub fn size(&self) -> [f32; 2] {
        let (width, height) = (self.width as f32, self.height as f32);
        if self.upright_to_stored().0[0][0] == 0.0 { [height, width] } else { [width, height] }
    }

    #[inline]
    pub fn contains(&self, [x, y]: Point) -> bool {
        let [width, height] = self.size();
        (0.0..=width).contains(&x) && (0.0..=height).contains(&y)
    }

    /// The memory that the pixels take.
    pub fn bytes(&self) -> usize {
        match &self.pixels {
            Pixels::Narrow(values) => size_of_val(&values[..]),
            Pixels::Wide { values, .. } => size_of_val(&values[..]),
        }
    }

    /// A new grid whose pixels `map` places in the upright picture, averaged where they cover several of ours.
    pub fn view(&self, map: Affine, size: [usize; 2]) -> Plane {
        let (reduced, map) = self.reduce(map, size, 0.0, 1.0);
        reduced.warp(map, size)
    }

    /// A [`view`](Self::view) on the grid of `relief`, with each pixel first moved by its relief times `lean`.
    pub fn bent_view(&self, map: Affine, relief: &Plane, lean: Point) -> Plane {
        let reach = relief.values.iter().fold(0.0, |most, depth| depth.abs().max(most)) * lean[0].hypot(lean[1]);
        // Frames are compared by their finest detail, which blocks as large as their pixels would blur.
        let (reduced, map) = self.reduce(map, [relief.width, relief.height], reach, 2.0);
        reduced.bend(map, relief, lean)
    }

    /// What lies under a grid and its margin, at `fineness` pixels or more to each of the grid's, and the map into it.
    fn reduce(&self, map: Affine, size: [usize; 2], margin: f32, fineness: f32) -> (Plane, Affine) {
        let map = map.then(self.upright_to_stored());
        let (start, [right, bottom]) = (-margin, size.map(|side| side as f32 + margin));
        let corners = [[start, start], [right, start], [start, bottom], [right, bottom]].map(|at| map.apply(at));
        // Whole blocks are summed first, which is far quicker than sampling every pixel under the view.
        let [across, down] = map.steps();
        let block = ((across.min(down) / fineness) as usize).clamp(1, self.width.min(self.height));
        let blocks = |axis: usize, side: usize| {
            let along = corners.map(|corner| corner[axis] / block as f32);
            let first = ((along.into_iter().fold(f32::MAX, f32::min) - 1.0) as usize).min(side / block - 1);
            first..((along.into_iter().fold(0.0, f32::max) + 2.0) as usize).clamp(first + 1, side / block)
        };
        let (columns, rows) = (blocks(0, self.width), blocks(1, self.height));
        let into_blocks = Affine::scaling(1.0 / block as f32, 1.0 / block as f32)
            .then(Affine::translation(-(columns.start as f32), -(rows.start as f32)));

        let mut reduced = Plane::zeros(columns.len(), rows.len());
        let corner = (rows.start * self.width + columns.start) * block;
        match &self.pixels {
            Pixels::Narrow(values) => block_means(&values[corner..], self.width, block, 1.0, &mut reduced),
            Pixels::Wide { values, white } => {
                block_means(&values[corner..], self.width, block, WHITE / white, &mut reduced);
            }
        }
        (reduced, map.then(into_blocks))
    }

    #[inline]
    fn upright_to_stored(&self) -> Affine {
        let (w, h) = (self.width as f32, self.height as f32);
        Affine(match self.orientation {
            Orientation::NoTransforms => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
            Orientation::FlipHorizontal => [[-1.0, 0.0, w], [0.0, 1.0, 0.0]],
            Orientation::Rotate180 => [[-1.0, 0.0, w], [0.0, -1.0, h]],
            Orientation::FlipVertical => [[1.0, 0.0, 0.0], [0.0, -1.0, h]],
            Orientation::Rotate90FlipH => [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]],
            Orientation::Rotate90 => [[0.0, 1.0, 0.0], [-1.0, 0.0, h]],
            Orientation::Rotate270FlipH => [[0.0, -1.0, w], [-1.0, 0.0, h]],
            Orientation::Rotate270 => [[0.0, -1.0, w], [1.0, 0.0, 0.0]],
        })
    }
}

impl Pixels {
    /// Cameras put 10 to 14 bits in 16-bit files, so white is the top of the bits in use.
    fn wide(values: Vec<u16>) -> Self {
        let brightest = u32::from(values.iter().copied().max().unwrap_or(0));
        Self::Wide { white: ((brightest + 1).next_power_of_two().max(256) - 1) as f32, values }
    }
}

/// Grey by JPEG's own weights, so that every format of one photo agrees. Alpha is ignored.
pub(crate) fn luma<T: Copy + Into<u32>>(samples: &[T], channels: usize, narrow: impl Fn(u32) -> T) -> Vec<T> {
    let pixels = samples.chunks_exact(channels);
    if channels < 3 {
        return pixels.map(|pixel| pixel[0]).collect();
    }
    pixels.map(|p| narrow((77 * p[0].into() + 150 * p[1].into() + 29 * p[2].into() + 128) >> 8)).collect()
}

fn block_means<T: Copy + Into<u32>>(pixels: &[T], stride: usize, block: usize, gain: f32, out: &mut Plane) {
    let gain = gain / (block * block) as f32;
    let mut columns = vec![0_u32; out.width * block];
    for (y, means) in out.values.chunks_exact_mut(out.width).enumerate() {
        columns.fill(0);
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for row in y * block..(y + 1) * block {
                    columns.iter_mut().zip(&pixels[row * stride..]).for_each(|(sum, &pixel)| *sum += pixel.into());
                }
            },
        );
        for (mean, sums) in means.iter_mut().zip(columns.chunks_exact(block)) {
            *mean = gain * sums.iter().map(|&sum| sum as f32).sum::<f32>();
        }
    }
}
