//! A backup is an SQLite file followed by its BLAKE3 hash. SQLite's own checks do not cover blobs.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use sqlx::{AnyConnection, Connection};
use tempfile::NamedTempFile;

use super::{Result, StoreError, beside, check_version, lock_beside, pages, url};

/// Copies one moment of a database that may be in use. `target` appears whole or not at all.
pub async fn back_up(database: &Path, target: &Path) -> Result<()> {
    let draft = draft_beside(target)?;
    let mut source = AnyConnection::connect(&url(&fs::canonicalize(database)?, "ro")).await?;
    check_version(&mut source).await?;
    sqlx::query("VACUUM INTO $1").bind(draft.path().to_string_lossy().into_owned()).execute(&mut source).await?;
    source.close().await?;

    let hash = blake3::Hasher::new().update_reader(draft.as_file())?.finalize();
    draft.as_file().write_all(hash.as_bytes())?;
    put_in_place(draft, target)
}

/// Replaces a database that no server is using. A backup that is refused changes nothing.
pub async fn restore(backup: &Path, database: &Path) -> Result<()> {
    let mut backup = File::open(backup)?;
    let database = fs::canonicalize(database).or_else(|_| std::path::absolute(database))?;
    let mut draft = draft_beside(&database)?;
    let _lock = lock_beside(&database)?;

    // Copied whole first, since a pipe does not tell its size.
    let file = draft.as_file_mut();
    let size = io::copy(&mut backup, file)?.checked_sub(blake3::OUT_LEN as u64).ok_or(StoreError::BadBackup)?;
    let mut hash = [0; blake3::OUT_LEN];
    file.seek(SeekFrom::Start(size))?;
    file.read_exact(&mut hash)?;
    file.set_len(size)?;
    if blake3::Hasher::new().update_reader(draft.reopen()?)?.finalize() != hash {
        return Err(StoreError::BadBackup);
    }
    let mut copy = AnyConnection::connect(&url(draft.path(), "ro")).await?;
    check_version(&mut copy).await?;
    copy.close().await?;
    pages::wipe_all(draft.as_file())?;

    // SQLite would apply the old database's log to the new one.
    for file in ["-wal", "-shm"].map(|suffix| beside(&database, suffix)).iter().filter(|file| file.exists()) {
        fs::remove_file(file)?;
    }
    put_in_place(draft, &database)
}

/// An empty file for its owner alone.
fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = std::path::absolute(target)?.with_file_name("");
    fs::create_dir_all(&folder)?;
    tempfile::Builder::new().prefix("facespan-unfinished-").tempfile_in(folder)
}

fn put_in_place(draft: NamedTempFile, target: &Path) -> Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(target).map_err(io::Error::from)?;
    #[cfg(unix)]
    File::open(std::path::absolute(target)?.with_file_name(""))?.sync_all()?;
    Ok(())
}
