//! Rounds of `kill -9` during concurrent writes. `FACESPAN_TEST_ROUNDS` sets how many.

use std::process::Command;
use std::time::Duration;

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reqwest::Method;
use serde_json::{Value, json};

use crate::cli::run;
use crate::erasure::assert_intact;
use crate::faces::{self, ALICE, File};
use crate::harness::{LAB, TestApp, holds, subject};

const WRITERS: u64 = 4;
const MOST_IMAGES: usize = 6;

/// A subject with the first `images` of the set; none if it is erased.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct State {
    images: usize,
    note: Option<u64>,
}

/// A client that writes to one subject, and knows what it must hold.
struct Writer {
    id: String,
    random: ChaCha8Rng,
    acknowledged: State,
    /// What the write that got no answer would have made of it.
    attempted: State,
    writes: usize,
}

impl Writer {
    async fn write_until_cut_off(&mut self, app: &TestApp, set: &[File]) {
        let (path, images) = (subject(&self.id), format!("{}/images", subject(&self.id)));
        loop {
            let (before, count, note) =
                (self.acknowledged, self.random.random_range(1..=MOST_IMAGES), self.random.random());
            let form = faces::form(&set[..count]);
            let (request, after) = match self.random.random_range(0..4) {
                0 if before.images > 0 => (app.request(Method::DELETE, &path), State::default()),
                1 if before.images > 0 => {
                    let request = app.request(Method::PATCH, &path).json(&json!({"metadata": {"note": note}}));
                    (request, State { note: Some(note), ..before })
                }
                2 => (app.request(Method::PUT, &images).multipart(form), State { images: count, ..before }),
                _ => {
                    let after = State { images: count.max(before.images), ..before };
                    (app.request(Method::POST, &images).multipart(form), after)
                }
            };
            self.attempted = after;
            let Ok(reply) = request.send().await else { return };
            assert!(reply.status().is_success(), "{:?}", reply.text().await);
            (self.acknowledged, self.writes) = (after, self.writes + 1);
        }
    }

    /// The row, the frames, the template and the index must all show one of the two states.
    async fn check(&mut self, app: &TestApp, candidates: &[Value], distances: &[Value]) {
        let reply = app.get(&subject(&self.id)).await;
        let row = if reply.status == 404 { json!({"image_count": 0}) } else { reply.ok(200) };
        let found =
            State { images: row["image_count"].as_u64().unwrap() as usize, note: row["metadata"]["note"].as_u64() };
        assert!([self.acknowledged, self.attempted].contains(&found), "{found:?} after {:?}", self.acknowledged);
        self.acknowledged = found;

        let candidate = candidates.iter().find(|candidate| candidate["subject"] == self.id);
        assert_eq!(candidate.map_or(&Value::Null, |candidate| &candidate["distance"]), &distances[found.images]);
        for index in 0..=found.images {
            let status = app.get(&format!("{}/frames/{index}", subject(&self.id))).await.status;
            assert_eq!(status, if index < found.images { 200 } else { 404 });
        }
        assert!(found.images > 0 || !holds(&app.database_bytes(), self.id.as_bytes()));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn kill_9_loses_no_acknowledged_write_leaves_no_half_subject_and_brings_back_no_erased_one() {
    let rounds = std::env::var("FACESPAN_TEST_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    let mut app = TestApp::start().await;
    app.put(LAB, json!({"alignment": "aligned", "patches": ["nose"]})).await.ok(200);
    let (set, probe) = (faces::enrolment(ALICE), faces::probe(ALICE));
    let mut distances = vec![Value::Null];
    for count in 1..=MOST_IMAGES {
        app.replace("reference", &set[..count]).await;
        distances.push(app.identify("", &probe).await.ok(200)["candidates"][0]["distance"].take());
    }

    let writer = |n| Writer {
        id: format!("writer-{n}"),
        random: ChaCha8Rng::seed_from_u64(n),
        acknowledged: State::default(),
        attempted: State::default(),
        writes: 0,
    };
    let mut writers: Vec<_> = (0..WRITERS).map(writer).collect();
    let mut random = ChaCha8Rng::seed_from_u64(WRITERS);
    let (mut round, mut writes) = (0, 0);
    while round < rounds || writes < rounds {
        let kill = async {
            tokio::time::sleep(Duration::from_millis(random.random_range(20..300))).await;
            run(Command::new("sh").args(["-c", &format!("kill -9 {}", app.pid())]), 0);
        };
        tokio::join!(join_all(writers.iter_mut().map(|writer| writer.write_until_cut_off(&app, &set))), kill);
        app.crash_and_restart();
        let ranking = app.identify("top=100", &probe).await.ok(200);
        for writer in &mut writers {
            writer.check(&app, ranking["candidates"].as_array().unwrap(), &distances).await;
        }
        (round, writes) = (round + 1, writers.iter().map(|writer| writer.writes).sum());
    }
    if app.path("facespan.db").exists() {
        assert_intact(&app).await;
    }
    println!("{writes} writes were acknowledged in {round} rounds");
}
