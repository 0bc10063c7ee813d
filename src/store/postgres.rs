//! Connecting to PostgreSQL, and taking turns to write with other servers.

use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};

use super::{Result, StoreError};

const CONNECTIONS: u32 = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

pub async fn open(url: &str) -> Result<AnyPool> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(StoreError::UnknownEngine);
    }
    sqlx::any::install_default_drivers();
    // A pool would report a timeout in place of the cause.
    let mut connection = AnyConnection::connect(url).await?;
    sqlx::migrate!("migrations/postgres").run(&mut connection).await?;
    connection.close().await?;
    Ok(AnyPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(CONNECT_TIMEOUT).connect_lazy(url)?)
}

/// One writer at a time, as in SQLite, so the same queries are right in both and changes are numbered
/// in order of commit. The timeout takes the lock back from a server that has frozen or been cut off.
pub async fn begin(pool: &AnyPool) -> Result<Transaction<'static, Any>> {
    let mut transaction = pool.begin().await?;
    sqlx::query(
        "SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
                pg_advisory_xact_lock(hashtext('facespan'))",
    )
    .execute(&mut *transaction)
    .await?;
    Ok(transaction)
}
