//! The database: galleries, subjects, their samples and templates, API keys and the audit trail.
//!
//! Queries are portable SQL over integers, text and bytes. Only `sqlite` and `postgres` know an engine.

mod audit;
mod changes;
mod database;
mod enrolments;
mod error;
mod galleries;
mod keys;
mod listing;
mod postgres;
mod sqlite;
mod staging;
mod subjects;
mod walk;

use std::sync::Arc;
use std::time::Duration;

use sqlx::{Any, AnyPool, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard};

pub use audit::{AuditFilter, AuditRow, AuditWrite};
pub use changes::{ChangeRow, Position};
pub use database::Database;
pub use enrolments::{EnrolmentWrite, SampleRow};
pub use error::StoreError;
pub use galleries::GalleryRow;
pub use keys::KeyRow;
pub use sqlite::{back_up, restore};
pub use subjects::SubjectRow;
pub use walk::{Walk, WholeSubject};

use sqlite::SqliteFile;

/// How long an erasure lets other writes pass while an old reader keeps it from the files.
const SCRUB_PAUSE: Duration = Duration::from_millis(200);

/// A gallery's row. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(transparent)]
pub struct GalleryKey(i64);

/// A subject's row. Never reused. The default comes before every row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct SubjectKey(i64);

type Result<T> = std::result::Result<T, StoreError>;

pub struct Store {
    pool: AnyPool,
    /// Held by whatever writes. With SQLite it guards the file.
    writer: Arc<Mutex<Option<SqliteFile>>>,
    shared: bool,
}

/// A transaction beside which no other writes, on any server. Dropping it undoes it.
pub struct Write {
    transaction: Transaction<'static, Any>,
    writer: OwnedMutexGuard<Option<SqliteFile>>,
}

impl Store {
    /// Opens the database, creating and migrating it as needed.
    pub async fn open(database: &Database) -> Result<Self> {
        let (pool, file) = match database {
            Database::Sqlite(path) => sqlite::open(path).await.map(|(pool, file)| (pool, Some(file)))?,
            Database::Postgres(url) => (postgres::open(url).await?, None),
        };
        Ok(Self { pool, shared: file.is_none(), writer: Arc::new(Mutex::new(file)) })
    }

    /// Whether other servers may be writing to it too.
    pub fn is_shared(&self) -> bool {
        self.shared
    }

    pub async fn begin(&self) -> Result<Write> {
        let writer = self.writer.clone().lock_owned().await;
        let transaction = match *writer {
            Some(_) => sqlite::begin(&self.pool).await?,
            None => postgres::begin(&self.pool).await?,
        };
        Ok(Write { transaction, writer })
    }

    /// Returns once nothing that was deleted is left in SQLite's files. A running backup delays that.
    pub async fn scrub(&self) -> Result<()> {
        loop {
            let done = match &mut *self.writer.lock().await {
                Some(file) => file.checkpoint().await?,
                None => true,
            };
            if done {
                return Ok(());
            }
            tokio::time::sleep(SCRUB_PAUSE).await;
        }
    }

    /// Lets pending writes finish first.
    pub async fn close(&self) {
        let mut writer = self.writer.lock().await;
        self.pool.close().await;
        if let Some(file) = writer.take() {
            file.close().await;
        }
    }
}

/// `($1,$2),($3,$4)` and so on. sqlx's builder would write `?` here, which PostgreSQL refuses.
fn placeholders(rows: usize, columns: usize) -> String {
    let numbered: Vec<String> = (1..=rows * columns).map(|n| format!("${n}")).collect();
    numbered.chunks(columns).map(|row| format!("({})", row.join(","))).collect::<Vec<_>>().join(",")
}

impl Write {
    pub async fn commit(mut self) -> Result<()> {
        self.transaction.commit().await?;
        if let Some(file) = &mut *self.writer {
            file.checkpoint_if_due().await;
        }
        Ok(())
    }
}
