//! `facespan health`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::client::{Address, Client};
use super::output::Format;

const TIMEOUT: Duration = Duration::from_secs(5);

/// Check that a server is ready
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan health
  facespan health --url http://127.0.0.1:9000

Exit codes: 0 ready, 2 not.")]
pub struct Health {
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    format: Format,
}

impl Health {
    pub async fn run(self) -> Result<()> {
        let client = Client::new(&self.address, None)?;
        let request = client.request(Method::GET, &["readyz"]).timeout(TIMEOUT);
        client.send(request).await?;
        self.format.print(&json!({"ready": true}), "ready")
    }
}
