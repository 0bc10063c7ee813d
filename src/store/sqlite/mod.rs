//! Opening an SQLite file: privacy, durability, migrations and checkpoints.

mod backup;
mod pages;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::Migrator;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Executor, Transaction};

pub use backup::{back_up, restore};

use super::{Result, StoreError};

static MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");

/// `pages` needs the last two: it must see the log before every checkpoint, and page numbers under 2^25.
const PRAGMAS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 0;
    PRAGMA max_page_count = 33554431;";
/// How much the write-ahead log grows between checkpoints.
const LOG_BYTES: u64 = 8 << 20;

/// The files of an open database.
pub struct SqliteFile {
    /// Runs the checkpoints. While it is open, no other connection runs one by closing.
    connection: AnyConnection,
    /// Outlives the connections, since closing any handle to the file would drop their POSIX locks.
    main: Arc<File>,
    log: PathBuf,
    /// The size of log at which the next checkpoint is due.
    due: u64,
    _lock: File,
}

pub async fn open(path: &Path) -> Result<(AnyPool, SqliteFile)> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    // SQLite gives its log the permissions of the main file.
    let main = Arc::new(open_private(path)?);
    let path = fs::canonicalize(path)?;
    let lock = lock_beside(&path)?;

    let mut connection = AnyConnection::connect(&url(&path, "rw")).await?;
    check_version(&mut connection).await?;
    connection.execute(PRAGMAS).await?;
    // A frame then fits in one page, and a template in two.
    connection.execute("PRAGMA page_size = 16384").await?;
    connection.execute("PRAGMA journal_mode = WAL; PRAGMA busy_timeout = 100").await?;
    MIGRATIONS.run(&mut connection).await?;
    let mut file = SqliteFile { connection, main, log: beside(&path, "-wal"), due: 0, _lock: lock };
    // Finishes an erasure that a crash cut short.
    file.checkpoint_if_due().await;

    let pool = AnyPoolOptions::new()
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(async move { connection.execute(PRAGMAS).await.map(drop) }))
        .after_release(|connection, _| Box::pin(is_reusable(connection)));
    Ok((pool.connect(&url(&path, "rw")).await?, file))
}

/// Takes the write lock at once: a deferred transaction that reads first can fail to upgrade.
pub async fn begin(pool: &AnyPool) -> Result<Transaction<'static, Any>> {
    Ok(pool.begin_with("BEGIN IMMEDIATE").await?)
}

/// On a full disk SQLite ends a transaction by itself, and sqlx goes on believing that it is open.
async fn is_reusable(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    if connection.is_in_transaction() {
        connection.ping().await?;
    }
    Ok(!connection.is_in_transaction())
}

impl SqliteFile {
    /// Moves the log into the main file, leaving no copy of a deleted row in either.
    /// `false` if a reader still needs the log.
    pub async fn checkpoint(&mut self) -> Result<bool> {
        let version = data_version(&mut self.connection).await?;
        // Not by `busy`: a busy checkpoint may have moved everything, and the next write would then reuse the log.
        let (_, logged, moved) = self.run("PRAGMA wal_checkpoint(FULL)").await?;
        // A reader of the state that the main file has keeps any other program's checkpoint from writing to it.
        let mut reader = self.connection.begin().await?;
        if moved < logged || logged < 0 || data_version(&mut reader).await? != version {
            reader.rollback().await?;
            return Ok(false);
        }
        let (main, log) = (self.main.clone(), self.log.clone());
        let wiped = tokio::task::spawn_blocking(move || pages::wipe_logged(&main, &log)).await;
        reader.rollback().await?;
        wiped.map_err(io::Error::from)??;
        let (busy, ..) = self.run("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        Ok(busy == 0)
    }

    /// A failure loses nothing: the log keeps growing, and the next try comes later.
    pub async fn checkpoint_if_due(&mut self) {
        if self.log_size() < self.due {
            return;
        }
        if let Err(error) = self.checkpoint().await {
            tracing::warn!("a checkpoint failed: {error}");
        }
        self.due = self.log_size() + LOG_BYTES;
    }

    pub async fn close(mut self) {
        self.due = 0;
        self.checkpoint_if_due().await;
        if let Err(error) = self.connection.close().await {
            tracing::warn!("the database did not close: {error}");
        }
    }

    fn log_size(&self) -> u64 {
        fs::metadata(&self.log).map_or(0, |log| log.len())
    }

    /// Whether it was busy, the frames in the log, and how many of them are now in the main file.
    async fn run(&mut self, checkpoint: &'static str) -> Result<(i64, i64, i64)> {
        let mut rows = sqlx::query_as(checkpoint).fetch_all(&mut self.connection).await?;
        Ok(rows.pop().ok_or(sqlx::Error::RowNotFound)?)
    }
}

/// Changes when another connection commits. Within a transaction, asking takes its snapshot.
async fn data_version(connection: &mut AnyConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("PRAGMA data_version").fetch_one(connection).await?)
}

/// Refuses another program's database, or a newer release's, before anything is written to it.
async fn check_version(connection: &mut AnyConnection) -> Result<()> {
    let tables: Vec<String> = sqlx::query_scalar("SELECT name FROM sqlite_schema").fetch_all(&mut *connection).await?;
    if !tables.iter().any(|table| table == "_sqlx_migrations") {
        return if tables.is_empty() { Ok(()) } else { Err(StoreError::Foreign) };
    }
    let versions = sqlx::query_scalar("SELECT version FROM _sqlx_migrations").fetch_all(connection).await?;
    if versions.into_iter().all(|version| MIGRATIONS.version_exists(version)) { Ok(()) } else { Err(StoreError::Newer) }
}

fn url(path: &Path, mode: &str) -> String {
    sqlx::any::install_default_drivers();
    format!("sqlite:{}?mode={mode}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC))
}

fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A second server on the file would keep matching subjects that the first has erased.
fn lock_beside(database: &Path) -> Result<File> {
    let file = open_private(&beside(database, "-lock"))?;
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
    options.create(true).truncate(false).read(true).write(true).open(path)
}
