//! Terminal output that several commands share.

use std::io::{ErrorKind, Write};

use anyhow::Result;
use clap::Args;
use clap::builder::BoolishValueParser;
use comfy_table::{Table, presets};
use serde::Deserialize;
use serde_json::Value;

#[derive(Args)]
pub struct Format {
    /// Print the server's reply as JSON
    #[arg(long, env = "FACESPAN_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
}

/// What the server made of one image.
#[derive(Debug, Deserialize)]
pub struct ImageReport {
    #[serde(default)]
    name: String,
    #[serde(default)]
    pub status: String,
    several: Option<Several>,
    reason: Option<Reason>,
}

#[derive(Debug, Deserialize)]
struct Reason {
    detail: String,
}

#[derive(Debug, Deserialize)]
struct Several {
    selection: String,
}

/// A subject that could not be rebuilt.
#[derive(Debug, Deserialize)]
pub struct FailedSubject {
    subject: String,
    reason: Reason,
}

impl Format {
    /// Prints `reply` for a script, or else `text` for a person.
    pub fn print(&self, reply: &Value, text: &str) -> Result<()> {
        if self.json { print(&format!("{reply:#}")) } else { print(text) }
    }
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Keeps other people's text from steering the terminal.
pub fn inert(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// A new line for each refused image, with its reason, and for each way that one of several faces was taken.
pub fn left_out(images: &[ImageReport]) -> String {
    let lines = images.iter().filter_map(|image| {
        let line = format!("left out {}: {}", image.name, image.reason.as_ref()?.detail);
        Some(format!("\n  {}", inert(&line)))
    });
    let ways = [
        ("chosen", "the one you chose"),
        ("dominant", "by far the largest"),
        ("followed", "the person in the other images"),
    ];
    let several = ways.into_iter().filter_map(|(selection, taken)| {
        let count = images.iter().flat_map(|image| &image.several).filter(|one| one.selection == selection).count();
        (count > 0).then(|| format!("\n  several faces in {count} of {} images: took {taken}", images.len()))
    });
    lines.chain(several).collect()
}

/// A new line for each subject, with its reason.
pub fn failed(subjects: &[FailedSubject]) -> String {
    let line =
        |one: &FailedSubject| format!("\n  cannot rebuild {}: {}", inert(&one.subject), inert(&one.reason.detail));
    subjects.iter().map(line).collect()
}

pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows).trim_fmt()
}
