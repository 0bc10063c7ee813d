//! Events as signed HTTP requests, by the Standard Webhooks specification.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Url;
use sha2::Sha256;

use super::event::Event;
use super::outbox::Receiver;
use crate::cli::client::{http_client, http_url};

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Webhook {
    client: reqwest::Client,
    url: Url,
    key: Hmac<Sha256>,
}

impl Webhook {
    /// A `secret` that starts with `whsec_` is base64 from there on. Any other is the key as it stands.
    pub fn new(url: &str, secret: &str) -> Result<Self> {
        let url = http_url(url).context("--webhook is not usable")?;
        let key = match secret.strip_prefix("whsec_") {
            Some(encoded) => BASE64_STANDARD.decode(encoded).ok().context("a secret is base64 after `whsec_`")?,
            None => secret.into(),
        };
        ensure!(!key.is_empty(), "the webhook's secret is empty");
        // A redirected POST would arrive as a GET without its event, and pass for delivered.
        let client = http_client(&url, None)?.redirect(reqwest::redirect::Policy::none()).build()?;
        Ok(Self { client, url, key: Hmac::new_from_slice(&key)? })
    }
}

impl Receiver for Webhook {
    const NAME: &'static str = "webhook";

    async fn deliver(&mut self, event: &Event) -> Result<Result<()>> {
        let (body, time) = (event.json(), jiff::Timestamp::now().as_second());
        let signature = self.key.clone().chain_update(format!("{}.{time}.{body}", event.id)).finalize().into_bytes();
        let request = self
            .client
            .post(self.url.clone())
            .header("content-type", "application/json")
            .header("webhook-id", &event.id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        // The URL is often a secret itself.
        let status = request.body(body).timeout(TIMEOUT).send().await.map_err(reqwest::Error::without_url)?.status();
        match status.as_u16() {
            200..=299 => Ok(Ok(())),
            400 | 410 | 413 | 415 | 422 => Ok(Err(anyhow!("it answered {status}"))),
            _ => Err(anyhow!("it answers {status}")),
        }
    }

    async fn close(self) {}
}
