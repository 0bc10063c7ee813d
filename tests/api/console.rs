//! How the console's files are served. tests/console/ uses them in a browser.

use reqwest::Method;
use serde_json::json;

use crate::harness::{TestApp, assert_mentions, send};

#[tokio::test]
async fn the_console_needs_no_key_and_comes_under_a_strict_policy() {
    let app = TestApp::start().await;
    let page = send(app.anonymous(Method::GET, "/")).await;
    assert_eq!((page.status, &page.headers["content-type"]), (200, &"text/html".parse().unwrap()));
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert_mentions(policy, &["default-src 'none'", "script-src 'self';", "trusted-types 'none'"]);

    for path in ["/console/missing.js", "/console/..%2Flib.rs", "/samples/probes/alice/1.png"] {
        send(app.anonymous(Method::GET, path)).await.problem(404, "route-not-found");
    }
    let samples = send(app.anonymous(Method::GET, "/samples")).await.ok(200);
    assert_eq!(samples, json!({"gallery": null, "probes": [], "enrolments": []}));
}
