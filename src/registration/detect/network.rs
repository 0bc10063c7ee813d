//! One pass of the network over one plane.

use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};
use sha2::{Digest, Sha256};

use super::Sighting;
use crate::imaging::Plane;

/// The detector's ONNX file, as OpenCV publishes it.
pub const MODEL_FILE: &str = "face_detection_yunet_2023mar.onnx";
/// The checksum of [`MODEL_FILE`].
pub const MODEL_SHA256: &str = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4";

/// Both sides of an input are multiples of this.
pub(super) const GRAIN: usize = 32;
const STRIDES: [usize; 3] = [8, 16, GRAIN];
const MIN_SCORE: f32 = 0.5;

/// The file declares a 640×640 input, though the network runs at any size. These protobuf fields, of
/// equal length, are the two sizes and two names to stand for them.
const FIXED_SIZE: &[u8] = b"\x0a\x03\x08\x80\x05\x0a\x03\x08\x80\x05";
const FREE_SIZE: &[u8] = b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w";

/// The bytes are not the detector's model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("this is not {MODEL_FILE}, whose SHA-256 is {MODEL_SHA256}")]
pub struct WrongModel;

pub(super) struct Network {
    model: Model,
    pub threads: Arc<ThreadPool>,
}

impl Network {
    pub fn load(mut file: Vec<u8>, threads: usize) -> Result<Self, WrongModel> {
        let checksum: String = Sha256::digest(&file).iter().map(|byte| format!("{byte:02x}")).collect();
        if checksum != MODEL_SHA256 {
            return Err(WrongModel);
        }
        let at = file.windows(FIXED_SIZE.len()).position(|bytes| bytes == FIXED_SIZE).ok_or(WrongModel)?;
        file[at..][..FREE_SIZE.len()].copy_from_slice(FREE_SIZE);
        let operators = op_registry!(Add, Conv, MaxPool, Relu, Reshape, Resize, Sigmoid, Transpose);
        // Optimising gains nothing here, and would trust the inner sizes that the file declares.
        let model = ModelOptions::with_ops(operators).enable_optimization(false).load(file).map_err(|_| WrongModel)?;
        Ok(Self { model, threads: Arc::new(ThreadPool::with_num_threads(threads)) })
    }

    /// The faces in a plane, in its pixels, surest first.
    pub fn run(&self, plane: &Plane) -> Vec<Sighting> {
        let outputs = self.outputs(plane);
        let mut anchors = Vec::new();
        for (level, stride) in STRIDES.into_iter().enumerate() {
            let [class, object, boxes, points] = [0, 1, 2, 3].map(|kind| &outputs[kind * STRIDES.len() + level]);
            for cell in 0..class.len() {
                let score = (class[cell] * object[cell]).sqrt();
                if score < MIN_SCORE {
                    continue;
                }
                let origin = [cell % (plane.width / stride), cell / (plane.width / stride)];
                let point = |offset: &[f32]| [0, 1].map(|axis| (origin[axis] as f32 + offset[axis]) * stride as f32);
                anchors.push(Sighting {
                    centre: point(&boxes[4 * cell..]),
                    size: [2, 3].map(|side| boxes[4 * cell + side].exp() * stride as f32),
                    marks: std::array::from_fn(|mark| point(&points[10 * cell + 2 * mark..])),
                    score,
                    error: 0.0,
                });
            }
        }
        merge(anchors)
    }

    /// Class, object, box and landmark maps, each at every stride.
    fn outputs(&self, plane: &Plane) -> Vec<Vec<f32>> {
        let colour = Value::from_shape([1, 3, plane.height, plane.width], plane.values.repeat(3));
        let input = (self.model.input_ids()[0], colour.expect("a plane fills its size").into());
        let mut options = RunOptions::default();
        options.thread_pool = Some(self.threads.clone());
        let outputs = self.model.run(vec![input], self.model.output_ids(), Some(options));
        let values = |output: Value| output.into_shape_vec::<f32, 3>().expect("the model is checked").1;
        outputs.expect("the sides are multiples of the grain").into_iter().map(values).collect()
    }
}

/// Several anchors answer for each face, and their mean is steadier than the surest of them.
fn merge(mut anchors: Vec<Sighting>) -> Vec<Sighting> {
    anchors.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut faces = Vec::new();
    while let Some(&surest) = anchors.first() {
        let mut same: Vec<_> = anchors.extract_if(1.., |anchor| anchor.overlaps(&surest)).collect();
        same.retain(|anchor| anchor.offset_from(&surest) < 0.25);
        same.push(anchors.remove(0));
        faces.push(Sighting { score: surest.score, ..Sighting::mean(&same) });
    }
    faces
}
