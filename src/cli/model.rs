//! Where the detector's model comes from: a given file, else the cache, else one download.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use etcetera::BaseStrategy;
use reqwest::Url;

use super::client::http_client;
use super::safeguards::Draft;
use crate::registration::{Detector, MODEL_FILE};

const MODEL_URL: &str =
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx";
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
/// Several times the model's size.
const MAX_DOWNLOAD_BYTES: usize = 1 << 20;

#[derive(Args)]
pub struct ModelFile {
    /// The face detector's ONNX file [default: the cached one]
    #[arg(long, env = "FACESPAN_DETECTOR", value_name = "PATH")]
    detector: Option<PathBuf>,
}

#[derive(Args)]
pub struct Download {
    /// Never download the detector's model
    #[arg(long, env = "FACESPAN_OFFLINE", value_parser = BoolishValueParser::new())]
    offline: bool,
    /// Where to download the detector's model from, if it is neither given nor cached
    #[arg(long, env = "FACESPAN_DETECTOR_URL", hide_env_values = true, default_value = MODEL_URL, value_name = "URL")]
    detector_url: Url,
}

pub struct ModelSource {
    file: Option<PathBuf>,
    url: Option<Url>,
    threads: usize,
}

impl Download {
    pub fn url(&self) -> Option<Url> {
        (!self.offline).then(|| self.detector_url.clone())
    }
}

impl ModelFile {
    /// Without `url` there is no download.
    pub fn source(&self, url: Option<Url>, threads: usize) -> ModelSource {
        ModelSource { file: self.detector.clone(), url, threads }
    }
}

impl ModelSource {
    pub async fn detector(self) -> Result<Detector> {
        self.find().await.map_err(|error| {
            anyhow!("{error:#}. Download {MODEL_URL} and start facespan again with `--detector PATH` naming that file")
        })
    }

    async fn find(&self) -> Result<Detector> {
        if let Some(file) = &self.file {
            return self.read(file).context("the file that --detector names cannot be used");
        }
        let cache = etcetera::choose_base_strategy().map(|base| base.cache_dir().join("facespan"));
        if let Some(detector) = cache.iter().find_map(|cache| self.read(&cache.join(MODEL_FILE)).ok()) {
            return Ok(detector);
        }
        let url = self.url.as_ref().context("its model is not in the cache, and facespan is offline")?;
        tracing::info!("downloading the face detector's model");
        // A mirror's URL may hold a secret, and this error goes to clients.
        let hide_url =
            |error: anyhow::Error| error.downcast().map_or_else(|e| e, |e| reqwest::Error::without_url(e).into());
        let model = download(url).await.map_err(hide_url).context("its model could not be downloaded")?;
        let detector = Detector::new(model.clone(), self.threads).context("the download is the wrong file")?;
        if let Err(error) = cache.map_err(Into::into).and_then(|cache| store(&model, &cache)) {
            tracing::warn!("the model cannot be cached, so the next start downloads it again: {error:#}");
        }
        Ok(detector)
    }

    fn read(&self, file: &Path) -> Result<Detector> {
        Ok(Detector::new(fs::read(file)?, self.threads)?)
    }
}

async fn download(url: &Url) -> Result<Vec<u8>> {
    let mut response =
        http_client(url, None)?.get(url.clone()).timeout(DOWNLOAD_TIMEOUT).send().await?.error_for_status()?;
    let mut model = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        model.extend(chunk);
        ensure!(model.len() <= MAX_DOWNLOAD_BYTES, "the file is far too large");
    }
    Ok(model)
}

/// Whole or not at all, since several servers may share the cache.
fn store(model: &[u8], cache: &Path) -> Result<()> {
    fs::create_dir_all(cache)?;
    Draft::of(&cache.join(MODEL_FILE))?.append(model)?.replace()
}
