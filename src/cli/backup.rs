//! `facespan backup` and `facespan restore`, which work on the SQLite file itself.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde_json::json;

use super::output::Format;
use super::safeguards::{Overwrite, unless_interrupted};
use super::serve::DEFAULT_DATABASE;
use crate::service::{self, Database};

/// Copy the SQLite database, even while a server is using it
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan backup monday.backup
  facespan backup --database /var/lib/facespan/facespan.db --overwrite /backups/latest.backup")]
pub struct Backup {
    /// The backup to write
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseFile,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    format: Format,
}

/// Put a backup in the place of the SQLite database, while no server is using it
#[derive(Args)]
#[command(after_help = "\
Examples:
  facespan restore --database restored.db monday.backup
  facespan restore --overwrite monday.backup")]
pub struct Restore {
    /// A file from `facespan backup`
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseFile,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
struct DatabaseFile {
    /// The SQLite file
    #[arg(long, env = "FACESPAN_DATABASE", hide_env_values = true, default_value = DEFAULT_DATABASE)]
    #[arg(value_name = "FILE")]
    database: Database,
}

impl DatabaseFile {
    fn path(&self) -> Result<&Path> {
        match &self.database {
            Database::Sqlite(path) => Ok(path),
            Database::Postgres(_) => bail!("this command is for SQLite; with PostgreSQL use pg_dump and pg_restore"),
        }
    }
}

impl Backup {
    pub async fn run(self) -> Result<()> {
        let database = self.database.path()?;
        let real = fs::canonicalize(database).with_context(|| format!("cannot read {}", database.display()))?;
        ensure!(fs::canonicalize(&self.file).ok() != Some(real), "the backup cannot be the database itself");
        self.overwrite.check(&self.file)?;
        let copied = unless_interrupted(async { Ok(service::back_up(database, &self.file).await?) }).await;
        copied.with_context(|| format!("cannot back up {}", database.display()))?;
        let (database, file) = (database.to_string_lossy(), self.file.to_string_lossy());
        self.format.print(&json!({"database": database, "file": file}), &format!("Backed up {database} to {file}."))
    }
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let database = self.database.path()?;
        self.overwrite.check(database)?;
        service::restore(&self.file, database)
            .await
            .with_context(|| format!("cannot restore {}", self.file.display()))?;
        let (database, file) = (database.to_string_lossy(), self.file.to_string_lossy());
        self.format.print(&json!({"database": database, "file": file}), &format!("Restored {database} from {file}."))
    }
}
