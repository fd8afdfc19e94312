//! Listing the frames under one folder: its pictures, or a camera's dumps.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use covarium_core::Camera;
use rayon::prelude::*;

use super::files::{
    DUMPS, HEIF, NOTES, PICTURES, UNSUPPORTED, has_extension, is_hidden, is_picture,
    is_unsupported, may_be_dump, walk,
};
use super::source::{Decoding, Source};
use crate::base::error::{DumpError, Error, Remedy};
use crate::io::progress::Note;
use crate::io::sheet_file::is_sheet;

/// The frames at any depth under `folder`, in the order of their paths. `notes` gains a line for
/// each kind of file that is left out although the user may have meant it to be read.
pub(crate) fn sources_in(
    folder: &Path,
    decoding: &Decoding,
    notes: &mut Vec<Note>,
) -> Result<Vec<Source>, Error> {
    let paths = walk(folder, usize::MAX)?;
    if let Some(camera) = &decoding.raw {
        return dumps_among(paths, folder, camera, decoding, notes);
    }
    let dumps = paths.iter().filter(|path| !is_hidden(path) && has_extension(path, &DUMPS)).count();
    if dumps > 0 {
        let folder = folder.display();
        let text = format!("sensor dumps in {folder} are left out: {dumps}");
        notes.push(Note { text, remedy: Some(Remedy::ReadAsDumps) });
    }
    let mut sources = Vec::new();
    for path in pictures_among(paths, notes)? {
        sources.extend(decoding.sources(&path)?);
    }
    Ok(sources)
}

/// The frames of the dumps among `paths`. Pictures and notes are left out.
fn dumps_among(
    mut paths: Vec<PathBuf>,
    folder: &Path,
    camera: &Camera,
    decoding: &Decoding,
    notes: &mut Vec<Note>,
) -> Result<Vec<Source>, Error> {
    paths.retain(|path| may_be_dump(path));
    let found: Vec<_> = paths.par_iter().map(|path| decoding.sources(path)).collect();
    let mut sources = Vec::new();
    let mut pictures = 0;
    let mut printed_frames = Vec::new();
    for (path, found) in paths.iter().zip(found) {
        let is_note = has_extension(path, &NOTES);
        match found {
            Ok(frames) => sources.extend(frames),
            Err(Error::Dump { cause: DumpError::Picture { .. }, .. }) => pictures += 1,
            Err(Error::Dump { cause: DumpError::Text, .. }) if is_note => {
                // A text with a character for each pixel may be a frame that was printed.
                let len = path.metadata().map_err(Error::io(path))?.len();
                printed_frames.extend((len >= camera.size().area() as u64).then_some(path));
            }
            Err(
                Error::Dump { cause: DumpError::Length { .. }, .. } | Error::FileTooLarge { .. },
            ) if is_note => {}
            Err(error) => return Err(error),
        }
    }

    let folder = folder.display();
    if let Some(path) = printed_frames.first() {
        let error = Error::dump(path, DumpError::Text);
        if sources.is_empty() {
            return Err(error);
        }
        let count = printed_frames.len();
        notes.push(format!("long texts in {folder} are left out: {count}. {error}").into());
    }
    if pictures > 0 {
        let text = format!(
            "pictures in {folder} are left out, as the files are read as dumps: {pictures}"
        );
        notes.push(text.into());
    }
    let multi_frame_dumps = sources.iter().filter(|source| source.number() == Some(1)).count();
    if multi_frame_dumps > 0 {
        notes.push(
            format!("dumps in {folder} that hold several frames: {multi_frame_dumps}").into(),
        );
    }
    Ok(sources)
}

/// The pictures among `paths`. A picture that cannot be read is an error, and is never skipped.
fn pictures_among(paths: Vec<PathBuf>, notes: &mut Vec<Note>) -> Result<Vec<PathBuf>, Error> {
    let is_placeholder = |path: &&PathBuf| {
        has_extension(path, &["icloud"])
            && has_extension(&path.with_extension(""), &[&PICTURES[..], &HEIF].concat())
    };
    if let Some(path) = paths.iter().find(is_placeholder) {
        return Err(Error::NotDownloaded { path: path.clone() });
    }
    let (unsupported, mut paths): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| is_unsupported(path));
    // A contact sheet may have been written among the pictures that it shows.
    let is_contact_sheet = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"group-"))
            && is_sheet(path)
    };
    paths.retain(|path| is_picture(path) && !is_contact_sheet(path));

    check_converted(&unsupported, &paths, notes)?;
    Ok(paths)
}

/// Refuses an unsupported file unless it has been converted: a picture of its name lies beside it.
fn check_converted(
    unsupported: &[PathBuf],
    pictures: &[PathBuf],
    notes: &mut Vec<Note>,
) -> Result<(), Error> {
    let stems: HashSet<_> = pictures.iter().map(|path| path.with_extension("")).collect();
    let is_converted =
        |path: &Path| stems.contains(path) || stems.contains(&path.with_extension(""));
    if let Some(path) = unsupported.iter().find(|path| !is_converted(path)).cloned() {
        return Err(if has_extension(&path, &UNSUPPORTED) {
            Error::UnsupportedFormat { path }
        } else {
            Error::Heif { path }
        });
    }
    if let Some(first) = unsupported.first() {
        let text = format!(
            "files such as {} cannot be read, so the pictures of the same names stand in for them: {}",
            first.display(),
            unsupported.len()
        );
        notes.push(text.into());
    }
    Ok(())
}
