//! Finding faces without registering them.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::uploads::lane_for;
use super::{Caller, Error, ImageOutcome, Reason, Result, Service, Upload};
use crate::imaging::{Colour, Detection};
use crate::models::Model;

/// The faces in one image.
#[derive(Debug, Serialize, ToSchema)]
pub struct ImageFaces {
    /// Its place in the request, from 0.
    pub index: usize,
    /// The file name, if the request gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "door.jpg")]
    pub name: Option<String>,
    /// From left to right, as `face` counts them.
    pub faces: Vec<Detection>,
    /// Present if the file could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub reason: Option<Reason>,
}

impl Service {
    pub async fn detect(self: &Arc<Self>, caller: &Caller, uploads: Vec<Upload>) -> Result<Vec<ImageFaces>> {
        let turn = self.pool.admit(caller)?.in_lane(lane_for(uploads.iter()));
        self.await_models(&[Model::Detector]).await;
        let service = self.clone();
        turn.run(move || service.find_faces(uploads)).await
    }

    fn find_faces(&self, uploads: Vec<Upload>) -> Result<Vec<ImageFaces>> {
        let _timer = self.metrics.time("detect");
        let (uploads, _memory) = self.open_files(uploads, Colour::Kept)?;
        let files: Vec<_> = uploads.iter().filter_map(|upload| upload.bytes.as_deref().ok()).collect();
        let mut found = self.registrar.detect(&files).into_iter();
        let image = |(index, upload): (usize, Upload)| {
            let faces =
                upload.bytes.and_then(|_| found.next().expect("one for each file").map_err(|r| self.reason(&r)));
            ImageFaces {
                index,
                name: upload.name,
                reason: faces.as_ref().err().cloned(),
                faces: faces.unwrap_or_default(),
            }
        };
        let images: Vec<_> = uploads.into_iter().enumerate().map(image).collect();
        if images.iter().all(|image| image.reason.is_some()) {
            let refused = |image: ImageFaces| ImageOutcome::refused(image.index, image.name, image.reason);
            return Err(Error::NoUsableImage(images.into_iter().map(refused).collect()));
        }
        Ok(images)
    }
}
