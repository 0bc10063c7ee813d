//! Saying once that something has gone away, and once that it is back.

use crate::cli::output::inert;

pub struct Outage {
    what: &'static str,
    /// What was last said to be wrong.
    cause: Option<String>,
}

impl Outage {
    pub fn of(what: &'static str) -> Self {
        Self { what, cause: None }
    }

    pub fn begin(&mut self, cause: &anyhow::Error) {
        let cause = inert(&format!("{cause:#}"));
        if self.cause.as_ref() != Some(&cause) {
            eprintln!("Waiting for the {}: {cause}", self.what);
        }
        self.cause = Some(cause);
    }

    pub fn end(&mut self) {
        if self.cause.take().is_some() {
            eprintln!("The {} is back.", self.what);
        }
    }
}
