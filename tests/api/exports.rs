//! Export and import.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::cli::run;
use crate::faces::{self, ALICE, BOB, STRANGER};
use crate::harness::{LAB, Reply, TestApp, assert_mentions, column, eventually, holds, send, subject};

async fn import(app: &TestApp, gallery: &str, file: Vec<u8>) -> Reply {
    send(app.request(Method::POST, &format!("/v1/galleries/{gallery}/import")).body(file)).await
}

/// All that a client can see of [`LAB`].
pub async fn answers(app: &TestApp) -> Value {
    let mut answers = vec![app.get(LAB).await.ok(200), app.get(&format!("{LAB}/subjects")).await.ok(200)];
    for person in [ALICE, BOB, STRANGER] {
        answers.push(app.identify("", &faces::probe(person)).await.ok(200));
    }
    answers.into()
}

/// With PostgreSQL under test, the gallery goes from it to SQLite and back.
#[tokio::test]
async fn a_gallery_moves_to_another_server_and_back_with_the_same_answers() {
    let app = TestApp::with_people().await;
    app.patch(&subject("alice"), json!({"metadata": {"name": "Zoë\0", "share": 0.1}})).await.ok(200);
    let before = answers(&app).await;
    run(&mut app.owner(&["export", "--gallery", "lab", "lab.facespan"]), 0);
    assert_mentions(&run(&mut app.owner(&["export", "--gallery", "lab", "lab.facespan"]), 2), &["--overwrite"]);
    let file = app.path("lab.facespan");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&file).unwrap()) & 0o077, 0);

    let other = TestApp::start_as(&[]).await;
    assert_mentions(&run(other.owner(&["import", "--gallery", "lab"]).arg(&file), 0), &["Subjects: 2"]);
    assert_eq!(answers(&other).await, before);
    let again = other.download(&format!("{LAB}/export")).await;
    assert!(again == fs::read(&file).unwrap());

    import(&app, "lab", again.clone()).await.problem(409, "gallery-exists");
    app.delete(LAB).await.ok(204);
    import(&app, "lab", again).await.ok(201);
    assert_eq!(answers(&app).await, before);
    assert_eq!(app.enrol("bob", &faces::probe(BOB)).await.ok(200)["image_count"], 15);
}

#[tokio::test]
async fn a_gallery_without_frames_or_without_subjects_moves_too() {
    let app = TestApp::start().await;
    app.put(LAB, json!({"alignment": "aligned", "keep_frames": false})).await.ok(200);
    assert_eq!(import(&app, "empty", app.download(&format!("{LAB}/export")).await).await.ok(201)["subjects"], 0);
    app.enrol("alice", &faces::enrolment(ALICE)).await.ok(201);
    import(&app, "copy", app.download(&format!("{LAB}/export")).await).await.ok(201);
    let reply = app.post_form("/v1/galleries/copy/identify", faces::form(&faces::probe(ALICE))).await;
    assert_eq!(reply.ok(200)["match"], "alice");
}

#[tokio::test]
async fn a_cut_or_damaged_file_changes_nothing() {
    let app = TestApp::with_people().await;
    let file = app.download(&format!("{LAB}/export")).await;
    let refusal = async |file: Vec<u8>| import(&app, "copy", file).await.problem(422, "bad-export");
    // The last 37 bytes are the record that ends the file.
    for place in (17..file.len()).step_by(file.len() / 9).chain([18, 30, file.len() - 37, file.len() - 1]) {
        assert_mentions(&refusal(file[..place].to_vec()).await, &["cut short"]);
        let mut damaged = file.clone();
        damaged[place] ^= 1;
        assert_mentions(&refusal(damaged).await, &["damaged"]);
    }
    assert_mentions(&refusal([&file[..], &file].concat()).await, &["after its end"]);
    assert_mentions(&refusal([&file[..16], &[3], &file[17..]].concat()).await, &["newer release"]);
    assert_mentions(&refusal(faces::probe(ALICE).remove(0)).await, &["not a facespan export"]);
    assert_eq!(column(&app.get("/v1/galleries").await.ok(200)["galleries"], "/name"), json!(["default", "lab"]));
}

/// An export of more than `--max-request-mib`, and more than is staged at once.
async fn large_export(app: &TestApp) -> Vec<u8> {
    let set = faces::enrolment(ALICE);
    for n in 0..16 {
        app.enrol(&format!("person-{n}"), &set).await.ok(201);
    }
    let file = app.download(&format!("{LAB}/export")).await;
    assert!(file.len() > 5 << 19);
    app.delete(LAB).await.ok(204);
    file
}

#[tokio::test]
async fn an_import_that_is_dropped_or_killed_halfway_leaves_nothing_in_the_files() {
    let mut app = TestApp::start_as(&["--max-request-mib", "1"]).await;
    let file = large_export(&app).await;
    for is_killed in [false, true] {
        let most = futures_util::stream::iter([std::io::Result::Ok(file[..file.len() - 1].to_vec())]);
        let body = reqwest::Body::wrap_stream(futures_util::StreamExt::chain(most, futures_util::stream::pending()));
        let upload = tokio::spawn(app.request(Method::POST, &format!("{LAB}/import")).body(body).send());
        eventually(async || holds(&app.database_bytes(), b"person-0")).await;
        app.get(LAB).await.problem(404, "gallery-not-found");
        if is_killed {
            app.crash_and_restart();
        }
        upload.abort();
        eventually(async || !holds(&app.database_bytes(), b"person-0")).await;
    }
    assert_eq!(import(&app, "lab", file).await.ok(201)["subjects"], 16);
}
