//! Who is in view: following each face, keeping its best frames, and knowing when to decide and when it has left.
//!
//! Times are seconds of watching. There is no I/O here.

use std::sync::Arc;

use super::event::{Identity, Kind};
use crate::decision::{LivenessReason, LivenessVerdict};
use crate::features::Embedding;
use crate::imaging::FaceBox;
use crate::search::tracks::{self, Track};

/// How many of a person's frames are searched with. They are decided as soon as this many are good.
const BEST_FRAMES: usize = 3;
/// The strength of embedding that makes a frame good, for a face that is near and for one that is not.
const GOOD_STRENGTH: f32 = 10.5;
const GOOD_STRENGTH_FROM_AFAR: f32 = 11.0;
/// A hand or a pattern can pass for a near face, but seldom this strongly, and not in this many frames.
const FAIR_STRENGTH: f32 = 8.5;
const FEWEST_FAIR_FRAMES: usize = 3;
/// A visitor who shows too few good frames is decided after this long, by what there is.
const LONGEST_WAIT: f64 = 2.0;
/// After so many frames in a row that contradict a decision on liveness, a picture has replaced its person or the reverse.
const CONTRARY_FRAMES: usize = 5;
const MOST_TRACKS: usize = 4;

/// One face in one frame.
#[derive(Clone)]
pub struct Sighting {
    /// The whole frame, as a JPEG.
    pub frame: Arc<[u8]>,
    pub bounds: FaceBox,
    /// Whether the face is as wide as that of someone who has come up to the camera.
    pub is_near: bool,
    pub embedding: Embedding,
    pub liveness: LivenessVerdict,
}

/// One person's stay in view.
pub struct Visit {
    pub id: String,
    pub first_seen: f64,
    pub last_seen: f64,
    /// `None` until the server has been asked.
    pub identity: Option<Identity>,
    /// Best first. They are dropped once the person is decided.
    pub best: Vec<Sighting>,
    /// Several, if the person was lost and found again.
    tracks: Vec<Track>,
    fair_frames: usize,
    /// When they were first clear or near enough to count. Someone in the background never is.
    visitor_since: Option<f64>,
    contrary_frames: usize,
    is_over: bool,
}

#[derive(Default)]
pub struct Visits(pub Vec<Visit>);

impl Sighting {
    fn is_good(&self) -> bool {
        self.embedding.strength() >= if self.is_near { GOOD_STRENGTH } else { GOOD_STRENGTH_FROM_AFAR }
    }

    /// The liveness score plays no part, or a picture would be judged by its luckiest frames.
    fn quality(&self) -> (bool, f32) {
        (self.is_good(), self.embedding.strength())
    }
}

impl Visit {
    fn new(now: f64, face: Sighting) -> Self {
        let mut visit = Self {
            id: format!("{:016x}", rand::random::<u64>()),
            first_seen: now,
            last_seen: now,
            identity: None,
            tracks: vec![Track::new(face.bounds, &face.embedding)],
            best: Vec::new(),
            fair_frames: 0,
            visitor_since: None,
            contrary_frames: 0,
            is_over: false,
        };
        visit.gather(now, face);
        visit
    }

    fn gather(&mut self, now: f64, face: Sighting) {
        self.fair_frames += usize::from(face.is_near && face.embedding.strength() >= FAIR_STRENGTH);
        if face.is_good() || self.fair_frames >= FEWEST_FAIR_FRAMES {
            self.visitor_since.get_or_insert(now);
        }
        self.best.insert(self.best.partition_point(|kept| kept.quality() >= face.quality()), face);
        self.best.truncate(BEST_FRAMES);
    }

    fn extend(&mut self, now: f64, track: usize, face: Sighting) {
        self.tracks[track].extend(face.bounds, &face.embedding);
        self.last_seen = now;
        let Some(identity) = &self.identity else { return self.gather(now, face) };
        let is_refused = matches!(identity.kind, Kind::Fake | Kind::NotLive);
        let contrary = if is_refused { LivenessVerdict::Live } else { LivenessVerdict::Fake };
        let is_checked = identity.liveness.is_some_and(|one| one.reason != Some(LivenessReason::Off));
        self.contrary_frames = if is_checked && face.liveness == contrary { self.contrary_frames + 1 } else { 0 };
        self.is_over |= self.contrary_frames >= CONTRARY_FRAMES;
    }

    /// Whether it is time to ask the server who this is.
    pub fn is_ripe(&self, now: f64) -> bool {
        let good = self.best.iter().filter(|face| face.is_good()).count();
        let is_time = |since: f64| good == BEST_FRAMES || self.is_over || now - since >= LONGEST_WAIT;
        self.identity.is_none() && self.visitor_since.is_some_and(is_time)
    }
}

impl Visits {
    /// Takes the faces of a frame.
    pub fn observe(&mut self, now: f64, mut faces: Vec<Sighting>) {
        faces.retain(|face| face.embedding.shows_a_face());
        let open = self.0.iter().enumerate().filter(|(_, visit)| !visit.is_over);
        let (owners, tracks): (Vec<_>, Vec<_>) = open
            .flat_map(|(at, visit)| visit.tracks.iter().enumerate().map(move |(number, track)| ((at, number), track)))
            .unzip();
        let assigned =
            tracks::assign(&tracks, &faces.iter().map(|face| (face.bounds, &face.embedding)).collect::<Vec<_>>());
        for (face, track) in faces.into_iter().zip(assigned) {
            match track.map(|track| owners[track]) {
                Some((visit, track)) => self.0[visit].extend(now, track, face),
                None => self.0.push(Visit::new(now, face)),
            }
        }
    }

    /// For a frame that looks like the one at `then`: whoever was there still is.
    pub fn repeat(&mut self, then: f64, now: f64) {
        self.0.iter_mut().filter(|visit| visit.last_seen >= then).for_each(|visit| visit.last_seen = now);
    }

    /// Whether someone who was seen at `then` has yet to be decided, so that even a still frame is of use.
    pub fn awaits_frames(&self, then: f64) -> bool {
        let is_waiting = |visit: &Visit| visit.visitor_since.is_some() || then - visit.first_seen < LONGEST_WAIT;
        self.0.iter().any(|visit| visit.identity.is_none() && visit.last_seen >= then && is_waiting(visit))
    }

    /// Ends the visits of those who were last seen before `time`.
    pub fn end_before(&mut self, time: f64) {
        self.0.iter_mut().for_each(|visit| visit.is_over |= visit.last_seen < time);
    }

    /// Records who a visit is, and returns it unless it only continues another visit of the same subject.
    pub fn decide(&mut self, at: usize, mut identity: Identity) -> Option<&Visit> {
        self.0[at].best.clear();
        let is_same = |visit: &Visit| {
            !visit.is_over
                && identity.matched.is_some()
                && visit.identity.as_ref().is_some_and(|one| one.matched == identity.matched)
        };
        match self.0.iter().position(is_same) {
            // One subject cannot be two faces at once.
            Some(other) if self.0[other].last_seen == self.0[at].last_seen => {
                (identity.matched, identity.metadata, identity.kind) = (None, None, Kind::Stranger);
            }
            Some(other) => {
                let (found, last_seen) = (self.0[at].tracks.remove(0), self.0[at].last_seen);
                let other = &mut self.0[other];
                other.tracks.insert(0, found);
                other.tracks.truncate(MOST_TRACKS);
                other.last_seen = other.last_seen.max(last_seen);
                self.0.remove(at);
                return None;
            }
            None => {}
        }
        self.0[at].identity = Some(identity);
        Some(&self.0[at])
    }

    /// Removes the visits that are over. One that is still to be decided stays.
    pub fn take_ended(&mut self, now: f64) -> Vec<Visit> {
        self.0.extract_if(.., |visit| visit.is_over && !visit.is_ripe(now)).collect()
    }
}
