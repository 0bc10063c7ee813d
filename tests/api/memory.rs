//! The one budget for the memory of requests.

use std::io::{Cursor, Write};
use std::net::TcpStream;

use image::GrayImage;
use serde_json::json;

use crate::faces::{self, ALICE};
use crate::harness::{KEY, LAB, TestApp, assert_mentions, eventually};

const MIB: usize = 1 << 20;

async fn held(app: &TestApp) -> usize {
    let metrics = app.get("/metrics").await.text;
    metrics.lines().find_map(|line| line.strip_prefix("facespan_request_memory_bytes ")?.parse().ok()).unwrap()
}

#[tokio::test]
async fn a_request_that_could_never_fit_is_refused_by_its_size_its_header_or_what_it_unpacks_to() {
    let app = TestApp::start_with(&["--memory-mib", "16"]).await;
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
    let app = TestApp::start_with(&["--memory-mib", "16"]).await;
    let set = [faces::probe(ALICE), vec![vec![7; 3 * MIB]]].concat();
    let mut stalled = TcpStream::connect(app.url.trim_start_matches("http://")).unwrap();
    let head = format!("POST {LAB}/identify HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {KEY}\r\n");
    write!(stalled, "{head}Content-Length: {}\r\n\r\n", 5 * MIB).unwrap();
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
