//! A model's graph as a list of steps, and one pass through them.
//!
//! Only files of the catalogue are loaded, so an operator is read only in the form that they use.

use std::collections::HashMap;

use rten_onnx::onnx::{ModelProto, NodeProto};

use super::catalogue::{Model, WrongModel};
use super::constants::{Constant, Constants, attribute};
use super::convolution::{Convolution, Draft};
use super::tensor::Tensor;

/// The side of the map that SFace's dense layer sees whole, which makes that layer a convolution.
const DENSE_SIDE: usize = 7;

/// Tensor 0 is the input, and step `n` makes tensor `n + 1`.
pub(crate) struct Network {
    steps: Vec<Step<Convolution>>,
    outputs: Vec<usize>,
}

struct Step<C> {
    input: usize,
    operation: Operation<C>,
}

enum Operation<C> {
    Convolve(C),
    /// A scale and an offset, for each channel or for all.
    Rescale(Vec<f32>, Vec<f32>),
    /// One pixel, in which each channel is a weighted sum over its whole map, and a bias.
    Weigh(Vec<f32>, Vec<f32>),
    /// The greatest of each 2×2 square.
    Pool,
    /// Twice the size, by repeating pixels.
    Enlarge,
    /// With this other tensor.
    Add(usize),
    Sigmoid,
}

/// A graph that is being read.
struct Reader {
    constants: Constants,
    tensors: HashMap<String, usize>,
    steps: Vec<Step<Draft>>,
}

impl Network {
    pub fn load(model: Model, file: &[u8]) -> Result<Self, WrongModel> {
        model.check(file)?;
        Self::read(file).ok_or(WrongModel)
    }

    fn read(file: &[u8]) -> Option<Self> {
        let graph = ModelProto::parse_buf(file).ok()?.graph?;
        let tensors = HashMap::from([(graph.input.first()?.name.clone()?, 0)]);
        let mut reader = Reader { constants: Constants::new(graph.initializer), tensors, steps: Vec::new() };
        for node in &graph.node {
            if !reader.constants.fold(node)? {
                let made = reader.read(node)?;
                reader.tensors.insert(node.output[0].clone(), made);
            }
        }
        let outputs = graph.output.iter().map(|output| reader.tensors.get(output.name.as_ref()?).copied());
        Some(Self {
            outputs: outputs.collect::<Option<_>>()?,
            steps: reader.steps.into_iter().map(Step::finish).collect(),
        })
    }

    /// The graph's outputs, in its order. It runs on the calling thread.
    pub fn run(&self, input: Tensor) -> Vec<Tensor> {
        crate::cancellation::checkpoint();
        let mut tensors = vec![input];
        for (index, step) in self.steps.iter().enumerate() {
            tensors.push(step.apply(&tensors));
            let is_needed = self.steps[index + 1..].iter().any(|later| later.reads(step.input));
            if !is_needed && !self.outputs.contains(&step.input) {
                tensors[step.input].values = Vec::new();
            }
        }
        self.outputs.iter().map(|&output| tensors[output].clone()).collect()
    }
}

impl Reader {
    /// Adds a node to the steps, and says which tensor is its output.
    fn read(&mut self, node: &NodeProto) -> Option<usize> {
        let input = *self.tensors.get(&node.input[0])?;
        let mut operand = |at: usize| self.constants.take(node.input.get(at)?);
        let first = |name: &str| Some(*attribute(node, name)?.ints.first()? as usize);
        let operation = match node.op_type.as_deref()? {
            // Channels already come last, so these change nothing. A softmax is left to the caller.
            "Dropout" | "Flatten" | "Identity" | "Reshape" | "Softmax" | "Transpose" => return Some(input),
            "Conv" => match (operand(1)?, operand(2)) {
                (weights, bias) if matches!(weights.shape[..], [_, 1, side, _] if side > 3) => {
                    Operation::Weigh(weights.values, bias.map_or_else(Vec::new, |bias| bias.values))
                }
                (weights, bias) => Operation::Convolve(Draft::new(&weights, bias, first("strides")?, first("pads")?)?),
            },
            "Gemm" => Operation::Convolve(dense_layer(operand(1)?, operand(2))?),
            "MatMul" => Operation::Convolve(dense_layer(operand(1)?.transposed()?, None)?),
            "Relu" | "PRelu" => {
                let slopes = operand(1).map_or_else(|| vec![0.0], |slopes| slopes.values);
                self.linear_layer(input)?.rectify(&slopes);
                return Some(input);
            }
            "BatchNormalization" => {
                let [gains, biases, means, variances] = [1, 2, 3, 4].map(|at| operand(at).map(|one| one.values));
                let epsilon = attribute(node, "epsilon")?.f?;
                let scales: Vec<f32> = gains?.iter().zip(variances?).map(|(g, v)| g / (v + epsilon).sqrt()).collect();
                let offsets: Vec<f32> = biases?.iter().zip(means?).zip(&scales).map(|((b, m), s)| b - m * s).collect();
                if let Some(layer) = self.linear_layer(input) {
                    layer.rescale(&scales, &offsets);
                    return Some(input);
                }
                Operation::Rescale(scales, offsets)
            }
            "Sub" => Operation::Rescale(vec![1.0], operand(1)?.values.iter().map(|value| -value).collect()),
            "Mul" => Operation::Rescale(operand(1)?.values, vec![0.0]),
            "MaxPool" => Operation::Pool,
            "Resize" => Operation::Enlarge,
            "Add" => Operation::Add(*self.tensors.get(&node.input[1])?),
            "Sigmoid" => Operation::Sigmoid,
            _ => return None,
        };
        self.steps.push(Step { input, operation });
        Some(self.steps.len())
    }

    /// The convolution that makes a tensor, if nothing has rectified it yet.
    fn linear_layer(&mut self, tensor: usize) -> Option<&mut Draft> {
        match &mut self.steps.get_mut(tensor.checked_sub(1)?)?.operation {
            Operation::Convolve(layer) if layer.is_linear() => Some(layer),
            _ => None,
        }
    }
}

/// `weights` are by output, then by input.
fn dense_layer(Constant { shape, values }: Constant, bias: Option<Constant>) -> Option<Draft> {
    let side = if shape[1] % DENSE_SIDE.pow(2) == 0 { DENSE_SIDE } else { 1 };
    Draft::new(&Constant { shape: vec![shape[0], shape[1] / side.pow(2), side, side], values }, bias, 1, 0)
}

impl Step<Draft> {
    fn finish(self) -> Step<Convolution> {
        let operation = match self.operation {
            Operation::Convolve(layer) => Operation::Convolve(layer.finish()),
            Operation::Rescale(scales, offsets) => Operation::Rescale(scales, offsets),
            Operation::Weigh(weights, bias) => Operation::Weigh(weights, bias),
            Operation::Pool => Operation::Pool,
            Operation::Enlarge => Operation::Enlarge,
            Operation::Add(other) => Operation::Add(other),
            Operation::Sigmoid => Operation::Sigmoid,
        };
        Step { input: self.input, operation }
    }
}

impl Step<Convolution> {
    fn reads(&self, tensor: usize) -> bool {
        self.input == tensor || matches!(self.operation, Operation::Add(other) if other == tensor)
    }

    fn apply(&self, tensors: &[Tensor]) -> Tensor {
        let input = &tensors[self.input];
        let Tensor { width, height, depth, .. } = *input;
        match &self.operation {
            Operation::Convolve(layer) => layer.apply(input),
            Operation::Rescale(scales, offsets) => Tensor::filled(width, height, depth, |x, y, out| {
                let terms = input.pixel(x, y).iter().zip(scales.iter().cycle().zip(offsets.iter().cycle()));
                out.iter_mut().zip(terms).for_each(|(out, (value, (scale, offset)))| *out = value * scale + offset);
            }),
            Operation::Weigh(weights, bias) => Tensor::filled(1, 1, depth, |_, _, out| {
                for (channel, (out, weights)) in out.iter_mut().zip(weights.chunks_exact(width * height)).enumerate() {
                    let terms = weights
                        .iter()
                        .enumerate()
                        .map(|(at, weight)| weight * input.pixel(at % width, at / width)[channel]);
                    *out = bias.get(channel).unwrap_or(&0.0) + terms.sum::<f32>();
                }
            }),
            Operation::Pool => Tensor::filled(width / 2, height / 2, depth, |x, y, out| {
                out.copy_from_slice(input.pixel(2 * x, 2 * y));
                for [right, down] in [[1, 0], [0, 1], [1, 1]] {
                    let other = input.pixel(2 * x + right, 2 * y + down);
                    out.iter_mut().zip(other).for_each(|(out, &value)| *out = out.max(value));
                }
            }),
            Operation::Enlarge => {
                Tensor::filled(2 * width, 2 * height, depth, |x, y, out| out.copy_from_slice(input.pixel(x / 2, y / 2)))
            }
            Operation::Add(other) => {
                let mut sum = input.clone();
                sum.values.iter_mut().zip(&tensors[*other].values).for_each(|(sum, value)| *sum += value);
                sum
            }
            Operation::Sigmoid => Tensor::filled(width, height, depth, |x, y, out| {
                out.iter_mut().zip(input.pixel(x, y)).for_each(|(out, value)| *out = (1.0 + (-value).exp()).recip());
            }),
        }
    }
}
