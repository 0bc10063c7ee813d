//! The people in a folder: one for each subfolder or, if it has none, one for each photo.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::tally::Tally;
use crate::cli::folders::{start_of, visible};
use crate::imaging::is_media;
use crate::service::SubjectId;

/// How cameras and phones begin the names that they number their photos by.
const CAMERA_PREFIXES: [&str; 8] = ["IMG_", "IMG-", "DSC_", "DSC", "DSCF", "DSCN", "PXL_", "VID_"];

pub struct Person {
    pub id: SubjectId,
    /// Their folder, or their photos.
    pub paths: Vec<PathBuf>,
    /// The folder that their files are named from.
    pub root: PathBuf,
}

/// The people, by id. Whatever else is in `tree` goes to `tally`.
pub fn people(tree: &Path, tally: &mut Tally) -> Result<Vec<Person>> {
    let entries = visible(tree)?;
    if !entries.iter().any(|path| path.is_dir()) {
        return one_for_each_photo(tree, entries, tally);
    }
    // A broken link may stand for a person, who must then count as skipped.
    let (loose, folders): (Vec<_>, Vec<_>) = entries.into_iter().partition(|path| path.exists() && !path.is_dir());
    loose.iter().for_each(|file| tally.leave_out(file, "it is in no person's folder"));
    let mut people = Vec::new();
    for (id, paths) in by_id(folders, |folder| id_of(folder.file_name()), tally) {
        if let [folder] = &paths[..] {
            people.push(Person { id, root: folder.clone(), paths });
        } else {
            let reason = anyhow!("another folder has the same name, but for outer spaces or its Unicode spelling");
            paths.iter().for_each(|folder| tally.skip(folder, tree, &reason));
        }
    }
    Ok(people)
}

fn one_for_each_photo(tree: &Path, files: Vec<PathBuf>, tally: &mut Tally) -> Result<Vec<Person>> {
    // A file that cannot be read may be a photo, whose person must then count as skipped.
    let may_be_photo = |file: &PathBuf| {
        let start = start_of(file);
        start.is_empty() || is_media(&start)
    };
    let (photos, others): (Vec<_>, Vec<_>) = files.into_iter().partition(may_be_photo);
    ensure!(!photos.is_empty(), "{} has neither folders nor photos", tree.display());
    others.iter().for_each(|file| tally.leave_out(file, "it is not an image"));
    let id_of_photo = |photo: &Path| {
        let id = id_of(photo.file_stem())?;
        let mut endings = CAMERA_PREFIXES.iter().filter_map(|prefix| id.as_str().strip_prefix(prefix));
        ensure!(
            !endings.any(|ending| ending.starts_with(|first: char| first.is_ascii_digit())),
            "a camera named it; name it after its person, or use `facespan enroll` for one person's photos"
        );
        Ok(id)
    };
    let people = by_id(photos, id_of_photo, tally).into_iter();
    Ok(people.map(|(id, paths)| Person { id, paths, root: tree.to_owned() }).collect())
}

fn by_id(
    paths: Vec<PathBuf>,
    id_of: impl Fn(&Path) -> Result<SubjectId>,
    tally: &mut Tally,
) -> BTreeMap<SubjectId, Vec<PathBuf>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for path in paths {
        match id_of(&path) {
            Ok(id) => groups.entry(id).or_default().push(path),
            Err(error) => tally.skip(&path, &path, &error),
        }
    }
    groups
}

fn id_of(name: Option<&OsStr>) -> Result<SubjectId> {
    Ok(name.and_then(OsStr::to_str).context("its name is not UTF-8")?.trim().parse()?)
}
