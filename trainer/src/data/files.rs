//! Listing files, and telling what each is.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::formats::{has_picture_header, is_heif};
use crate::base::error::Error;

pub const PICTURES: [&str; 15] = [
    "bmp", "gif", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif",
    "tiff", "webp",
];
/// Pictures that cannot be decoded. Skipping them would silently train on less than was given.
pub const HEIF: [&str; 4] = ["avif", "heic", "heif", "hif"];
pub const UNSUPPORTED: [&str; 18] = [
    "arw", "cr2", "cr3", "czi", "dcm", "dng", "exr", "jp2", "jxl", "lif", "nd2", "nef", "orf",
    "pef", "psd", "raf", "rw2", "tga",
];
/// What systems keep in folders, besides names that start with a point.
const HIDDEN: [&str; 4] = ["$RECYCLE.BIN", "@eaDir", "System Volume Information", "__MACOSX"];
/// What dumps are often called. With a camera given, they may have any other name too.
pub const DUMPS: [&str; 7] = ["bin", "dump", "gray", "raw", "rgb", "rgb565", "yuv"];
/// What notes beside dumps are called. Such a file is a dump only if it holds whole frames.
pub const NOTES: [&str; 13] =
    ["csv", "html", "ini", "json", "log", "md", "py", "sh", "toml", "txt", "xml", "yaml", "yml"];
/// Binary files that lie beside dumps, and whose length could fit a frame by chance.
const NEVER_DUMPS: [&str; 3] = ["cova", "covc", "db"];

/// What operating systems and editors keep out of sight.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes().starts_with(b".")
            || HIDDEN.iter().any(|own| name.eq_ignore_ascii_case(own))
    })
}

/// What is under `root`. Hidden folders are listed but not entered.
pub fn walk(root: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    let mut entries = WalkDir::new(root)
        .min_depth(1)
        .max_depth(depth)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut paths = Vec::new();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) => {
                if entry.file_type().is_dir() && is_hidden(entry.path()) {
                    entries.skip_current_dir();
                }
                paths.push(entry.into_path());
            }
            // An editor's lock is a hidden link to nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let cause = error.into_io_error().unwrap_or_else(|| {
                    std::io::Error::other("a link leads back to a folder above it")
                });
                return Err(Error::Io { path, cause });
            }
        }
    }
    Ok(paths)
}

/// Whether a file is a picture, by its name or, failing that, by its contents.
pub fn is_picture(path: &Path) -> bool {
    !is_hidden(path)
        && path.is_file()
        && (has_extension(path, &PICTURES) || is_unsupported(path) || has_picture_header(path))
}

/// Whether a file's contents are worth examining, when dumps are looked for.
pub fn may_be_dump(path: &Path) -> bool {
    !is_hidden(path)
        && path.is_file()
        && !has_extension(path, &NEVER_DUMPS)
        && !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("readme"))
}

/// Those that are named as pictures show what they are when they are read.
pub fn is_unsupported(path: &Path) -> bool {
    !is_hidden(path)
        && !has_extension(path, &PICTURES)
        && path.is_file()
        && (has_extension(path, &UNSUPPORTED) || has_extension(path, &HEIF) || is_heif(path))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
