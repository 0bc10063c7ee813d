//! Identify, verify and compare.

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::faces::{self, ALICE, BOB, STRANGER};
use crate::harness::{LAB, TestApp, assert_mentions, column, subject};

#[tokio::test]
async fn identify_names_the_enrolled_and_not_a_stranger() {
    let app = TestApp::with_people().await;
    assert_eq!(app.match_of(ALICE).await, "alice");
    assert_eq!(app.match_of(STRANGER).await, Value::Null);

    let reply = app.identify("", &faces::probe(BOB)).await.ok(200);
    assert_eq!(reply["match"], "bob");
    assert_eq!(column(&reply["candidates"], "/subject"), json!(["bob", "alice"]));
    let [near, far] = [0, 1].map(|place| &reply["candidates"][place]);
    assert!(near["distance"].as_f64().unwrap() < far["distance"].as_f64().unwrap());
    assert!(near["confidence"].as_f64().unwrap() > far["confidence"].as_f64().unwrap());
    assert_eq!(near["patches"].as_object().unwrap().len(), 9);
}

#[tokio::test]
async fn an_empty_gallery_matches_no_one() {
    let reply = TestApp::start().await.identify("", &faces::probe(ALICE)).await.ok(200);
    assert_eq!((&reply["match"], &reply["candidates"]), (&Value::Null, &json!([])));
}

#[tokio::test]
async fn the_query_chooses_the_candidates_the_patches_and_the_metric() {
    let app = TestApp::with_people().await;
    let probe = faces::probe(ALICE);
    let candidates = async |query| app.identify(query, &probe).await.ok(200)["candidates"].take();
    assert_eq!(column(&candidates("top=1").await, "/subject"), json!(["alice"]));
    assert_eq!(candidates("top=1000&exact=true").await, candidates("").await);

    let chosen = candidates("patches=nose,lips").await;
    assert!(chosen[0]["patches"].as_object().unwrap().keys().eq(["lips", "nose"]));

    let distance = async |query| candidates(query).await[0]["distance"].as_f64().unwrap();
    assert!(distance("metric=arc-length").await > distance("").await + 0.1);
    assert!((distance("metric=arc-length&angles=1").await - distance("").await).abs() < 1e-6);
}

#[tokio::test]
async fn unknown_options_are_refused_with_the_valid_ones() {
    let app = TestApp::start().await;
    let probe = faces::probe(ALICE);
    for (query, status, code, words) in [
        ("topk=3", 400, "bad-request", ["topk", "patches"]),
        ("metric=cosine", 400, "bad-request", ["cosine", "arc-length"]),
        ("top=1001", 400, "bad-request", ["top", "1000"]),
        ("angles=0", 400, "bad-request", ["angles", "0"]),
        ("patches=nose,ear", 422, "unknown-patch", ["ear", "right-jaw"]),
    ] {
        assert_mentions(&app.identify(query, &probe).await.problem(status, code), &words);
    }
    let misplaced = app.post_form(&format!("{LAB}/identify"), faces::form(&probe).text("top", "3")).await;
    assert_mentions(&misplaced.problem(422, "invalid-body"), &["top", "query"]);
}

#[tokio::test]
async fn a_set_gives_one_answer_however_it_is_sent() {
    let app = TestApp::with_people().await;
    let (probe, path) = (faces::probe(ALICE), format!("{LAB}/identify"));
    let expected = app.identify("", &probe).await.ok(200)["candidates"].take();

    let [a, b, c] = [0, 1, 2].map(|n| faces::base64(&probe[n]));
    let lines: Vec<_> = b.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
    let url_safe = c.trim_end_matches('=').replace('+', "-").replace('/', "_");
    let images = json!([format!("data:image/jpeg;base64,{a}"), lines.join("\r\n"), {"data": url_safe}]);
    assert_eq!(app.post(&path, json!({"images": images})).await.ok(200)["candidates"], expected);

    let [a, b, c] = [0, 1, 2].map(|n| Part::bytes(probe[n].clone()));
    let mislabelled = b.file_name("notes.txt").mime_str("text/plain").unwrap();
    let form = Form::new().part("file", a).part("photos[]", mislabelled).part("eyes", c.file_name("얼굴.jpg"));
    assert_eq!(app.post_form(&path, form).await.ok(200)["candidates"], expected);
}

#[tokio::test]
async fn verify_and_compare_report_the_distance_that_identify_does() {
    let app = TestApp::with_people().await;
    let reference = faces::enrolment(ALICE);
    let recipe = json!({"alignment": "aligned"});
    for (person, same) in [(ALICE, true), (BOB, false)] {
        let probe = faces::probe(person);
        let candidates = app.identify("", &probe).await.ok(200)["candidates"].take();
        let alice = candidates.as_array().unwrap().iter().find(|found| found["subject"] == "alice").unwrap();

        let pair = json!({
            "reference": faces::base64_list(&reference), "probe": faces::base64_list(&probe), "recipe": recipe
        });
        let form = faces::attach(faces::attach(Form::new(), "reference", &reference), "probe", &probe);
        for reply in [
            app.post_form(&format!("{}/verify", subject("alice")), faces::form(&probe)).await.ok(200),
            app.post("/v1/compare", pair).await.ok(200),
            app.post_form("/v1/compare", form.text("recipe", recipe.to_string())).await.ok(200),
        ] {
            assert_eq!((&reply["match"], &reply["distance"]), (&json!(same), &alice["distance"]));
        }
    }
    assert_eq!(column(&app.get("/v1/galleries").await.ok(200)["galleries"], "/subjects"), json!([0, 2]));
}

#[tokio::test]
async fn a_missing_gallery_or_subject_is_a_404() {
    let app = TestApp::start().await;
    let form = || faces::form(&faces::probe(ALICE));
    app.post_form("/v1/galleries/none/identify", form()).await.problem(404, "gallery-not-found");
    app.post_form("/v1/galleries/none/subjects/a/images", form()).await.problem(404, "gallery-not-found");
    app.post_form(&format!("{}/verify", subject("nobody")), form()).await.problem(404, "subject-not-found");
}
