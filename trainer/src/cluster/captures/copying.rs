//! Copying the pictures into a folder for each group. The originals are only read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf, absolute};

use super::{Captures, members};
use crate::base::error::Error;
use crate::data::source::Source;
use crate::io::output;
use crate::io::progress::{Progress, map_parallel};

/// Refuses a folder that has anything in it, as that may have been sorted by hand, and one among
/// the inputs, where the next run would find every picture twice.
pub fn check_copy_destination(
    folder: &Path,
    inputs: &[PathBuf],
    other_outputs: &[&Path],
) -> Result<(), Error> {
    let target = output::follow_links(folder).map_err(Error::io(folder))?;
    let parent = output::folder_of(&target).canonicalize().map_err(Error::io(folder))?;
    let is_empty = || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    let holds_folder =
        |input: &PathBuf| input.canonicalize().is_ok_and(|input| parent.starts_with(input));
    let is_in_folder = |other: &&Path| match (absolute(other), absolute(folder)) {
        (Ok(other), Ok(folder)) => other.starts_with(folder),
        _ => false,
    };
    let cause = if folder.exists() && !is_empty() {
        "it is there already and is not an empty folder"
    } else if folder.metadata().is_ok_and(|folder| folder.permissions().readonly()) {
        "it is read-only"
    } else if inputs.iter().any(holds_folder) {
        "it lies inside the pictures' folder"
    } else if other_outputs.iter().any(is_in_folder) {
        "it is to hold only the groups, so write the sheets and the model elsewhere"
    } else {
        return Ok(());
    };
    Err(Error::CopyDestination { path: folder.to_owned(), cause })
}

impl Captures {
    /// Copies each group into `folder/group-N/`, the layout that training reads. Either every file
    /// is copied or none. Sub-folders are kept, so that each still counts as one capture.
    pub fn copy(
        &self,
        groups: &[u32],
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let folder = &output::follow_links(folder).map_err(Error::io(folder))?;
        // An interruption leaves the staging folder behind, so it has a visible name.
        let staging =
            tempfile::TempDir::with_prefix_in("unfinished-copy-", output::folder_of(folder))
                .map_err(Error::io(folder))?;
        let old = folder.metadata().ok();
        let copy_access = |path| old.iter().try_for_each(|old| output::copy_access(old, path));
        copy_access(staging.path()).map_err(Error::io(folder))?;
        let staged = staging.path().join("groups");
        map_parallel(
            progress,
            "Copying",
            &self.destinations(groups, &staged),
            |(source, path)| {
                fs::create_dir_all(output::folder_of(path)).map_err(Error::io(folder))?;
                source.copy_to(path)
            },
        )?;
        copy_access(&staged).map_err(Error::io(folder))?;
        fs::rename(&staged, folder).map_err(Error::io(folder))
    }

    /// A distinct path under `root` for each picture. Files that the user listed one by one may
    /// share a name, and some systems ignore a name's case.
    fn destinations(&self, groups: &[u32], root: &Path) -> Vec<(&Source, PathBuf)> {
        let mut taken = HashSet::new();
        let mut destinations = Vec::new();
        for (name, members) in members(groups) {
            let group_folder = root.join(name);
            for index in members {
                let relative = &self.relative_paths[index];
                let mut path = group_folder.join(relative);
                let mut namesakes = 1;
                while !taken.insert(path.to_string_lossy().to_lowercase()) {
                    namesakes += 1;
                    path = group_folder.join(format!("same-name-{namesakes}")).join(relative);
                }
                destinations.push((&self.sources[index], path));
            }
        }
        destinations
    }
}
