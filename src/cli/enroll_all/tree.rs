//! A folder that has one folder for each person.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::tally::Tally;
use crate::cli::files::visible;
use crate::service::SubjectId;

pub struct Person {
    pub id: SubjectId,
    pub folder: PathBuf,
}

/// The people, by id. Whatever else is in `tree` goes to `tally`.
pub fn people(tree: &Path, tally: &mut Tally) -> Result<Vec<Person>> {
    // A broken link may stand for a person, who must then count as skipped.
    let (loose, folders): (Vec<_>, Vec<_>) =
        visible(tree)?.into_iter().partition(|path| path.exists() && !path.is_dir());
    ensure!(!folders.is_empty(), "{} has no folders; for one person's images, use `facespan enroll`", tree.display());
    loose.iter().for_each(|file| tally.leave_out(file, "it is in no person's folder"));

    let mut by_id = BTreeMap::<SubjectId, Vec<PathBuf>>::new();
    for folder in folders {
        match id_of(&folder) {
            Ok(id) => by_id.entry(id).or_default().push(folder),
            Err(error) => tally.skip(&folder, &error),
        }
    }
    let mut people = Vec::new();
    for (id, folders) in by_id {
        match <[PathBuf; 1]>::try_from(folders) {
            Ok([folder]) => people.push(Person { id, folder }),
            Err(folders) => {
                let reason =
                    anyhow::anyhow!("another folder has the same name, but for outer spaces or its Unicode spelling");
                folders.iter().for_each(|folder| tally.skip(folder, &reason));
            }
        }
    }
    Ok(people)
}

fn id_of(folder: &Path) -> Result<SubjectId> {
    Ok(folder.file_name().and_then(|name| name.to_str()).context("its name is not UTF-8")?.trim().parse()?)
}
