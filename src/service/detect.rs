//! The detector's arrival, and finding faces without registering them.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::images::ImageOutcome;
use super::pool::Turn;
use super::{Error, Reason, Result, Service, Upload};
use crate::imaging::{Detection, Refusal};
use crate::registration::{Alignment, Detector};

/// How long a photo waits for a detector that is on its way.
const PATIENCE: Duration = Duration::from_secs(15);

pub(super) enum DetectorState {
    Coming,
    Ready,
    /// Why, and what to do about it.
    Missing(String),
}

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

impl Default for DetectorState {
    fn default() -> Self {
        Self::Missing("none was supplied".to_owned())
    }
}

impl Service {
    /// Takes the detector once it is there. Its error tells the senders of photos what to do.
    pub fn expect_detector(
        self: &Arc<Self>,
        detector: impl Future<Output = anyhow::Result<Detector>> + Send + 'static,
    ) {
        self.detector.send_replace(DetectorState::Coming);
        let service = self.clone();
        tokio::spawn(async move {
            let state = match detector.await {
                Ok(detector) => {
                    service.registrar.set_detector(detector);
                    DetectorState::Ready
                }
                Err(error) => {
                    tracing::warn!("there is no face detector: {error:#}");
                    DetectorState::Missing(format!("{error:#}"))
                }
            };
            service.detector.send_replace(state);
        });
    }

    pub async fn detect(self: &Arc<Self>, mut uploads: Vec<Upload>) -> Result<Vec<ImageFaces>> {
        uploads.iter_mut().for_each(|upload| upload.eyes = None);
        let turn = self.admit(Alignment::Detect, uploads.iter()).await?;
        let service = self.clone();
        turn.run(move || service.find_faces(uploads)).await
    }

    /// A place in the compute queue, for images that may have to wait for the detector first.
    pub(super) async fn admit(&self, alignment: Alignment, uploads: impl Iterator<Item = &Upload>) -> Result<Turn> {
        let turn = self.pool.admit()?;
        if uploads.filter_map(Upload::photo).any(|photo| photo.needs_detector(alignment)) {
            let mut state = self.detector.subscribe();
            let settled = state.wait_for(|state| !matches!(state, DetectorState::Coming));
            // If it is late, each photo's refusal says so.
            let _ = tokio::time::timeout(PATIENCE, settled).await;
        }
        Ok(turn)
    }

    pub(super) fn reason(&self, refusal: &Refusal) -> Reason {
        let mut reason = Reason::from(refusal);
        if *refusal == Refusal::NoDetector {
            let cause = match &*self.detector.borrow() {
                DetectorState::Missing(cause) => cause.clone(),
                _ => "its model is still being downloaded; try again shortly".to_owned(),
            };
            reason.detail += &format!(": {cause}. Photos with `eyes`, and `aligned` galleries, need no detector");
        }
        reason
    }

    fn find_faces(&self, uploads: Vec<Upload>) -> Result<Vec<ImageFaces>> {
        let _timer = self.metrics.time("detect");
        let (uploads, _memory) = self.open_files(uploads)?;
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
