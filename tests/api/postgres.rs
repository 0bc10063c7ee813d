//! The PostgreSQL server that `tests/postgres.sh` gives the tests.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

/// Its URL, without a database.
pub fn server() -> Option<String> {
    std::env::var("FACESPAN_TEST_POSTGRES").ok()
}

/// The URL of an empty database.
pub async fn new_database() -> String {
    let server = server().expect("run this through tests/postgres.sh");
    let name = format!("test_{}", rand::random::<u64>());
    execute(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}")).await;
    format!("{server}/{name}")
}

pub async fn execute(database: &str, statement: &str) {
    let mut connection = PgConnection::connect(database).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement.to_owned())).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}
