//! Erasing one image, renaming, merging and finding duplicates.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::cli::{json_of, run};
use crate::faces::{self, ALICE, BOB};
use crate::harness::{LAB, Reply, TestApp, assert_mentions, column, send, subject};

async fn image_ids(app: &TestApp, id: &str) -> Vec<String> {
    let images = app.get(&format!("{}/images", subject(id))).await.ok(200)["images"].take();
    serde_json::from_value(column(&images, "/id")).unwrap()
}

async fn rename(app: &TestApp, id: &str, body: Value) -> Reply {
    app.post(&format!("{}/rename", subject(id)), body).await
}

/// The distance of Alice's probe, which tells one template from another.
async fn distance(app: &TestApp, id: &str) -> Value {
    let reply = app.post_form(&format!("{}/verify", subject(id)), faces::form(&faces::probe(ALICE))).await;
    reply.ok(200)["distance"].take()
}

#[tokio::test]
async fn erasing_an_image_leaves_the_subject_as_if_it_had_never_been_enrolled() {
    let (app, images) = (TestApp::start().await, faces::enrolment(ALICE));
    let mut ids: Vec<String> =
        serde_json::from_value(column(&app.enrol("alice", &images).await.ok(201)["images"], "/id")).unwrap();
    assert_eq!(image_ids(&app, "alice").await, ids);
    let (erased, third) = (format!("{}/images/{}", subject("alice"), ids.remove(1)), &ids[1]);
    let picture = app.download(&format!("{}/images/{third}", subject("alice"))).await;

    app.delete(&erased).await.ok(204);
    app.delete(&erased).await.problem(404, "image-not-found");
    app.get(&erased).await.problem(404, "image-not-found");
    assert_eq!(image_ids(&app, "alice").await, ids);
    assert_eq!(app.download(&format!("{}/frames/1", subject("alice"))).await, picture);
    app.enrol("fresh", &[&images[..1], &images[2..]].concat()).await.ok(201);
    assert_eq!(distance(&app, "alice").await, distance(&app, "fresh").await);
    assert_eq!(app.enrol("alice", &images).await.ok(200)["image_count"], images.len());
    assert_eq!(app.get("/v1/audit?action=erase-image").await.ok(200)["entries"][0]["subject"], "alice");
}

#[tokio::test]
async fn concurrent_erasures_of_images_leave_exactly_one() {
    let app = TestApp::start().await;
    app.enrol("alice", &faces::enrolment(ALICE)[..4]).await.ok(201);
    let paths: Vec<_> =
        image_ids(&app, "alice").await.iter().map(|id| format!("{}/images/{id}", subject("alice"))).collect();
    let mut replies = join_all(paths.iter().map(|path| app.delete(path))).await;
    replies.retain(|reply| reply.status != 204);
    assert_eq!(replies.len(), 1);
    replies[0].problem(409, "last-image");
    assert_eq!(app.get(&subject("alice")).await.ok(200)["image_count"], 1);
}

#[tokio::test]
async fn a_renamed_subject_keeps_its_images_and_its_history_and_takes_no_ones_id() {
    let mut app = TestApp::with_people().await;
    let images = image_ids(&app, "alice").await;
    rename(&app, "alice", json!({"to": "bob"})).await.problem(409, "subject-exists");
    rename(&app, "alice", json!({"to": "Alice "})).await.problem(400, "bad-request");
    assert_eq!(rename(&app, "alice", json!({"to": "Alice"})).await.ok(200)["subject"], "Alice");
    app.crash_and_restart();
    assert_eq!((app.match_of(ALICE).await, image_ids(&app, "Alice").await), (json!("Alice"), images));
    app.get(&subject("alice")).await.problem(404, "subject-not-found");
    let trail = app.get("/v1/audit?gallery=lab&subject=Alice&action=enrol,rename").await.ok(200);
    assert_eq!(column(&trail["entries"], "/action"), json!(["rename", "enrol"]));
}

#[tokio::test]
async fn two_ids_of_one_person_are_found_and_merge_into_what_one_enrolment_gives() {
    let (app, images) = (TestApp::start().await, faces::enrolment(ALICE));
    for (id, set, metadata) in
        [("a", &images[..8], json!({"badge": 1, "desk": 7})), ("z", &images[6..], json!({"badge": 2}))]
    {
        app.enrol(id, set).await.ok(201);
        app.patch(&subject(id), json!({"metadata": metadata})).await.ok(200);
    }
    app.enrol("bob", &faces::enrolment(BOB)).await.ok(201);
    let subjects = |arguments: &[&str]| app.owner(&[&["subjects", "--gallery", "lab"], arguments].concat());
    let found = json_of(&mut subjects(&["duplicates"]), 0);
    assert_eq!(column(&found["duplicates"], "/subjects"), json!([["a", "z"]]));

    assert_mentions(&run(&mut subjects(&["rename", "a", "z"]), 2), &["subjects merge"]);
    assert_mentions(&run(&mut subjects(&["merge", "a", "typo"]), 2), &["typo"]);
    let merged = json_of(&mut subjects(&["merge", "a", "z"]), 0);
    assert_eq!((&merged["image_count"], &merged["metadata"]), (&json!(images.len()), &json!({"badge": 2, "desk": 7})));
    assert_mentions(&run(&mut subjects(&["duplicates"]), 0), &["No duplicates"]);
    assert_eq!((app.match_of(ALICE).await, app.get(LAB).await.ok(200)["subjects"].take()), (json!("z"), json!(2)));
    app.enrol("fresh", &images).await.ok(201);
    assert_eq!(distance(&app, "z").await, distance(&app, "fresh").await);
    let trail = app.get("/v1/audit?gallery=lab&subject=z&action=enrol,merge").await.ok(200);
    assert_eq!(column(&trail["entries"], "/action"), json!(["merge", "enrol", "enrol"]));

    let last = image_ids(&app, "z").await.pop().unwrap();
    run(&mut subjects(&["erase-image", "--yes", "z", &last]), 0);
    let listed = run(&mut subjects(&["images", "z"]), 0);
    assert!(listed.lines().count() == images.len() && !listed.contains(&last), "{listed}");
}

#[tokio::test]
async fn two_people_are_merged_only_by_an_admin_who_overrules_the_check() {
    let app = TestApp::with_people().await;
    rename(&app, "bob", json!({"to": "alice", "merge": true})).await.problem(422, "two-people");
    let (key, unchecked) = (
        app.new_key(json!({"name": "desk", "role": "enrol"})).await,
        json!({"to": "alice", "merge": true, "skip_check": true}),
    );
    let request = app.anonymous(Method::POST, &format!("{}/rename", subject("bob"))).bearer_auth(key);
    send(request.json(&unchecked)).await.problem(403, "forbidden");
    assert_eq!(app.match_of(BOB).await, "bob");
    rename(&app, "bob", unchecked).await.ok(200);
    assert_eq!(app.get("/v1/audit?action=merge").await.ok(200)["entries"][0]["action"], "merge-unchecked");
}

#[tokio::test]
async fn a_person_whose_face_is_mostly_covered_is_marked_as_unlikely_to_be_recognised() {
    let app = TestApp::start().await;
    let cover = |file: &faces::File| {
        let mut face = image::load_from_memory(file).unwrap().into_luma8();
        let hidden = face.len() * 2 / 3;
        face.iter_mut().take(hidden).for_each(|pixel| *pixel = 128);
        faces::png(&face)
    };
    let bare = faces::probe(ALICE);
    assert_eq!(app.enrol("bare", &bare).await.ok(201)["quality"]["weak"], false);
    assert_eq!(
        app.enrol("covered", &bare.iter().map(cover).collect::<Vec<_>>()).await.ok(201)["quality"]["weak"],
        true
    );
}
