//! The convolutions of a neural network, on pixels whose channels lie side by side.
//!
//! Each kernel is written once over pulp's vectors, which are AVX-512, AVX2, NEON or the baseline's at run time.
//! Only some of those fuse a multiplication with an addition, so the last bits can differ between processors.

use pulp::{Arch, Scalar128b, Simd, WithSimd};

/// A kernel writes a multiple of this many channels, which fills the widest vector.
pub const CHANNEL_GROUP: usize = 16;
/// The sums of this many pixels stay in registers at once.
const PIXELS: usize = 6;

/// Weights with a bias and a leaky rectifier for each output channel.
#[derive(Debug, Clone)]
pub struct Filters {
    /// By input value, then by output channel.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
    /// What a negative sum is multiplied by: 1 for no rectifier, and 0 for a ReLU.
    pub slope: Vec<f32>,
}

/// Where a convolution reads and writes.
#[derive(Debug, Clone, Copy)]
pub struct Windows<'a> {
    /// For each output pixel, where its window begins in the input and where its channels begin in the output.
    pub places: &'a [[usize; 2]],
    /// The rows of a window.
    pub rows: usize,
    /// The values in one row of the whole input.
    pub stride: usize,
}

/// Filters that each see every input channel, with their weights in the order that the kernel reads them.
#[derive(Debug)]
pub struct Dense {
    arch: Arch,
    filters: Filters,
    /// The output channels that are summed at once.
    panel: usize,
}

impl Dense {
    pub fn new(filters: Filters) -> Self {
        Self::for_arch(filters, Arch::new())
    }

    fn for_arch(mut filters: Filters, arch: Arch) -> Self {
        let outputs = filters.bias.len();
        let panel = dispatch(arch, WidestPanel).min(1 << outputs.trailing_zeros());
        let mut packed = Vec::with_capacity(filters.weights.len());
        for first in (0..outputs).step_by(panel) {
            filters.weights.chunks_exact(outputs).for_each(|row| packed.extend(&row[first..first + panel]));
        }
        filters.weights = packed;
        Self { arch, filters, panel }
    }

    pub fn convolve(&self, input: &[f32], windows: Windows<'_>, output: &mut [f32]) {
        dispatch(self.arch, DenseJob { dense: self, input, windows, output });
    }
}

/// Convolves each channel with its own 3×3 filter.
pub fn depthwise(filters: &Filters, input: &[f32], windows: Windows<'_>, output: &mut [f32]) {
    dispatch(Arch::new(), DepthwiseJob { filters, input, windows, output });
}

/// Where pulp knows no vectors, it is given arrays of four, which the compiler vectorises for the baseline.
fn dispatch<Job: WithSimd>(arch: Arch, job: Job) -> Job::Output {
    if matches!(arch, Arch::Scalar) { Scalar128b.vectorize(job) } else { arch.dispatch(job) }
}

struct WidestPanel;

impl WithSimd for WidestPanel {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES * if S::REGISTER_COUNT >= 32 { 4 } else { 2 }
    }
}

struct DenseJob<'a> {
    dense: &'a Dense,
    input: &'a [f32],
    windows: Windows<'a>,
    output: &'a mut [f32],
}

impl WithSimd for DenseJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.dense.panel / S::F32_LANES {
            4 => self.run::<S, 4>(simd),
            2 => self.run::<S, 2>(simd),
            _ => self.run::<S, 1>(simd),
        }
    }
}

impl DenseJob<'_> {
    /// A matrix product in register tiles (Goto and van de Geijn 2008), with the bias and the rectifier in the tile.
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Self { dense: Dense { filters, panel, .. }, input, windows, output } = self;
        let [weights, bias, slope] = [&filters.weights, &filters.bias, &filters.slope]
            .map(|all| S::as_simd_f32s(all).0.as_chunks::<VECTORS>().0);
        let window = weights.len() / bias.len();
        let run = window / windows.rows;
        for (index, weights) in weights.chunks_exact(window).enumerate() {
            for tile in windows.places.chunks(PIXELS) {
                let mut sums = [bias[index]; PIXELS];
                for row in 0..windows.rows {
                    let weights = &weights[row * run..][..run];
                    // A short last tile reads its last pixel again.
                    let values =
                        |pixel: usize| &input[tile[pixel.min(tile.len() - 1)][0] + row * windows.stride..][..run];
                    let values = [values(0), values(1), values(2), values(3), values(4), values(5)];
                    for at in 0..run {
                        for pixel in 0..PIXELS {
                            let value = simd.splat_f32s(values[pixel][at]);
                            for (sum, &weight) in sums[pixel].iter_mut().zip(&weights[at]) {
                                *sum = multiply_add(simd, value, weight, *sum);
                            }
                        }
                    }
                }
                for (pixel, sums) in sums.into_iter().enumerate() {
                    let start = tile[pixel.min(tile.len() - 1)][1] + index * panel;
                    let out = S::as_mut_simd_f32s(&mut output[start..][..VECTORS * S::F32_LANES]).0;
                    for vector in 0..VECTORS {
                        out[vector] = rectify(simd, sums[vector], slope[index][vector]);
                    }
                }
            }
        }
    }
}

struct DepthwiseJob<'a> {
    filters: &'a Filters,
    input: &'a [f32],
    windows: Windows<'a>,
    output: &'a mut [f32],
}

impl WithSimd for DepthwiseJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { filters, input, windows, output } = self;
        let [input, weights, bias, slope] =
            [input, &filters.weights, &filters.bias, &filters.slope].map(|all| S::as_simd_f32s(all).0);
        let (output, depth, stride) = (S::as_mut_simd_f32s(output).0, bias.len(), windows.stride / S::F32_LANES);
        // A few pixels at a time stay in the cache while each vector of channels keeps its weights in registers.
        for tile in windows.places.chunks(16) {
            for vector in 0..depth {
                let taps: [S::f32s; 9] = std::array::from_fn(|tap| weights[tap * depth + vector]);
                for [from, to] in tile {
                    let window = &input[from / S::F32_LANES + vector..][..=2 * (stride + depth)];
                    let mut sum = bias[vector];
                    for (tap, &weight) in taps.iter().enumerate() {
                        sum = multiply_add(simd, window[tap / 3 * stride + tap % 3 * depth], weight, sum);
                    }
                    output[to / S::F32_LANES + vector] = rectify(simd, sum, slope[vector]);
                }
            }
        }
    }
}

/// The baseline has no fused instruction, and pulp would emulate one slowly.
#[inline(always)]
fn multiply_add<S: Simd>(simd: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
    let is_fused = S::F32_LANES > 4 || cfg!(target_arch = "aarch64");
    if is_fused { simd.mul_add_e_f32s(a, b, c) } else { simd.add_f32s(simd.mul_f32s(a, b), c) }
}

#[inline(always)]
fn rectify<S: Simd>(simd: S, sum: S::f32s, slope: S::f32s) -> S::f32s {
    let zero = simd.splat_f32s(0.0);
    multiply_add(simd, slope, simd.min_f32s(sum, zero), simd.max_f32s(sum, zero))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: usize = 7;

    fn every_arch() -> Vec<Arch> {
        let all = [Arch::Scalar, Arch::new()].into_iter();
        #[cfg(target_arch = "x86_64")]
        let all = all.chain(pulp::x86::V3::try_new().map(Arch::V3));
        all.collect()
    }

    fn numbers(count: usize, seed: usize) -> Vec<f32> {
        (0..count).map(|i| ((i * i + seed * i + seed) % 41) as f32 / 20.0 - 1.0).collect()
    }

    /// Holds a 3×3 convolution to the plain sum. `weight` is given a tap, an input channel and an output channel.
    fn check(
        [inputs, outputs]: [usize; 2],
        filters: &Filters,
        weight: impl Fn(usize, usize, usize) -> f32,
        convolve: impl Fn(&[f32], Windows<'_>, &mut [f32]),
    ) {
        let (input, stride) = (numbers(WIDTH * WIDTH * inputs, 1), WIDTH * inputs);
        let places: Vec<_> = (0..25).map(|at| [at / 5 * stride + at % 5 * inputs, at * outputs]).collect();
        let mut output = vec![0.0; places.len() * outputs];
        convolve(&input, Windows { places: &places, rows: 3, stride }, &mut output);
        for (at, found) in output.iter().enumerate() {
            let (start, to) = (places[at / outputs][0], at % outputs);
            let term = |(tap, from)| input[start + tap / 3 * stride + tap % 3 * inputs + from] * weight(tap, from, to);
            let terms = (0..9).flat_map(|tap| (0..inputs).map(move |from| (tap, from)));
            let sum = filters.bias[to] + terms.map(term).sum::<f32>();
            assert!((found - if sum < 0.0 { sum * filters.slope[to] } else { sum }).abs() < 1e-4, "at {at}");
        }
    }

    fn filters(taps: usize, outputs: usize) -> Filters {
        Filters { weights: numbers(taps * outputs, 2), bias: numbers(outputs, 3), slope: numbers(outputs, 4) }
    }

    #[test]
    fn a_dense_convolution_is_the_plain_sum_on_every_instruction_set() {
        for (arch, outputs) in every_arch().into_iter().flat_map(|arch| [16, 32, 48, 128].map(|count| (arch, count))) {
            let filters = filters(27, outputs);
            let dense = Dense::for_arch(filters.clone(), arch);
            let weight = |tap: usize, from: usize, to: usize| filters.weights[(3 * tap + from) * outputs + to];
            check([3, outputs], &filters, weight, |input, windows, output| dense.convolve(input, windows, output));
        }
    }

    #[test]
    fn a_depthwise_convolution_is_the_plain_sum_on_every_instruction_set() {
        let filters = &filters(9, 32);
        let weight = |tap: usize, from, to: usize| if from == to { filters.weights[tap * 32 + to] } else { 0.0 };
        for arch in every_arch() {
            check([32, 32], filters, weight, |input, windows, output| {
                dispatch(arch, DepthwiseJob { filters, input, windows, output });
            });
        }
    }
}
