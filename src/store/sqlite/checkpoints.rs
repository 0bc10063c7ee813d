//! The files of an open database, and moving its log into the main one.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};

use super::identity::{Named, Stamps};
use super::pages;
use super::paths::beside;
use super::reserve::Reserve;
use crate::store::{Result, StoreError};

/// How much the write-ahead log grows between checkpoints.
const LOG_BYTES: u64 = 8 << 20;
/// The most data that is rewritten in memory to shrink a file of the first release.
const MAX_VACUUM_BYTES: i64 = 128 << 20;

pub struct SqliteFile {
    /// Runs the checkpoints. While it is open, no other connection runs one by closing.
    connection: AnyConnection,
    /// Outlives the connections, since closing any handle to the file would drop their POSIX locks.
    main: Named,
    log: Named,
    stamps: Stamps,
    /// The size of the log when it was last stamped.
    stamped: Option<u64>,
    /// The size of log at which the next checkpoint is due.
    due: u64,
    /// Whether a reader kept the last checkpoint from ending.
    was_blocked: bool,
    is_lost: bool,
    pub(in crate::store) reserve: Reserve,
    _lock: File,
}

impl SqliteFile {
    pub(super) async fn new(
        connection: AnyConnection,
        path: &Path,
        main: Arc<File>,
        lock: File,
        reserve: Reserve,
    ) -> Result<Self> {
        let log = beside(path, "-wal");
        let mut file = Self {
            stamps: Stamps::of(&main)?,
            main: Named { file: main, path: path.to_owned() },
            log: Named { file: Arc::new(File::open(&log)?), path: log },
            connection,
            stamped: None,
            due: 0,
            was_blocked: false,
            is_lost: false,
            reserve,
            _lock: lock,
        };
        // The log that a crash left may hold a stamp that the main file has yet to get.
        let logged: i64 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&mut file.connection).await?;
        file.stamps.add(logged as i32);
        Ok(file)
    }

    /// Fails from the moment that the files are found deleted or replaced.
    pub async fn check(&mut self) -> Result<()> {
        if self.is_lost {
            return Err(StoreError::Lost);
        }
        let is_intact = self.stamps.are_in(&self.main.file);
        if is_intact && self.main.is_in_place() && self.log.is_in_place() {
            return Ok(());
        }
        self.is_lost = true;
        tracing::error!("{}", StoreError::Lost);
        // What the log holds is saved in the file that it belongs to, and is never applied to another.
        let is_saved = is_intact && matches!(self.checkpoint().await, Ok(true));
        if !is_saved && self.log.is_in_place() && !(is_intact && self.main.is_in_place()) {
            let _ = fs::remove_file(&self.log.path);
        }
        Err(StoreError::Lost)
    }

    /// Moves the log into the main file, leaving no copy of a deleted row in either.
    /// `false` if a reader still needs the log.
    pub async fn checkpoint(&mut self) -> Result<bool> {
        // Writes wait for as long as this does. Our own readers are brief, but one that has blocked before may stay.
        let wait = if self.was_blocked { "PRAGMA busy_timeout = 10" } else { "PRAGMA busy_timeout = 100" };
        self.connection.execute(wait).await?;
        self.stamp().await;
        let is_done = self.move_log().await?;
        self.was_blocked = !is_done;
        if is_done {
            self.stamped = Some(0);
        }
        Ok(is_done)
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

    /// Gives some free pages back to the disk, and says whether more are left.
    pub async fn shrink_some(&mut self) -> Result<bool> {
        let sizes = "SELECT auto_vacuum, freelist_count, (page_count - freelist_count) * page_size
                     FROM pragma_auto_vacuum, pragma_freelist_count, pragma_page_count, pragma_page_size";
        let (mode, free, used): (i64, i64, i64) =
            sqlx::query_as(sizes).fetch_all(&mut self.connection).await?.remove(0);
        let step = match mode {
            _ if free == 0 => return Ok(false),
            // A file of the first release can only be rewritten whole. It shrinks step by step from then on.
            0 if used <= MAX_VACUUM_BYTES => "PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
            0 => return Ok(false),
            _ => "PRAGMA incremental_vacuum(512)",
        };
        self.connection.execute(step).await?;
        self.checkpoint_if_due().await;
        Ok(mode != 0)
    }

    pub async fn close(mut self) {
        if self.check().await.is_err() {
            // Closing would delete the log by its name, which may now be another database's.
            return std::mem::forget(self);
        }
        self.due = 0;
        self.checkpoint_if_due().await;
        if let Err(error) = self.connection.close().await {
            tracing::warn!("the database did not close: {error}");
        }
    }

    /// On a full disk the file keeps the stamp that it has.
    async fn stamp(&mut self) {
        if self.stamped != Some(self.log_size()) {
            let stamp = rand::random::<i32>();
            if self.connection.execute(AssertSqlSafe(format!("PRAGMA user_version = {stamp}"))).await.is_ok() {
                self.stamps.add(stamp);
            }
            self.stamped = Some(self.log_size());
        }
    }

    async fn move_log(&mut self) -> Result<bool> {
        let version = data_version(&mut self.connection).await?;
        // Not by `busy`: a busy checkpoint may have moved everything, and the next write would then reuse the log.
        let (_, logged, moved) = self.run("PRAGMA wal_checkpoint(FULL)").await?;
        // A reader of the state that the main file has keeps any other program's checkpoint from writing to it.
        let mut reader = self.connection.begin().await?;
        if moved < logged || logged < 0 || data_version(&mut reader).await? != version {
            reader.rollback().await?;
            return Ok(false);
        }
        let (main, log) = (self.main.file.clone(), self.log.file.clone());
        let wiped = tokio::task::spawn_blocking(move || pages::wipe_logged(&main, &log)).await;
        reader.rollback().await?;
        wiped.map_err(io::Error::from)??;
        let (busy, ..) = self.run("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        Ok(busy == 0)
    }

    fn log_size(&self) -> u64 {
        self.log.file.metadata().map_or(0, |log| log.len())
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
