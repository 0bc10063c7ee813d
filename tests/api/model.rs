//! Where the detector's model comes from, and life without it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use facespan::face::synthetic::Light;
use facespan::face::{MODEL_FILE, MODEL_SHA256};
use tokio::net::TcpListener;

use crate::faces::{self, ALICE};
use crate::harness::{Reply, TestApp, assert_mentions};

pub fn model_file() -> PathBuf {
    let data = std::env::var_os("FACESPAN_TEST_DATA").expect("FACESPAN_TEST_DATA names the test data");
    Path::new(&data).join("models").join(MODEL_FILE).canonicalize().unwrap()
}

/// A server that gives every request one answer: its URL, and how often it was asked.
async fn mirror(status: StatusCode, body: Vec<u8>) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, requests) =
        (format!("http://{}/model?secret", listener.local_addr().unwrap()), Arc::<AtomicUsize>::default());
    let counter = requests.clone();
    let answer = move || async move {
        counter.fetch_add(1, Ordering::Relaxed);
        (status, body)
    };
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(answer)).await });
    (url, requests)
}

async fn enrol_photo(app: &TestApp) -> Reply {
    let (photo, _) = faces::photos(ALICE, &Light::varied(1, 1)).remove(0);
    app.post_form("/v1/galleries/default/subjects/alice/images", faces::form(&[photo])).await
}

fn cached(app: &TestApp) -> PathBuf {
    app.path(".cache/facespan").join(MODEL_FILE)
}

#[tokio::test]
async fn an_offline_server_asks_no_one_and_tells_a_photo_what_to_do() {
    let (url, requests) = mirror(StatusCode::OK, Vec::new()).await;
    let app = TestApp::start_with(&["--offline", "--detector-url", &url]).await;
    assert_mentions(
        &enrol_photo(&app).await.problem(422, "no-detector"),
        &["offline", MODEL_FILE, "--detector", "eyes"],
    );
    app.post_form("/v1/detect", faces::form(&faces::probe(ALICE))).await.problem(422, "no-detector");
    assert_eq!(requests.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_failed_or_wrong_download_is_named_and_never_cached() {
    let answers = [
        (StatusCode::FORBIDDEN, Vec::new(), "403"),
        (StatusCode::OK, b"<html>sign in</html>".to_vec(), MODEL_SHA256),
        (StatusCode::OK, vec![0; 2 << 20], "too large"),
    ];
    for (status, body, cause) in answers {
        let app = TestApp::start_with(&["--detector-url", &mirror(status, body).await.0]).await;
        let detail = enrol_photo(&app).await.problem(422, "no-detector");
        assert_mentions(&detail, &[cause, "--detector"]);
        assert!(!detail.contains("secret") && !cached(&app).exists(), "{detail}");
    }
}

#[tokio::test]
async fn a_download_that_hangs_holds_up_neither_the_start_nor_aligned_images() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let app = TestApp::start_with(&["--detector-url", &format!("http://{}", silent.local_addr().unwrap())]).await;
    let _unanswered = silent.accept().await.unwrap();
    app.enrol("alice", &faces::probe(ALICE)).await.ok(201);
    assert!(!app.log().contains("no face detector"), "the download is still under way");
}

#[tokio::test]
async fn a_missing_detector_file_is_named_as_the_cause() {
    let app = TestApp::start_with(&["--detector", "nowhere.onnx"]).await;
    assert_mentions(&enrol_photo(&app).await.problem(422, "no-detector"), &["--detector names", "No such file"]);
}

#[tokio::test]
#[ignore = "needs the detector's model"]
async fn the_model_is_downloaded_once_and_again_only_if_the_cache_is_damaged() {
    let (url, requests) = mirror(StatusCode::OK, fs::read(model_file()).unwrap()).await;
    let mut app = TestApp::start_with(&["--detector-url", &url]).await;
    enrol_photo(&app).await.ok(201);
    app.crash_and_restart();
    enrol_photo(&app).await.ok(200);
    assert_eq!(requests.load(Ordering::Relaxed), 1);

    fs::write(cached(&app), "cut short").unwrap();
    app.crash_and_restart();
    enrol_photo(&app).await.ok(200);
    assert_eq!(requests.load(Ordering::Relaxed), 2);
}
