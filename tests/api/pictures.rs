//! Frames, bases and closest pairs as PNG files.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, GenericImageView};
use serde_json::{Value, json};

use crate::faces::{self, ALICE, BOB};
use crate::harness::{LAB, TestApp, column, subject};

fn picture(png: &[u8]) -> DynamicImage {
    image::load_from_memory_with_format(png, image::ImageFormat::Png).unwrap()
}

#[tokio::test]
async fn a_kept_frame_shows_the_image_that_was_enrolled_in_its_place() {
    let app = TestApp::with_people().await;
    let frame = picture(&app.download(&format!("{}/frames/7", subject("alice"))).await).into_luma8();
    let difference = |file: &faces::File| {
        let sent = resize(&picture(file).into_luma8(), frame.width(), frame.height(), FilterType::Triangle);
        sent.iter().zip(frame.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()
    };
    let set = faces::enrolment(ALICE);
    assert_eq!((0..12).min_by_key(|&index| difference(&set[index])), Some(7));
    assert!(difference(&set[7]) < 4 * frame.len() as u32);

    app.get(&format!("{}/frames/12", subject("alice"))).await.problem(404, "frame-not-found");
    app.get(&format!("{}/frames/0", subject("nobody"))).await.problem(404, "subject-not-found");
    let headers = app.get(&format!("{}/frames/0", subject("alice"))).await.headers;
    assert!(headers["content-type"] == "image/png" && headers["cache-control"] == "no-store");
}

#[tokio::test]
async fn a_basis_has_a_face_for_each_dimension_even_where_no_frames_are_kept() {
    let app = TestApp::start().await;
    let gallery = app.put(LAB, json!({"alignment": "aligned", "keep_frames": false, "rank": 3})).await.ok(200);
    app.enrol("alice", &faces::enrolment(ALICE)).await.ok(201);
    let (width, height) = picture(&app.download(&format!("{}/basis", subject("alice"))).await).dimensions();
    assert_eq!(json!([width / 3, height]), gallery["recipe"]["layers"][0]["size"]);
    app.get(&format!("{}/frames/0", subject("alice"))).await.problem(409, "frames-not-kept");
}

#[tokio::test]
async fn the_closest_pairs_are_nearer_for_the_subject_than_for_another() {
    let app = TestApp::with_people().await;
    let explain = async |person, query: &str| {
        app.post_form(&format!("{}/explain?{query}", subject("alice")), faces::form(&faces::probe(person))).await
    };
    let own = explain(ALICE, "patches=nose,lips").await.ok(200)["patches"].take();
    let other = explain(BOB, "patches=nose,lips").await.ok(200)["patches"].take();
    assert_eq!(column(&own, "/patch"), json!(["nose", "lips"]));

    let difference = |pair: &Value| {
        let [probe, subject] = ["probe", "subject"]
            .map(|side| picture(&BASE64_STANDARD.decode(pair[side].as_str().unwrap()).unwrap()).into_luma_alpha8());
        assert!(probe.pixels().any(|pixel| pixel[1] == 0) && probe.pixels().any(|pixel| pixel[1] == 255));
        probe.iter().zip(subject.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()
    };
    for patch in 0..2 {
        assert!(own[patch]["angle"].as_f64().unwrap() < other[patch]["angle"].as_f64().unwrap());
        assert!(difference(&own[patch]) < difference(&other[patch]));
    }
    explain(ALICE, "patches=ear").await.problem(422, "unknown-patch");
}
