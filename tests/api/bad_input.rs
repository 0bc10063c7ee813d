//! Broken images, broken requests and limits.

use futures_util::future::join_all;
use reqwest::Method;
use reqwest::multipart::Form;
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
        ("image/png", "", 422, "no-usable-image", "empty"),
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

#[tokio::test]
async fn a_bare_image_is_a_set_whatever_its_content_type() {
    let app = TestApp::with_people().await;
    let image = faces::probe(ALICE).remove(0);
    let labels =
        ["image/jpeg", "text/plain", "application/json", "application/x-www-form-urlencoded", "multipart/form-data"];
    for label in labels.map(Some).into_iter().chain([None]) {
        let request = app.request(Method::POST, &format!("{LAB}/identify")).body(image.clone());
        let request = label.into_iter().fold(request, |request, label| request.header("content-type", label));
        assert_eq!(send(request).await.ok(200)["match"], "alice", "{label:?}");
    }
    send(app.request(Method::POST, "/v1/compare").body(image)).await.problem(415, "unsupported-media-type");
}

#[tokio::test]
async fn a_file_name_in_place_of_a_file_is_told_about_the_missing_at_sign() {
    let app = TestApp::start().await;
    let identify = format!("{LAB}/identify");
    for (route, field, text) in
        [(&*identify, "images", "a.jpg"), (&identify, "file", "P1010001.JPG"), ("/v1/compare", "probe", "b")]
    {
        let reply = app.post_form(route, Form::new().text(field, text)).await;
        assert_mentions(&reply.problem(422, "invalid-body"), &[field, "@"]);
    }
}

#[tokio::test]
async fn no_error_echoes_an_image() {
    let app = TestApp::start().await;
    let (image, identify) = (faces::base64(&faces::probe(ALICE)[0]), format!("{LAB}/identify"));
    let mut replies = vec![
        app.post("/v1/compare", json!({"reference": [], "probe": [], "recipe": {"preset": image}})).await,
        app.post_form(&identify, faces::form(&[vec![7]]).text("eyes", format!("\"{}\"", &image[..900]))).await,
        app.get(&format!("{LAB}/subjects?{}=1", image[..900].replace(['+', '/'], "A"))).await,
    ];
    let wrapped = image.as_bytes().chunks(60).map(|line| str::from_utf8(line).unwrap()).collect::<Vec<_>>().join(" ");
    for body in [
        json!(image),
        json!(wrapped),
        json!({"images": image}),
        json!({&image: 1}),
        json!({"images": [{"data": "", "eyes": image}]}),
    ] {
        replies.push(app.post(&identify, body).await);
    }
    for reply in replies {
        assert!((400..500).contains(&reply.status) && reply.text.len() < 400, "{}", reply.text);
    }
}

#[tokio::test]
async fn a_fields_error_names_the_field_and_what_it_takes() {
    let app = TestApp::start().await;
    for (recipe, words) in [
        (json!({"preset": null}), ["`preset`", "`default` or `paper`"]),
        (json!({"alignment": 1}), ["`alignment`", "`detect` or `aligned`"]),
        (json!({"rank": "four"}), ["`rank`", "a whole number"]),
        (json!({"false_match_rate": {"verify": "1%"}}), ["`false_match_rate.verify`", "a number"]),
    ] {
        assert_mentions(&app.put(LAB, recipe).await.problem(422, "invalid-body"), &words);
    }
    assert_mentions(&app.identify("top=all", &[]).await.problem(400, "bad-request"), &["top", "a whole number"]);
}

#[tokio::test]
async fn a_new_name_has_no_outer_or_invisible_space_but_a_stored_one_stays_reachable() {
    let app = TestApp::start_as(&[]).await;
    let set = faces::probe(ALICE);
    for id in ["al ", " al", "a\u{A0}l", "al\u{200B}", "\u{FEFF}al", "al\u{200D}", "\u{3164}"] {
        app.enrol(id, &set).await.problem(400, "bad-request");
        app.post("/v1/keys", json!({"name": id, "role": "match"})).await.problem(400, "bad-request");
    }
    app.put("/v1/galleries/lab%20", json!({})).await.problem(400, "bad-request");
    for id in ["山田\u{3000}太郎", "\u{645}\u{6CC}\u{200C}\u{634}"] {
        app.enrol(id, &set).await.ok(201);
    }
    app.enrol("al", &set).await.ok(201);
    crate::damage::change(&app, "UPDATE subjects SET name = 'al ' WHERE name = 'al'").await;
    assert_eq!(app.enrol("al ", &faces::enrolment(ALICE)).await.ok(200)["image_count"], 15);
    app.delete(&subject("al ")).await.ok(204);
}

#[tokio::test]
async fn a_costly_recipe_or_a_set_of_giants_is_refused_before_any_work() {
    let app = TestApp::start().await;
    let key = app.new_key(json!({"name": "door", "role": "match"})).await;
    let compare = async |recipe: serde_json::Value| {
        let set = faces::base64_list(&faces::probe(ALICE));
        let body = json!({"reference": set, "probe": set, "recipe": recipe});
        send(app.anonymous(Method::POST, "/v1/compare").bearer_auth(&key).json(&body)).await
    };
    let costly = compare(json!({"alignment": "aligned", "rank": 32, "probe_rank": 32, "splits": 100})).await;
    assert_mentions(&costly.problem(422, "invalid-recipe"), &["times the work"]);
    compare(json!({"alignment": "aligned", "preset": "paper"})).await.ok(200);
    app.identify("", &vec![b"P5 10000 10000 255 ".to_vec(); 51]).await.problem(422, "set-too-large");
}
