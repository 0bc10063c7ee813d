//! The audit trail.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::faces::{self, ALICE, STRANGER};
use crate::harness::{LAB, TestApp, column, eventually, send, subject};

async fn trail(app: &TestApp, query: &str) -> Value {
    app.get(&format!("/v1/audit?{query}")).await.ok(200)["entries"].take()
}

#[tokio::test]
async fn the_trail_says_who_did_what_and_loses_the_name_of_an_erased_subject() {
    let app = TestApp::start().await;
    let key = app.new_key(json!({"name": "door", "role": "match"})).await;
    app.enrol("alice", &faces::enrolment(ALICE)).await.ok(201);
    for person in [ALICE, STRANGER] {
        let request = app.anonymous(Method::POST, &format!("{LAB}/identify")).bearer_auth(&key);
        send(request.multipart(faces::form(&faces::probe(person)))).await.ok(200);
    }
    app.download(&format!("{}/basis", subject("alice"))).await;
    app.download(&format!("{LAB}/export")).await;

    let summary = |entries: &Value| -> Value {
        let line = |entry: &Value| json!([entry["by"], entry["action"], entry["subject"]]);
        entries.as_array().unwrap().iter().rev().map(line).collect()
    };
    let expected = json!([
        ["owner", "put-gallery", null],
        ["owner", "create-key", null],
        ["owner", "enrol", "alice"],
        ["door", "identify-match", "alice"],
        ["door", "identify-no-match", null],
        ["owner", "view-pictures", "alice"],
        ["owner", "export", null],
    ]);
    assert_eq!(summary(&trail(&app, "").await), expected);
    let own = trail(&app, "gallery=lab&subject=alice").await;
    assert_eq!(column(&own, "/action"), json!(["view-pictures", "identify-match", "enrol"]));

    app.match_of(ALICE).await;
    app.delete(&subject("alice")).await.ok(204);
    let after = trail(&app, "").await;
    assert_eq!((&after[0]["action"], &after[1]["action"]), (&json!("erase-subject"), &json!("identify-match")));
    assert_eq!(after[0]["subject_number"].as_i64().unwrap(), own[0]["subject_number"]);
    assert!(!after.to_string().contains("alice"));
}

#[cfg(unix)]
#[tokio::test]
async fn every_match_is_in_the_trail_after_a_shutdown_and_a_cursor_walks_them_all() {
    let mut app = TestApp::start().await;
    let probe = faces::probe(ALICE);
    join_all((0..40).map(async |_| app.identify("", &probe[..1]).await.ok(200))).await;
    app.terminate();
    assert!(app.exit_status().success());
    app.restart();

    let first = app.get("/v1/audit?limit=30").await.ok(200);
    let second = app.get(&format!("/v1/audit?limit=30&cursor={}", first["next_cursor"])).await.ok(200);
    assert_eq!(column(&first["entries"], "/action"), json!(vec!["identify-no-match"; 30]));
    assert_eq!((second["entries"].as_array().unwrap().len(), &second["next_cursor"]), (11, &Value::Null));
}

#[tokio::test]
async fn entries_go_when_their_retention_ends() {
    let app = TestApp::start_with(&["--audit-retention", "2s"]).await;
    assert_eq!(column(&trail(&app, "").await, "/action"), json!(["put-gallery"]));
    eventually(async || trail(&app, "").await == json!([])).await;
}

#[tokio::test]
async fn the_trail_is_filtered_by_action_and_time_and_the_command_shows_local_time() {
    let app = TestApp::with_people().await;
    for person in [ALICE, crate::faces::STRANGER] {
        app.match_of(person).await;
    }
    let actions =
        async |query: &str| column(&app.get(&format!("/v1/audit?{query}")).await.ok(200)["entries"], "/action");
    assert_eq!(actions("action=match,put-gallery").await, json!(["identify-match", "put-gallery"]));
    assert_eq!(
        actions("action=identify&since=2020-01-01T00:00:00Z").await,
        json!(["identify-no-match", "identify-match"])
    );
    for never in ["until=2020-01-01T00:00:00%2B01:00", "since=2999-01-01T00:00:00Z"] {
        assert_eq!(actions(never).await, json!([]));
    }
    for wrong in ["action=%25", "since=yesterday"] {
        app.get(&format!("/v1/audit?{wrong}")).await.problem(400, "bad-request");
    }

    let at = app.get("/v1/audit?action=match").await.ok(200)["entries"][0]["at"]
        .as_str()
        .unwrap()
        .parse::<jiff::Timestamp>()
        .unwrap();
    let local = (at + jiff::SignedDuration::from_hours(9)).strftime("%Y-%m-%d %H:%M:%S").to_string();
    for since in ["1h", &local] {
        let printed =
            crate::cli::run(app.owner(&["audit", "--action", "match", "--since", since]).env("TZ", "JST-9"), 0);
        assert!(printed.contains(&format!("{local} JST")) && printed.lines().count() == 2, "{printed}");
    }
}
