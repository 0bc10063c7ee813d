//! What is reported.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::cli::output::{self, inert};
use crate::decision::Liveness;
use crate::imaging::FaceBox;
use crate::service::Outcome;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Arrived,
    Left,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Known,
    Stranger,
    Fake,
    /// A live face was required, and the verdict was `unknown`.
    NotLive,
}

/// What the server made of a visitor.
#[derive(Clone, Serialize)]
pub struct Identity {
    #[serde(rename = "match")]
    pub matched: Option<String>,
    pub kind: Kind,
    pub liveness: Option<Liveness>,
    /// The matched subject's.
    pub metadata: Option<Value>,
    /// Where their best face was in its frame.
    #[serde(rename = "box")]
    pub bounds: FaceBox,
    /// The file that a stranger's picture was saved in.
    pub picture: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Event {
    pub event: Change,
    #[serde(flatten)]
    pub identity: Identity,
    /// An event that is delivered twice has the same one.
    pub id: String,
    /// Ties an arrival to its departure.
    pub visit: String,
    pub camera: String,
    pub at: String,
    /// How far into a video file the person came or went, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<f64>,
}

impl Kind {
    pub fn of(is_matched: bool, liveness: Option<Liveness>) -> Self {
        match Outcome::of(is_matched, liveness) {
            Outcome::Match => Self::Known,
            Outcome::NoMatch => Self::Stranger,
            Outcome::Fake => Self::Fake,
            Outcome::NotLive => Self::NotLive,
        }
    }
}

impl Event {
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("an event is plain data")
    }

    /// A line for a person to read.
    pub fn describe(&self) -> String {
        let when = match self.position {
            Some(seconds) => format!("{}:{:04.1}", (seconds / 60.0).floor(), seconds % 60.0),
            None => output::local_time(self.at.parse().unwrap_or(Timestamp::UNIX_EPOCH)),
        };
        let who = match self.identity.kind {
            Kind::Known => self.identity.matched.as_deref().unwrap_or_default(),
            Kind::Stranger => "(a stranger)",
            Kind::Fake => "(a picture of a face)",
            Kind::NotLive => "(a face not seen to be live)",
        };
        inert(&format!("{when}  {:7}  {who}", output::name_of(self.event)))
    }
}
