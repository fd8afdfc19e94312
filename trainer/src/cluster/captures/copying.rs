//! Copying the pictures into a folder for each group. The originals are only read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf, absolute};

use super::{Captures, members};
use crate::base::error::Error;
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
    let fault = if folder.exists()
        && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
    {
        "it is there already and is not an empty folder"
    } else if folder.metadata().is_ok_and(|folder| folder.permissions().readonly()) {
        "it is read-only"
    } else if inputs
        .iter()
        .filter_map(|input| input.canonicalize().ok())
        .any(|input| parent.starts_with(input))
    {
        "it lies inside the pictures' folder"
    } else if other_outputs.iter().any(|other| {
        absolute(other)
            .ok()
            .zip(absolute(folder).ok())
            .is_some_and(|(other, folder)| other.starts_with(folder))
    }) {
        "it is to hold only the groups, so write the sheets and the model elsewhere"
    } else {
        return Ok(());
    };
    Err(Error::CopyDestination { path: folder.to_owned(), cause: fault })
}

impl Captures {
    /// Makes `folder/group-N/`, as `train` takes it, whole or not at all. Sub-folders are kept, so
    /// that each still counts as one capture.
    pub fn copy(
        &self,
        groups: &[u32],
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let folder = &output::follow_links(folder).map_err(Error::io(folder))?;
        // Not hidden, as an interruption leaves it behind.
        let staging =
            tempfile::TempDir::with_prefix_in("unfinished-copy-", output::folder_of(folder))
                .map_err(Error::io(folder))?;
        let old = folder.metadata().ok();
        let copy_access = |path| old.iter().try_for_each(|old| output::copy_access(old, path));
        copy_access(staging.path()).map_err(Error::io(folder))?;
        let (whole, mut taken, mut copies) =
            (staging.path().join("groups"), HashSet::new(), Vec::new());
        for (name, members) in members(groups) {
            for index in members {
                // Files that were named one by one may share a name, and some systems ignore its
                // case.
                let places = (1..).map(|count| {
                    if count == 1 { name.clone() } else { format!("{name}/same-name-{count}") }
                });
                let mut places =
                    places.map(|place| whole.join(place).join(&self.relative_paths[index]));
                copies.extend(
                    places
                        .find(|place| taken.insert(place.to_string_lossy().to_lowercase()))
                        .map(|place| (&self.sources[index], place)),
                );
            }
        }
        map_parallel(progress, "Copying", &copies, |(source, place)| {
            fs::create_dir_all(output::folder_of(place)).map_err(Error::io(folder))?;
            source.copy_to(place)
        })?;
        copy_access(&whole).and_then(|()| fs::rename(&whole, folder)).map_err(Error::io(folder))
    }
}
