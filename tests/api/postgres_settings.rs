//! PostgreSQL servers that are set up in other ways than the default.

use std::fs;
use std::process::{Command, Stdio};

use futures_util::future::join_all;
use reqwest::Url;
use serde_json::json;

use crate::cli::run;
use crate::faces::{self, ALICE};
use crate::harness::{KEY, TestApp, assert_mentions, program, wait_for};
use crate::postgres;

#[tokio::test]
#[ignore = "needs PostgreSQL: run through tests/postgres.sh"]
async fn two_replicas_write_at_once_under_any_default_isolation_level() {
    let database = postgres::new_database().await;
    let name = database.rsplit('/').next().unwrap();
    postgres::execute(
        &database,
        &format!("ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'"),
    )
    .await;
    let first = TestApp::start_as(&["--database", &database]).await;
    let second = TestApp::launch(&["serve", "--api-key", KEY, "--database", &database]);
    let writes = (0..60).zip([&first, &second].into_iter().cycle());
    join_all(writes.map(async |(n, app)| app.new_key(json!({"name": n.to_string(), "role": "match"})).await)).await;
    first.enrol("alice", &faces::probe(ALICE)).await.ok(201);
    assert_mentions(&run(&mut first.owner(&["check", "--database", &database]), 0), &["subjects: 1."]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through tests/postgres.sh"]
async fn a_root_certificate_is_checked_under_sslmode_require_as_libpq_does() {
    let (database, folder) = (postgres::new_database().await, tempfile::tempdir().unwrap());
    let wrong = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap().cert.pem();
    fs::write(folder.path().join("wrong.pem"), wrong).unwrap();
    let url = format!("{database}?sslmode=require&sslrootcert=wrong.pem");
    assert_mentions(
        &run(program(folder.path()).args(["serve", "--api-key", KEY, "--database", &url]), 2),
        &["certificate"],
    );
    let right = std::env::var("FACESPAN_TEST_POSTGRES_ROOT").unwrap();
    TestApp::start_as(&["--database", &format!("{database}?sslmode=require&sslrootcert={right}")]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL, PgBouncer and root: run through tests/postgres.sh"]
async fn pgbouncer_works_in_session_mode_and_is_named_otherwise() {
    const IGNORING: &str = "ignore_startup_parameters = extra_float_digits";
    for (mode, more, works) in [("session", "", false), ("transaction", IGNORING, false), ("session", IGNORING, true)] {
        let (mut url, folder) = (postgres::new_database().await.parse::<Url>().unwrap(), tempfile::tempdir().unwrap());
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = {mode}\n{more}\n",
            url.port().unwrap()
        );
        fs::write(folder.path().join("ini"), settings).unwrap();
        let mut pooler = Command::new("/usr/sbin/pgbouncer");
        let mut pooler =
            pooler.args(["--user", "postgres"]).arg(folder.path().join("ini")).stderr(Stdio::null()).spawn().unwrap();
        wait_for(|| std::net::TcpStream::connect(("127.0.0.1", port)).ok());
        url.set_port(Some(port)).unwrap();
        if works {
            TestApp::start_as(&["--database", url.as_str()]).await.enrol("alice", &faces::probe(ALICE)).await.ok(201);
        } else {
            let refusal = run(program(folder.path()).args(["serve", "--api-key", KEY, "--database", url.as_str()]), 2);
            assert_mentions(&refusal, &["PgBouncer", "pool_mode=session"]);
        }
        pooler.kill().and(pooler.wait()).unwrap();
    }
}
