//! Listing files, and telling what each is.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::formats::{has_picture_header, is_heif};
use crate::base::error::Error;

/// Extensions of the pictures that can be decoded.
pub const PICTURES: [&str; 15] = [
    "bmp", "gif", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif",
    "tiff", "webp",
];
/// Extensions of phones' pictures, which cannot be decoded. They are reported, as skipping them
/// would silently train on less than was given.
pub const HEIF: [&str; 4] = ["avif", "heic", "heif", "hif"];
/// Extensions of other pictures that cannot be decoded, and are reported for the same reason.
pub const UNSUPPORTED: [&str; 18] = [
    "arw", "cr2", "cr3", "czi", "dcm", "dng", "exr", "jp2", "jxl", "lif", "nd2", "nef", "orf",
    "pef", "psd", "raf", "rw2", "tga",
];
/// Folders that operating systems add, besides those whose names start with a dot.
const HIDDEN_NAMES: [&str; 4] = ["$RECYCLE.BIN", "@eaDir", "System Volume Information", "__MACOSX"];
/// The usual extensions of dumps. Once a camera is given, a dump may have any other extension too.
pub const DUMPS: [&str; 7] = ["bin", "dump", "gray", "raw", "rgb", "rgb565", "yuv"];
/// Extensions of notes kept beside dumps. Such a file is a dump only if it holds whole frames.
pub const NOTES: [&str; 13] =
    ["csv", "html", "ini", "json", "log", "md", "py", "sh", "toml", "txt", "xml", "yaml", "yml"];
/// Extensions of binary files that lie beside dumps, and whose length could fit a frame by chance.
const NEVER_DUMPS: [&str; 3] = ["cova", "covc", "db"];

/// Whether a file or folder is one that operating systems and editors keep out of sight.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes().starts_with(b".")
            || HIDDEN_NAMES.iter().any(|hidden| name.eq_ignore_ascii_case(hidden))
    })
}

/// Lists the files and folders under `root`, down to `depth` levels, in the order of their names.
/// Hidden folders are listed but not entered.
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

/// Whether a file is a picture in a format that cannot be decoded. A file with the extension of a
/// supported format never counts, as reading it will report its real format.
pub fn is_unsupported(path: &Path) -> bool {
    !is_hidden(path)
        && !has_extension(path, &PICTURES)
        && path.is_file()
        && (has_extension(path, &UNSUPPORTED) || has_extension(path, &HEIF) || is_heif(path))
}

/// Whether a file has one of these extensions, in either case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
