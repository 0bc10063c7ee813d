//! What stands between a command and lost data: asking first, and writing files whole.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{self, Path};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use tempfile::NamedTempFile;

const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

#[derive(Args)]
pub struct Confirmation {
    /// Erase without asking
    #[arg(short, long, env = "FACESPAN_YES", value_parser = BoolishValueParser::new())]
    yes: bool,
}

#[derive(Args)]
pub struct Overwrite {
    /// Replace the file if it exists
    #[arg(long, env = "FACESPAN_OVERWRITE", value_parser = BoolishValueParser::new())]
    overwrite: bool,
}

/// A file that appears whole or not at all, and for its owner alone.
pub struct Draft<'a> {
    destination: &'a Path,
    file: NamedTempFile,
}

impl Confirmation {
    pub fn to_erase(&self, what: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        ensure!(io::stdin().is_terminal(), "this would erase {what} for good; pass --yes to go ahead");
        eprint!("Erase {what} for good? [y/N] ");
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was erased");
        Ok(())
    }
}

impl Overwrite {
    pub fn check(&self, file: &Path) -> Result<()> {
        ensure!(self.overwrite || !file.exists(), "{} exists; pass --overwrite to replace it", file.display());
        ensure!(file.is_file() || !file.exists(), "{} is not a regular file", file.display());
        Ok(())
    }

    /// For what is no database itself, and so is never meant to take the place of one.
    pub fn check_sparing_databases(&self, file: &Path) -> Result<()> {
        let mut start = [0; SQLITE_MAGIC.len()];
        let is_read = file.is_file() && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        ensure!(!is_read || start != *SQLITE_MAGIC, "{} is a database or a backup; name another file", file.display());
        self.check(file)
    }
}

impl<'a> Draft<'a> {
    pub fn of(destination: &'a Path) -> Result<Self> {
        let folder = path::absolute(destination)?.with_file_name("");
        let file = NamedTempFile::with_prefix_in("facespan-unfinished-", folder);
        Ok(Self { destination, file: file.with_context(|| unwritable(destination))? })
    }

    pub fn append(mut self, bytes: &[u8]) -> Result<Self> {
        self.file.write_all(bytes).with_context(|| unwritable(self.destination))?;
        Ok(self)
    }

    /// Takes the place of any file of that name.
    pub fn replace(self) -> Result<()> {
        self.finish(|file, destination| file.persist(destination))
    }

    /// Fails if there is a file of that name.
    pub fn create(self) -> Result<()> {
        self.finish(|file, destination| file.persist_noclobber(destination))
    }

    fn finish(self, persist: fn(NamedTempFile, &Path) -> Result<File, tempfile::PersistError>) -> Result<()> {
        let Self { destination, file } = self;
        file.as_file().sync_all().with_context(|| unwritable(destination))?;
        persist(file, destination).map(drop).map_err(|failure| failure.error).with_context(|| unwritable(destination))
    }
}

/// Drops `writing` at Ctrl-C. Dying of the signal would leave its draft behind, with faces in it.
pub async fn unless_interrupted(writing: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => bail!("interrupted; nothing was written"),
        written = writing => written,
    }
}

fn unwritable(file: &Path) -> String {
    format!("cannot write {}", file.display())
}
