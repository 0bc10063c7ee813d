//! `facespan health`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{Address, Client};
use super::output::{Format, inert};
use crate::service::ModelStatus;

const TIMEOUT: Duration = Duration::from_secs(5);

/// Check that a server is ready, and say if it lacks a model
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan health
  facespan health --url http://127.0.0.1:9000

Exit codes: 0 ready, 2 not. A server that lacks a model is ready for aligned crops.")]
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
        let reply = client.json(client.request(Method::GET, &["v1", "models"]).timeout(TIMEOUT)).await?;
        let mut text = String::from("ready");
        for ModelStatus { name, remedy, .. } in Vec::deserialize(&reply["models"])? {
            if let Some(remedy) = remedy {
                text += &format!("\nThe {} is missing, so photos are refused. {}.", name.name(), inert(&remedy));
            }
        }
        self.format.print(&json!({"ready": true, "models": reply["models"]}), &text)
    }
}
