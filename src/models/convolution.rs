//! A convolution layer, with the normalisation and the rectifier that follow it folded in.

use super::constants::Constant;
use super::tensor::Tensor;
use crate::simd::{self, CHANNEL_GROUP, Dense, Filters, Windows};

/// A layer that is still being read from its graph.
pub(super) struct Draft {
    filters: Filters,
    is_depthwise: bool,
    is_rectified: bool,
    shape: Shape,
}

pub(super) struct Convolution {
    kernel: Kernel,
    shape: Shape,
}

enum Kernel {
    Dense(Dense),
    Depthwise(Filters),
}

#[derive(Clone, Copy)]
struct Shape {
    side: usize,
    step: usize,
    /// 0 or 1.
    padding: usize,
    depth: usize,
}

impl Draft {
    /// `weights` are by output channel, input channel, row and column, as ONNX has them.
    pub fn new(weights: &Constant, bias: Option<Constant>, step: usize, padding: usize) -> Option<Self> {
        let [outputs, inputs, side, _] = weights.shape[..] else { return None };
        let (depth, taps) = (outputs.next_multiple_of(CHANNEL_GROUP), side * side);
        let mut reordered = vec![0.0; taps * inputs * depth];
        for (row, out) in reordered.chunks_exact_mut(depth).enumerate() {
            let column = weights.values[row % inputs * taps + row / inputs..].iter().step_by(inputs * taps);
            out.iter_mut().zip(column).for_each(|(out, &weight)| *out = weight);
        }
        let mut bias = bias.map_or_else(Vec::new, |bias| bias.values);
        bias.resize(depth, 0.0);
        Some(Self {
            filters: Filters { weights: reordered, bias, slope: vec![1.0; depth] },
            is_depthwise: inputs == 1 && side == 3,
            is_rectified: false,
            shape: Shape { side, step, padding, depth },
        })
    }

    /// Whether a scaling or a rectifier can still be folded in.
    pub fn is_linear(&self) -> bool {
        !self.is_rectified
    }

    /// Multiplies each output channel by its scale, and then adds its offset.
    pub fn rescale(&mut self, scales: &[f32], offsets: &[f32]) {
        let Filters { weights, bias, .. } = &mut self.filters;
        for row in weights.chunks_exact_mut(self.shape.depth).chain([&mut bias[..]]) {
            row.iter_mut().zip(scales).for_each(|(weight, scale)| *weight *= scale);
        }
        bias.iter_mut().zip(offsets).for_each(|(bias, offset)| *bias += offset);
    }

    /// `slopes` has one for each channel, or one for all.
    pub fn rectify(&mut self, slopes: &[f32]) {
        self.filters.slope.iter_mut().zip(slopes.iter().cycle()).for_each(|(slope, &given)| *slope = given);
        self.is_rectified = true;
    }

    pub fn finish(self) -> Convolution {
        let Self { filters, shape, .. } = self;
        let kernel = if self.is_depthwise { Kernel::Depthwise(filters) } else { Kernel::Dense(Dense::new(filters)) };
        Convolution { kernel, shape }
    }
}

impl Convolution {
    pub fn apply(&self, input: &Tensor) -> Tensor {
        let Shape { side, step, padding, depth } = self.shape;
        let [width, height] = [input.width, input.height].map(|length| (length + 2 * padding - side) / step + 1);
        let mut output = Tensor::zeros(width, height, depth);
        let corner = padding * (input.stride() + input.depth);
        let mut places = Vec::with_capacity(width * height);
        for y in 0..height {
            places.extend((0..width).map(|x| [input.start(x * step, y * step) - corner, output.start(x, y)]));
        }
        let windows = Windows { places: &places, rows: side, stride: input.stride() };
        match &self.kernel {
            Kernel::Dense(dense) => dense.convolve(&input.values, windows, &mut output.values),
            Kernel::Depthwise(filters) => simd::depthwise(filters, &input.values, windows, &mut output.values),
        }
        output
    }
}
