//! Ids, listing, metadata and erasure.

use reqwest::Method;
use serde_json::{Value, json};

use crate::faces::{self, ALICE, BOB};
use crate::harness::{LAB, TestApp, assert_mentions, column, send, subject};

#[tokio::test]
async fn any_printable_id_can_be_created_found_and_erased() {
    let app = TestApp::start().await;
    let set = faces::probe(ALICE);
    let longest = "김".repeat(128);
    let ids = ["[test]", "a/b", "Zoë O'Neil", "김민준", "a+b@x.org", "50%", "%2F", "a?b#c", "...", "\"; --", &longest];
    for id in ids {
        assert_eq!(app.enrol(id, &set).await.ok(201)["subject"], id);
        assert_eq!(app.get(&subject(id)).await.ok(200)["subject"], id);
        assert_eq!(app.identify("", &set).await.ok(200)["candidates"][0]["subject"], id);
        app.delete(&subject(id)).await.ok(204);
        app.get(&subject(id)).await.problem(404, "subject-not-found");
    }
}

#[tokio::test]
async fn the_two_unicode_spellings_of_a_name_are_one_subject() {
    let app = TestApp::start().await;
    assert_eq!(app.enrol("Zoe\u{308}", &faces::probe(ALICE)).await.ok(201)["subject"], "Zo\u{eb}");
    app.delete(&subject("Zo\u{eb}")).await.ok(204);
}

#[tokio::test]
async fn an_id_that_is_too_long_or_unprintable_is_refused_with_the_rule() {
    let app = TestApp::start().await;
    for (id, rule) in [(&*"a".repeat(129), "128"), ("a\nb", "U+000A"), ("a\0", "U+0000"), ("\u{202E}a", "U+202E")] {
        assert_mentions(&app.get(&subject(id)).await.problem(400, "bad-request"), &[rule]);
    }
}

#[tokio::test]
async fn a_cursor_walks_every_subject_once_even_past_an_erasure() {
    let app = TestApp::start().await;
    let set = faces::probe(ALICE);
    for id in ["e", "b&+ %", "a", "d", "c"] {
        app.enrol(id, &set[..1]).await.ok(201);
    }
    let page = async |cursor: &Value| {
        app.get(&format!("{LAB}/subjects?limit=2&cursor={}", cursor.as_str().unwrap())).await.ok(200)
    };
    let first = page(&json!("")).await;
    app.delete(&subject("b&+ %")).await.ok(204);
    let second = page(&first["next_cursor"]).await;
    let third = page(&second["next_cursor"]).await;
    let ids = [&first, &second, &third].map(|page| column(&page["subjects"], "/subject"));
    assert_eq!(json!(ids), json!([["a", "b&+ %"], ["c", "d"], ["e"]]));
    assert_eq!(third["next_cursor"], Value::Null);
    assert_mentions(&app.get(&format!("{LAB}/subjects?cursor=!")).await.problem(400, "bad-request"), &["next_cursor"]);
}

#[tokio::test]
async fn a_search_lists_the_ids_that_contain_its_text_in_any_case_and_accent_page_by_page() {
    let app = TestApp::start().await;
    let set = faces::probe(ALICE);
    let capitals: String = ('А'..='Я').chain('Ա'..='Ֆ').chain('Ⰰ'..='Ⱞ').collect();
    let ids = ["50%", "Emile", "a!b", "a\\b", "a_b", "Émile", "İpek Işık", "Οδυσσεύς", &capitals];
    for id in ids {
        app.enrol(id, &set[..1]).await.ok(201);
    }
    let page = async |query: &[(&str, &str)]| {
        send(app.request(Method::GET, &format!("{LAB}/subjects")).query(query)).await.ok(200)
    };
    let cases: [(&str, &[&str]); _] = [
        ("", &ids),
        ("émile", &["Emile", "Émile"]),
        ("E\u{301}MI", &["Emile", "Émile"]),
        ("emile", &["Emile", "Émile"]),
        ("isik", &["İpek Işık"]),
        ("ipek IŞIK", &["İpek Işık"]),
        ("ΣΕΎΣ", &["Οδυσσεύς"]),
        (&capitals.to_lowercase(), &[&capitals]),
        ("%", &["50%"]),
        ("_", &["a_b"]),
        ("\\", &["a\\b"]),
        ("!", &["a!b"]),
        ("' OR ''='", &[]),
        ("\0", &[]),
        (&"é".repeat(1_000), &[]),
    ];
    for (text, found) in cases {
        assert_eq!(column(&page(&[("search", text)]).await["subjects"], "/subject"), json!(found), "{text}");
    }

    let first = page(&[("search", "MILE"), ("limit", "1")]).await;
    let second = page(&[("search", "MILE"), ("limit", "1"), ("cursor", first["next_cursor"].as_str().unwrap())]).await;
    let pages = [&first, &second].map(|page| column(&page["subjects"], "/subject"));
    assert_eq!((json!(pages), &second["next_cursor"]), (json!([["Emile"], ["Émile"]]), &Value::Null));
}

#[tokio::test]
async fn metadata_is_replaced_whole_and_comes_back_with_candidates() {
    let app = TestApp::with_people().await;
    let metadata = json!({"name": "<b>Alice</b>\0", "doors": [1, 2]});
    app.patch(&subject("alice"), json!({"metadata": {"old": true}})).await.ok(200);
    assert_eq!(app.patch(&subject("alice"), json!({"metadata": metadata})).await.ok(200)["metadata"], metadata);

    let too_large = json!({"metadata": {"notes": "x".repeat(20_000)}});
    app.patch(&subject("alice"), too_large).await.problem(422, "metadata-too-large");
    app.patch(&subject("nobody"), json!({"metadata": {}})).await.problem(404, "subject-not-found");
    let reply = app.identify("", &faces::probe(ALICE)).await.ok(200);
    assert_eq!(column(&reply["candidates"], "/metadata"), json!([metadata, {}]));
}

#[tokio::test]
async fn an_erased_subject_is_gone_from_the_next_request() {
    let app = TestApp::with_people().await;
    app.delete(&subject("alice")).await.ok(204);
    let reply = app.identify("top=1", &faces::probe(ALICE)).await.ok(200);
    assert_eq!((&reply["match"], column(&reply["candidates"], "/subject")), (&Value::Null, json!(["bob"])));
    app.delete(&subject("alice")).await.problem(404, "subject-not-found");
    assert_eq!(app.enrol("alice", &faces::probe(BOB)).await.ok(201)["image_count"], 3);
}
