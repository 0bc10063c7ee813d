//! A photo gallery of format 1, which has no embedding, and its upgrade.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::cli::run;
use crate::faces;
use crate::harness::{TestApp, assert_mentions, column};
use crate::model::models_folder;

const DEFAULT: &str = "/v1/galleries/default";

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1-photos").join(name)
}

async fn restored(flags: &[&str]) -> TestApp {
    let mut app = TestApp::start_as(flags).await;
    app.crash();
    run(app.owner(&["restore", "--overwrite"]).arg(stored("database.backup")), 0);
    app.restart();
    app
}

async fn identify(app: &TestApp) -> Value {
    let form = faces::form(&[fs::read(stored("alice.png")).unwrap()]).text("eyes", "[[76, 90], [124, 90]]");
    app.post_form(&format!("{DEFAULT}/identify"), form).await.ok(200)
}

#[tokio::test]
async fn it_answers_as_it_did_without_any_model_and_says_how_to_upgrade() {
    let app = restored(&[]).await;
    assert_eq!(identify(&app).await["match"], "alice");
    assert_mentions(app.get(DEFAULT).await.ok(200)["upgrade"].as_str().unwrap(), &["rebuild", "--in-place"]);
    app.post(&format!("{DEFAULT}/rebuild"), json!({"in_place": true})).await.problem(422, "no-embedder");
    assert_eq!(identify(&app).await["match"], "alice");
}

#[tokio::test]
#[ignore = "needs the models"]
async fn a_rebuild_in_place_adds_the_embedding_and_keeps_every_subject() {
    let mut app = restored(&["--models", &models_folder()]).await;
    let before = app.get(&format!("{DEFAULT}/subjects")).await.ok(200)["subjects"].take();
    assert_eq!(identify(&app).await["candidates"][0]["features"]["embedding"], Value::Null);
    run(&mut app.owner(&["rebuild", "default", "--in-place"]), 0);
    app.crash_and_restart();
    let (reply, after) =
        (identify(&app).await, app.get(&format!("{DEFAULT}/subjects")).await.ok(200)["subjects"].take());
    assert!(reply["match"] == "alice" && reply["candidates"][0]["features"]["embedding"]["angle"].is_number());
    for field in ["/subject", "/metadata", "/image_count", "/created_at"] {
        assert_eq!(column(&before, field), column(&after, field));
    }
    assert_eq!(app.get(DEFAULT).await.ok(200)["upgrade"], Value::Null);
}
