//! The images that pass between a network's layers.

/// Pixels by rows, with their channels side by side, inside a border of zeros that is one pixel wide.
///
/// The border is the padding of every 3×3 convolution, so no kernel has to treat the edges apart.
#[derive(Debug, Clone)]
pub(crate) struct Tensor {
    pub width: usize,
    pub height: usize,
    /// The values of one pixel. A convolution adds channels of zeros to fill its vectors.
    pub(super) depth: usize,
    pub(super) values: Vec<f32>,
}

impl Tensor {
    pub(super) fn zeros(width: usize, height: usize, depth: usize) -> Self {
        Self { width, height, depth, values: vec![0.0; (width + 2) * (height + 2) * depth] }
    }

    /// An image of three channels.
    pub fn from_fn([width, height]: [usize; 2], pixel: impl Fn(usize, usize) -> [f32; 3]) -> Self {
        Self::filled(width, height, 3, |x, y, out| out.copy_from_slice(&pixel(x, y)))
    }

    #[inline]
    pub(super) fn filled(width: usize, height: usize, depth: usize, fill: impl Fn(usize, usize, &mut [f32])) -> Self {
        let mut tensor = Self::zeros(width, height, depth);
        for y in 0..height {
            let start = tensor.start(0, y);
            let pixels = tensor.values[start..][..width * depth].chunks_exact_mut(depth);
            pixels.enumerate().for_each(|(x, pixel)| fill(x, y, pixel));
        }
        tensor
    }

    #[inline]
    pub fn pixel(&self, x: usize, y: usize) -> &[f32] {
        &self.values[self.start(x, y)..][..self.depth]
    }

    /// The values in a row, with its border.
    pub(super) fn stride(&self) -> usize {
        (self.width + 2) * self.depth
    }

    #[inline]
    pub(super) fn start(&self, x: usize, y: usize) -> usize {
        (y + 1) * self.stride() + (x + 1) * self.depth
    }
}
