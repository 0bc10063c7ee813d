//! Running a program that is installed beside facespan.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::output::inert;

/// What the program prints. `remedy` says what to install if it is missing.
pub fn run(command: &mut Command, remedy: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("this needs `{program}`; {remedy}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed: {}", inert(complaint.lines().last().unwrap_or_default()));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
