//! One channel of a decoded image, as it was stored.

use super::geometry::Affine;
use super::plane::Plane;

/// The level of white in every plane, whatever the file's depth.
pub(crate) const WHITE: f32 = 255.0;

pub(super) struct Channel {
    pub width: usize,
    pub height: usize,
    pub pixels: Pixels,
}

pub(super) enum Pixels {
    Narrow(Vec<u8>),
    Wide { values: Vec<u16>, white: f32 },
}

impl Channel {
    /// The memory that the pixels take.
    pub fn bytes(&self) -> usize {
        match &self.pixels {
            Pixels::Narrow(values) => size_of_val(&values[..]),
            Pixels::Wide { values, .. } => size_of_val(&values[..]),
        }
    }

    /// What lies under a grid and its margin, at `fineness` pixels or more to each of the grid's, and the map into it.
    pub fn reduce(&self, map: Affine, size: [usize; 2], margin: f32, fineness: f32) -> (Plane, Affine) {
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
}

impl Pixels {
    /// Cameras put 10 to 14 bits in 16-bit files, so white is the top of the bits in use.
    pub fn wide(values: Vec<u16>) -> Self {
        let brightest = u32::from(values.iter().copied().max().unwrap_or(0));
        Self::Wide { white: ((brightest + 1).next_power_of_two().max(256) - 1) as f32, values }
    }

    pub fn white(&self) -> f32 {
        match self {
            Self::Narrow(_) => WHITE,
            Self::Wide { white, .. } => *white,
        }
    }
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
