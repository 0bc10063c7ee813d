//! The database: galleries, subjects, their frames and their encoded templates.
//!
//! Queries are portable SQL over integers, text and bytes. Only `sqlite` knows the engine.

mod enrolments;
mod galleries;
mod sqlite;
mod subjects;

use std::path::PathBuf;

pub use enrolments::{EnrolmentWrite, FrameRow};
pub use subjects::SubjectRow;

type Backend = sqlx::Sqlite;
type Transaction = sqlx::Transaction<'static, Backend>;

/// A gallery's row. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(transparent)]
pub struct GalleryKey(i64);

/// A subject's row. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct SubjectKey(i64);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database must be the path of an SQLite file, not a URL")]
    NotAPath,
    #[error("another server is using {0}")]
    InUse(PathBuf),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error(transparent)]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error(transparent)]
    Query(#[from] sqlx::Error),
}

type Result<T> = std::result::Result<T, StoreError>;

pub struct Store {
    pool: sqlx::Pool<Backend>,
    _lock: std::fs::File,
}

impl Store {
    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1 FROM galleries LIMIT 1").execute(&self.pool).await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}
