//! Files that appear whole or not at all, and for their owner alone.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = "facespan-unfinished-";

/// A file that is being written in a private folder beside its destination. Dropping it deletes it.
///
/// A process that is killed cannot do that, so the next draft in the same place deletes any whose lock is free.
pub(crate) struct Draft {
    file: File,
    _lock: File,
    folder: TempDir,
    destination: PathBuf,
}

impl Draft {
    pub fn of(destination: &Path) -> io::Result<Self> {
        let destination = path::absolute(destination)?;
        sweep_beside(&destination);
        let folder = TempDir::with_prefix_in(PREFIX, destination.with_file_name(""))?;
        // The lock has a file to itself, because SQLite takes locks of its own on a draft.
        let lock = File::create(folder.path().join("lock"))?;
        // Where the file system has no locks, no sweep can take one either.
        let _ = lock.try_lock();
        Ok(Self { file: open_private(&folder.path().join("draft"))?, _lock: lock, folder, destination })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("draft")
    }

    /// Sends the file to another name in the same folder.
    pub fn rename(&mut self, destination: &Path) {
        self.destination.set_file_name(destination.file_name().unwrap_or_default());
    }

    /// Takes the place of any file of that name.
    pub fn replace(self) -> io::Result<()> {
        self.finish(|draft, destination| fs::rename(draft, destination))
    }

    /// Fails if there is a file of that name.
    pub fn create(self) -> io::Result<()> {
        self.finish(|draft, destination| Ok(tempfile::TempPath::try_from_path(draft)?.persist_noclobber(destination)?))
    }

    fn finish(self, put: impl FnOnce(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
        self.file.sync_all()?;
        put(&self.path(), &self.destination)?;
        #[cfg(unix)]
        File::open(self.destination.with_file_name(""))?.sync_all()?;
        Ok(())
    }
}

/// Deletes the abandoned drafts in a file's folder. Those of other users stay.
pub(crate) fn sweep_beside(file: &Path) {
    let entries = fs::read_dir(file.with_file_name("")).into_iter().flatten().flatten();
    for folder in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(folder.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}

/// Opens a file for reading and writing, and creates it for its owner alone if it is missing.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).read(true).write(true).open(path)
}
