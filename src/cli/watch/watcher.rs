//! The loop: from frames to visits, decisions and events.

use std::time::{Duration, Instant};

use anyhow::Result;
use image::RgbImage;
use tokio::sync::mpsc::Receiver;
use tokio::time::{sleep, timeout};

use super::event::Change;
use super::motion::Thumbnail;
use super::outage::Outage;
use super::recogniser::{Recogniser, may_pass};
use super::reporter::Reporter;
use super::visits::Visits;

const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// While the camera or the server is away, people are taken to be where they were for this long.
const BLIND_LIMIT: Duration = Duration::from_secs(30);
/// The most that the clock moves from one frame to the next, beyond the usual gap, so that an outage ends no visit.
const LONGEST_STEP: f64 = 0.5;

pub struct Watcher {
    recogniser: Recogniser,
    pub reporter: Reporter,
    timing: Timing,
    visits: Visits,
    server: Outage,
    /// The last frame that the server looked at, and when the scene was last known to be like it.
    reference: Option<(Thumbnail, f64)>,
    /// Seconds of watching.
    now: f64,
    last_look: Instant,
    is_read: bool,
}

pub struct Timing {
    /// A file waits for the server, and its time is its own.
    pub is_file: bool,
    /// Seconds from frame to frame.
    pub interval: f64,
    pub leave_after: f64,
}

impl Watcher {
    pub fn new(recogniser: Recogniser, reporter: Reporter, timing: Timing) -> Self {
        let (visits, server, now) = (Visits::default(), Outage::of("server"), -timing.interval);
        Self {
            recogniser,
            reporter,
            timing,
            visits,
            server,
            reference: None,
            now,
            last_look: Instant::now(),
            is_read: true,
        }
    }

    /// Returns when the frames end, or no one reads the events.
    pub async fn watch(&mut self, mut frames: Receiver<Result<RgbImage>>) -> Result<()> {
        loop {
            let checked = self.recogniser.check_gallery().await;
            if self.unless_passing(checked).await?.is_some() {
                break;
            }
        }
        while self.is_read {
            match timeout(Duration::from_secs(1), frames.recv()).await {
                Ok(None) => break,
                Ok(Some(frame)) => {
                    let frame = frame?;
                    while !self.look(&frame).await? && self.timing.is_file {}
                }
                Err(_) => {}
            }
            if !self.timing.is_file && self.last_look.elapsed() > BLIND_LIMIT {
                self.reference = None;
                self.visits.end_before(f64::INFINITY);
            }
            while !self.settle().await? && self.timing.is_file {}
        }
        Ok(())
    }

    /// Ends every visit. Whoever is still undecided gets one more try.
    pub async fn finish(&mut self) -> Result<()> {
        self.visits.end_before(f64::INFINITY);
        let settled = self.settle().await;
        for visit in std::mem::take(&mut self.visits.0) {
            if visit.is_ripe(self.now) {
                eprintln!("Someone was in view and could not be identified before the watch ended.");
            }
            self.reporter.report(Change::Left, &visit)?;
        }
        settled.map(drop)
    }

    /// `false` if the server did not answer.
    async fn look(&mut self, frame: &RgbImage) -> Result<bool> {
        let Timing { is_file, interval, leave_after } = self.timing;
        let step = if is_file { interval } else { self.last_look.elapsed().as_secs_f64().min(interval + LONGEST_STEP) };
        let (now, started, thumbnail) = (self.now + step, Instant::now(), Thumbnail::of(frame));
        match &mut self.reference {
            Some((reference, then)) if !thumbnail.differs_from(reference) && !self.visits.awaits_frames(*then) => {
                self.visits.repeat(std::mem::replace(then, now), now);
            }
            _ => {
                let faces = self.recogniser.faces_in(frame).await;
                let Some(faces) = self.unless_passing(faces).await? else { return Ok(false) };
                self.visits.observe(now, faces);
                self.reference = Some((thumbnail, now));
            }
        }
        (self.now, self.last_look) = (now, started);
        self.visits.end_before(now - leave_after);
        Ok(true)
    }

    /// Decides those who are ready, and reports who came and went. `false` if the server did not answer.
    async fn settle(&mut self) -> Result<bool> {
        loop {
            for visit in self.visits.take_ended(self.now) {
                self.is_read &= self.reporter.report(Change::Left, &visit)?;
            }
            let Some(at) = self.visits.0.iter().position(|visit| visit.is_ripe(self.now)) else { return Ok(true) };
            let identity = self.recogniser.identify(&self.visits.0[at].best).await;
            let Some(mut identity) = self.unless_passing(identity).await? else { return Ok(false) };
            self.reporter.keep_picture(&self.visits.0[at], &mut identity);
            if let Some(visit) = self.visits.decide(at, identity) {
                self.is_read &= self.reporter.report(Change::Arrived, visit)?;
            }
        }
    }

    /// `None`, after a pause, for a fault of the server's that may pass.
    async fn unless_passing<T>(&mut self, answer: Result<T>) -> Result<Option<T>> {
        match answer {
            Ok(answer) => {
                self.server.end();
                Ok(Some(answer))
            }
            Err(error) if may_pass(&error) => {
                self.server.begin(&error);
                sleep(RETRY_PAUSE).await;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
