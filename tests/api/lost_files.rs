//! A database whose files are deleted or replaced under its server.
#![cfg(unix)]

use std::fs;

use serde_json::json;

use crate::cli::run;
use crate::erasure::assert_intact;
use crate::faces::{self, ALICE, BOB};
use crate::harness::{LAB, TestApp, assert_mentions, column};

/// Who is enrolled after `fault` and a restart. The file `old.db` has Alice alone, and the server has Bob too.
async fn survivors(
    fault: impl Fn(&TestApp) -> std::io::Result<()>,
    before_restart: impl Fn(&TestApp),
) -> serde_json::Value {
    let mut app = TestApp::start_as(&[]).await;
    app.enrol("alice", &faces::probe(ALICE)).await.ok(201);
    run(&mut app.owner(&["backup", "saved"]), 0);
    run(&mut app.owner(&["restore", "--database", "old.db", "saved"]), 0);
    // An erasure ends with a checkpoint, so the main file has moved on from the backup.
    app.delete("/v1/galleries/default").await.ok(204);
    app.enrol("bob", &faces::probe(BOB)).await.ok(201);

    fault(&app).unwrap();
    assert_mentions(&app.enrol("carol", &faces::probe(7)).await.problem(503, "not-ready"), &["deleted or replaced"]);
    app.get("/readyz").await.problem(503, "not-ready");
    assert_eq!((app.get("/healthz").await.status, app.metric("facespan_ready").await), (200, 0));
    app.terminate();
    assert!(app.exit_status().success());
    before_restart(&app);
    app.restart();
    assert_intact(&app).await;
    column(&app.get(&format!("{LAB}/subjects")).await.ok(200)["subjects"], "/subject")
}

#[tokio::test]
async fn what_a_deleted_log_held_is_saved() {
    assert_eq!(survivors(|app| fs::remove_file(app.path("facespan.db-wal")), |_| ()).await, json!(["alice", "bob"]));
}

#[tokio::test]
async fn a_database_that_was_moved_away_is_whole() {
    let away = |app: &TestApp| fs::rename(app.path("facespan.db"), app.path("away"));
    let back = |app: &TestApp| fs::rename(app.path("away"), app.path("facespan.db")).unwrap();
    assert_eq!(survivors(away, back).await, json!(["alice", "bob"]));
}

#[tokio::test]
async fn a_database_that_was_put_in_its_place_stays_as_it_was() {
    let moved = |app: &TestApp| fs::rename(app.path("old.db"), app.path("facespan.db"));
    assert_eq!(survivors(moved, |_| ()).await, json!(["alice"]));
    let copied = |app: &TestApp| fs::copy(app.path("old.db"), app.path("facespan.db")).map(drop);
    assert_eq!(survivors(copied, |_| ()).await, json!(["alice"]));
}
