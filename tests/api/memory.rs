//! The one budget for the memory of requests.

use std::io::{Cursor, Write};
use std::net::TcpStream;
use std::time::Duration;

use facespan::face::synthetic::Light;
use image::GrayImage;
use reqwest::Method;
use serde_json::json;

use crate::faces::{self, ALICE};
use crate::harness::{KEY, LAB, TestApp, assert_mentions, eventually, send};

const MIB: usize = 1 << 20;

pub const SMALL_BUDGET: [&str; 4] = ["--memory-mib", "16", "--client-timeout", "10m"];

async fn held(app: &TestApp) -> usize {
    app.metric("facespan_request_memory_bytes").await
}

/// An upload that has sent none of the `length` bytes of its JSON, which is charged three times over.
fn open_upload(app: &TestApp, length: usize) -> TcpStream {
    let mut upload = TcpStream::connect(app.url.trim_start_matches("http://")).unwrap();
    let head = format!("POST {LAB}/identify HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {KEY}\r\n");
    write!(upload, "{head}Content-Length: {length}\r\n\r\n").unwrap();
    upload
}

/// Leaves this much of [`SMALL_BUDGET`] free, until the connection is dropped.
pub async fn leave_free(app: &TestApp, kib: usize) -> TcpStream {
    let sent = (16 * MIB - (kib << 10)) / 3;
    let mut upload = open_upload(app, sent + 1);
    upload.write_all(&vec![b' '; sent]).unwrap();
    eventually(async || held(app).await == 3 * sent).await;
    upload
}

#[tokio::test]
async fn a_request_that_could_never_fit_is_refused_by_its_size_its_header_or_what_it_unpacks_to() {
    let app = TestApp::start_with(&SMALL_BUDGET).await;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("zeros.png", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![0; 20 * MIB]).unwrap();
    let mut gif = Cursor::new(Vec::new());
    image::RgbaImage::new(1_200, 1_200).write_to(&mut gif, image::ImageFormat::Gif).unwrap();
    let files = [
        vec![7; 17 * MIB],
        faces::png(&GrayImage::new(4_500, 4_500)),
        zip.finish().unwrap().into_inner(),
        gif.into_inner(),
    ];
    for file in files {
        assert_mentions(
            &app.identify("", &[file]).await.problem(413, "over-memory-budget"),
            &["16 MiB", "--memory-mib"],
        );
    }
    app.enrol("alice", &faces::enrolment(ALICE)).await.ok(201);
    assert_eq!(held(&app).await, 0);
}

#[tokio::test]
async fn a_stalled_upload_holds_only_what_it_sent_and_frees_it_when_its_client_vanishes() {
    let app = TestApp::start_with(&SMALL_BUDGET).await;
    let set = [faces::probe(ALICE), vec![vec![7; 3 * MIB]]].concat();
    let mut stalled = open_upload(&app, 5 * MIB);
    app.identify("", &set).await.ok(200);

    stalled.write_all(&vec![b' '; 5 * MIB - 1]).unwrap();
    eventually(async || held(&app).await > 14 * MIB).await;
    let refusal = app.identify("", &set).await;
    refusal.problem(503, "overloaded");
    assert_eq!(refusal.headers["retry-after"], "1");
    assert_eq!(app.get("/readyz").await.status, 200);

    drop(stalled);
    eventually(async || held(&app).await == 0).await;
    app.identify("", &set).await.ok(200);
}

#[tokio::test]
async fn a_calibration_that_is_stored_or_was_just_fitted_is_not_fitted_again() {
    let mut app = TestApp::start_with(&SMALL_BUDGET).await;
    // The preset's own calibration serves up to rank 4.
    let recipe = |rank| json!({"alignment": "aligned", "patches": ["nose"], "rank": rank});
    let compare = async |app: &TestApp, rank| {
        let image = faces::base64_list(&faces::probe(ALICE)[..1]);
        app.post("/v1/compare", json!({"reference": image, "probe": image, "recipe": recipe(rank)})).await
    };
    let stored = app.put(LAB, recipe(5)).await.ok(200);
    app.enrol("alice", &faces::probe(ALICE)).await.ok(201);

    // Room for a comparison, but not for a fit.
    let stalled = leave_free(&app, 6 << 10).await;
    compare(&app, 5).await.ok(200);
    compare(&app, 6).await.problem(503, "overloaded");
    drop(stalled);

    app.crash_and_restart();
    let _stalled = leave_free(&app, 6 << 10).await;
    assert_eq!(app.put(LAB, recipe(5)).await.ok(200)["recipe"], stored["recipe"]);
    app.put(LAB, recipe(6)).await.problem(409, "recipe-conflict");
}

#[tokio::test]
async fn a_subject_that_is_moved_or_rebuilt_is_charged_and_refused_if_it_could_never_fit() {
    let app = TestApp::start_with(&["--memory-mib", "2"]).await;
    let roomy = TestApp::start().await;
    roomy.enrol("alice", &faces::aligned(ALICE, &Light::varied(1, 20))).await.ok(201);
    let import = async || {
        let file = roomy.download(&format!("{LAB}/export")).await;
        send(app.request(Method::POST, &format!("{LAB}/import")).body(file)).await
    };
    import().await.ok(201);
    app.post(&format!("{LAB}/rebuild"), json!({"into": "copy"})).await.problem(413, "over-memory-budget");

    app.delete(LAB).await.ok(204);
    roomy.enrol("alice", &faces::aligned(ALICE, &Light::varied(2, 30))).await.ok(200);
    import().await.problem(413, "over-memory-budget");
    assert_eq!(held(&app).await, 0);
}

#[tokio::test]
async fn an_export_waits_for_memory_and_then_goes_on() {
    let app = TestApp::start_with(&SMALL_BUDGET).await;
    app.enrol("alice", &faces::enrolment(ALICE)).await.ok(201);
    let path = format!("{LAB}/export");
    let whole = app.download(&path).await;

    let stalled = leave_free(&app, 100).await;
    let mut export = std::pin::pin!(app.download(&path));
    assert!(tokio::time::timeout(Duration::from_millis(200), &mut export).await.is_err());
    drop(stalled);
    assert!(export.await == whole);
}

#[tokio::test]
async fn json_that_is_too_deep_or_too_wide_is_refused_before_it_becomes_a_tree() {
    let app = TestApp::start().await;
    let wide = vec![0; MIB];
    let bodies = [
        json!({"reference": [], "probe": [], "recipe": {"patches": [wide]}}),
        json!({"reference": [{"data": "", "face": wide}], "probe": []}),
    ];
    for body in bodies {
        assert_mentions(&app.post("/v1/compare", body).await.problem(422, "invalid-body"), &["1 MiB"]);
    }
    let nested = |depth| json!({"metadata": (0..depth).fold(json!(0), |inner, _| json!({"a": inner}))});
    app.enrol("alice", &faces::probe(ALICE)).await.ok(201);
    let path = format!("{LAB}/subjects/alice");
    app.patch(&path, nested(32)).await.ok(200);
    assert_mentions(&app.patch(&path, nested(33)).await.problem(422, "metadata-too-large"), &["32 levels"]);
    assert_mentions(&app.patch(&path, nested(200)).await.problem(422, "invalid-body"), &["levels"]);
}
