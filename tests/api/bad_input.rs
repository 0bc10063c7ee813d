//! Broken images, broken requests and limits.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::faces::{self, ALICE};
use crate::harness::{LAB, TestApp, assert_mentions, column, send, subject};

#[tokio::test]
async fn bad_parts_are_named_with_their_reasons_and_the_rest_is_used() {
    let app = TestApp::start().await;
    let good = faces::probe(ALICE);
    let (cut, oversized) = (good[0][..good[0].len() / 2].to_vec(), b"P5 20000 20000 255 ".to_vec());
    let set = [vec![], cut, good[1].clone(), b"shopping list".to_vec(), oversized];
    let reply = app.enrol("alice", &set).await.ok(201);
    assert_eq!(reply["image_count"], 1);
    assert_eq!(
        column(&reply["images"], "/reason/code"),
        json!(["empty", "damaged", null, "not-an-image", "too-large"])
    );
    assert_eq!(column(&reply["images"], "/name"), json!(["0.png", "1.png", "2.png", "3.png", "4.png"]));

    let images = json!(["not base64!", faces::base64(&good[1])]);
    let reply = app.post(&format!("{LAB}/identify"), json!({"images": images})).await.ok(200);
    assert_eq!(column(&reply["images"], "/reason/code"), json!(["invalid-base64", null]));
    assert_eq!(column(&reply["images"], "/status"), json!(["refused", "used"]));
}

#[tokio::test]
async fn a_set_with_no_usable_image_is_a_422_that_stores_and_loses_nothing() {
    let app = TestApp::with_people().await;
    let junk = [vec![], b"junk".to_vec()];
    for reply in [app.enrol("carol", &junk).await, app.replace("alice", &junk).await, app.identify("", &junk).await] {
        reply.problem(422, "no-usable-image");
        assert_eq!(column(&reply.ok(422)["images"], "/reason/code"), json!(["empty", "not-an-image"]));
    }
    app.post(&format!("{LAB}/identify"), json!({"images": []})).await.problem(422, "no-usable-image");
    app.get(&subject("carol")).await.problem(404, "subject-not-found");
    assert_eq!(app.match_of(ALICE).await, "alice");
}

#[tokio::test]
async fn a_malformed_request_gets_a_problem_that_names_the_cause() {
    let app = TestApp::start().await;
    let cut_form = "--x\r\nContent-Disposition: form-data; name=\"a\"; filename=\"a\"\r\n\r\nabc";
    for (content_type, body, status, code, cause) in [
        ("application/json", "{\"images\": [", 400, "bad-request", "line 1"),
        ("application/json", "", 422, "invalid-body", "images"),
        ("application/json", "{\"images\": [7]}", 422, "invalid-body", "images[0]"),
        ("application/json", "{\"images\": [{\"data\": \"\", \"eye\": 1}]}", 422, "invalid-body", "`eyes`"),
        ("multipart/form-data", "", 400, "bad-request", "boundary"),
        ("multipart/form-data; boundary=x", cut_form, 400, "bad-request", "incomplete"),
        ("image/png", "", 415, "unsupported-media-type", "multipart"),
    ] {
        let request = app.request(Method::POST, &format!("{LAB}/identify")).header("content-type", content_type);
        assert_mentions(&send(request.body(body)).await.problem(status, code), &[cause]);
    }
    app.get("/v1/nothing").await.problem(404, "route-not-found");
    let reply = app.get(&format!("{LAB}/identify")).await;
    reply.problem(405, "method-not-allowed");
    assert_eq!(reply.headers["allow"], "POST");
}

#[tokio::test]
async fn a_set_may_have_megabytes_but_not_endless_images() {
    let app = TestApp::start().await;
    let set = [faces::probe(ALICE), vec![vec![7; 5 << 20]]].concat();
    assert_eq!(app.enrol("alice", &set).await.ok(201)["image_count"], 3);

    assert_mentions(&app.identify("", &vec![vec![7]; 1001]).await.problem(422, "too-many-images"), &["1000"]);
    app.post(&format!("{LAB}/identify"), json!({"images": vec![""; 5000]})).await.problem(422, "too-many-images");
}

#[tokio::test]
async fn a_body_over_the_limit_is_a_413_that_reaches_a_client_still_uploading() {
    let app = TestApp::start_with(&["--max-request-mib", "1"]).await;
    let reply = app.identify("", &[vec![7; 8 << 20]]).await;
    assert_mentions(&reply.problem(413, "request-too-large"), &["1 MiB"]);
}

#[tokio::test]
async fn a_full_queue_refuses_with_retry_after_and_then_recovers() {
    let app = TestApp::start_with(&["--queue", "1", "--threads", "1"]).await;
    let set = faces::enrolment(ALICE);
    let replies = join_all((0..24).map(async |n| app.enrol(&n.to_string(), &set).await)).await;
    let (served, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 201);
    assert!(!served.is_empty() && !refused.is_empty());
    for reply in refused {
        reply.problem(503, "overloaded");
        assert_eq!(reply.headers["retry-after"], "1");
    }
    assert_eq!(app.get(LAB).await.ok(200)["subjects"], served.len());
    app.enrol("afterwards", &set).await.ok(201);
}
