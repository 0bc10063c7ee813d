//! Opening an SQLite file: privacy, durability and migrations.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::{Result, Store, StoreError, Transaction};

impl Store {
    /// Opens the database at `path`, creating and migrating it as needed.
    pub async fn open(path: &Path) -> Result<Self> {
        if path.to_string_lossy().contains("://") {
            return Err(StoreError::NotAPath);
        }
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let lock = lock_beside(path)?;
        // SQLite gives its journal the permissions of the main file.
        open_private(path)?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            // A frame then fits in one page, and a template in two.
            .page_size(16_384)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .foreign_keys(true)
            .pragma("secure_delete", "ON");
        let pool = SqlitePoolOptions::new().test_before_acquire(false).connect_with(options).await?;
        sqlx::migrate!("migrations/sqlite").run(&pool).await?;
        Ok(Self { pool, _lock: lock })
    }

    /// Takes the write lock at once: a deferred transaction that reads first can fail to upgrade.
    pub(super) async fn begin_write(&self) -> Result<Transaction> {
        Ok(self.pool.begin_with("BEGIN IMMEDIATE").await?)
    }
}

/// A second server on the file would keep matching subjects that the first has erased.
fn lock_beside(database: &Path) -> Result<File> {
    let mut name = database.as_os_str().to_owned();
    name.push("-lock");
    let file = open_private(name.as_ref())?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse(database.to_owned())),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}
