//! Finding the pictures and their classes.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};
use covarium_core::{Camera, Size, View};
use image::ImageReader;
use walkdir::WalkDir;

use super::formats::is_heif;
use super::{Dump, Picture};
use crate::Error;
use crate::limits::MAX_PICTURES;
use crate::sheet::is_sheet;

const PICTURES: [&str; 15] = [
    "bmp", "gif", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif",
    "tiff", "webp",
];
/// Pictures that cannot be decoded. Skipping them would silently train on less than was given.
const UNSUPPORTED: [&str; 18] = [
    "arw", "avif", "cr2", "cr3", "dng", "exr", "heic", "heif", "hif", "jp2", "jxl", "nef", "orf",
    "pef", "psd", "raf", "rw2", "tga",
];
/// What dumps are often called. With a camera given, they may have any other name too.
const DUMPS: [&str; 7] = ["bin", "dump", "gray", "raw", "rgb", "rgb565", "yuv"];
/// What lies beside dumps and is not one.
const NOTES: [&str; 15] = [
    "cova", "csv", "db", "html", "ini", "json", "log", "md", "py", "sh", "toml", "txt", "xml",
    "yaml", "yml",
];
/// Names of a data set's parts, as opposed to classes. Of each kind, the first that is there is
/// used.
const PARTS: [&[&str]; 2] =
    [&["train", "training"], &["test", "testing", "val", "valid", "validation"]];

/// The pictures under one or more folders, each of which has a sub-folder a class.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// The classes that have pictures, sorted.
    pub labels: Vec<String>,
    /// Each picture and the number of its class, sorted by class and then by path.
    pub pictures: Vec<(PathBuf, usize)>,
    /// For each picture, the sub-folder of its class that it is in, if any: one capture.
    pub captures: Vec<Option<PathBuf>>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
    /// If the files are a sensor's dumps and not pictures, that camera.
    pub raw: Option<Camera>,
}

impl Folder {
    /// Lists the pictures. Classes of the same name are joined. Of a folder that is split into
    /// `train` and `test`, only the one named `part` is used: "train" or "test".
    pub fn open(roots: &[impl AsRef<Path>], part: &str) -> Result<Self, Error> {
        Self::open_as(roots, part, None)
    }

    /// The same, or with a camera its dumps: every file that is not a picture, a note or hidden.
    pub fn open_as(
        roots: &[impl AsRef<Path>],
        part: &str,
        raw: Option<Camera>,
    ) -> Result<Self, Error> {
        let (mut folder, mut classes) = (Self { raw, ..Self::default() }, BTreeMap::new());
        for root in roots {
            folder.add_root(root.as_ref(), part, &mut classes)?;
        }
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooManyClasses(classes.len()));
        }
        check_count(classes.values().map(BTreeMap::len).sum())?;
        for (class, (label, pictures)) in classes.into_iter().enumerate() {
            folder.labels.push(label);
            for (path, capture) in pictures {
                folder.pictures.push((path, class));
                folder.captures.push(capture);
            }
        }
        Ok(folder)
    }

    fn add_root(
        &mut self,
        root: &Path,
        part: &str,
        classes: &mut BTreeMap<String, BTreeMap<PathBuf, Option<PathBuf>>>,
    ) -> Result<(), Error> {
        let (hidden, entries): (Vec<_>, Vec<_>) =
            walk(root, 1)?.into_iter().partition(|path| is_hidden(path));
        let (folders, files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|path| path.is_dir());
        let named = |name: &&str| {
            folders
                .iter()
                .find(|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
        };
        if PARTS.concat().iter().filter_map(named).count() >= folders.len().clamp(1, 2)
            && let Some(names) = PARTS.iter().find(|names| names.contains(&part))
        {
            match names.iter().find_map(named) {
                Some(wanted) => {
                    self.notes.push(format!("using {}", wanted.display()));
                    return self.add_root(wanted, part, classes);
                }
                None => return Err(Error::NoClasses { path: root.join(part) }),
            }
        }
        for folder in hidden.iter().filter(|path| path.is_dir() && !path.ends_with("__MACOSX")) {
            if walk(folder, 1).is_ok_and(|paths| paths.iter().any(|path| is_picture(path))) {
                self.notes.push(format!("{} is hidden, so it is not a class", folder.display()));
            }
        }

        let mut found = false;
        for folder in &folders {
            let label = folder
                .file_name()
                .and_then(OsStr::to_str)
                .filter(|label| label.len() <= MAX_LABEL_BYTES);
            let label = label.ok_or_else(|| Error::ClassName { path: folder.clone() })?;
            let pictures = self.frames_in(folder)?;
            if pictures.is_empty() {
                self.notes
                    .push(format!("{} has no pictures, so it is not a class", folder.display()));
            }
            for path in pictures {
                let capture = path.parent().filter(|parent| parent != folder).map(Path::to_owned);
                classes.entry(label.to_owned()).or_default().insert(path, capture);
                found = true;
            }
        }
        let loose = files
            .iter()
            .filter(|path| match self.raw {
                Some(_) => has_extension(path, &DUMPS),
                None => has_extension(path, &PICTURES) || is_unsupported(path),
            })
            .count();
        if loose > 0 {
            self.notes.push(format!(
                "pictures directly in {} have no class and are left out: {loose}",
                root.display()
            ));
        }
        if found { Ok(()) } else { Err(Error::NoClasses { path: root.to_owned() }) }
    }

    /// The pictures or the dumps at any depth, with a note if the other kind is there too.
    pub(crate) fn frames_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let paths = walk(folder, usize::MAX)?;
        let (others, kind, advice): (&[&str], _, _) = match self.raw {
            Some(_) => (&PICTURES, "pictures", "as --raw is given"),
            None => (&DUMPS, "sensor dumps", "unless --raw is given"),
        };
        let left_out =
            paths.iter().filter(|path| !is_hidden(path) && has_extension(path, others)).count();
        if left_out > 0 {
            self.notes
                .push(format!("{kind} in {} are left out {advice}: {left_out}", folder.display()));
        }
        if self.raw.is_some() {
            Ok(paths.into_iter().filter(|path| is_dump(path)).collect())
        } else {
            self.pictures_among(paths)
        }
    }

    fn pictures_among(&mut self, paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
        let (unsupported, mut paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_unsupported(path));
        // A contact sheet may have been written among the pictures that it shows.
        let is_sheet = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"group-"))
                && is_sheet(path)
        };
        paths.retain(|path| is_picture(path) && !is_sheet(path));

        // One that has been converted has a picture of the same name beside it.
        let converted: HashSet<_> = paths.iter().map(|path| path.with_extension("")).collect();
        let is_converted =
            |path: &Path| converted.contains(path) || converted.contains(&path.with_extension(""));
        if let Some(path) = unsupported.iter().find(|path| !is_converted(path)) {
            return Err(Error::UnsupportedFormat { path: path.clone() });
        } else if let [first, ..] = &unsupported[..] {
            self.notes.push(format!(
                "files such as {} cannot be read, so the pictures of the same names stand in for them: {}",
                first.display(),
                unsupported.len()
            ));
        }
        Ok(paths)
    }

    /// The frame that a model with this view makes of one of the files.
    pub(crate) fn frame(&self, path: &Path, view: &View) -> Result<Vec<u8>, Error> {
        match &self.raw {
            Some(camera) => Dump::open(path, camera)?.frame(view),
            None => Picture::open(path)?.frame(view),
        }
    }

    /// The upright size of one of the files.
    pub(crate) fn measure(&self, path: &Path) -> Result<Size, Error> {
        self.raw.as_ref().map_or_else(
            || Ok(Picture::open(path)?.size()),
            |camera| Ok(Dump::upright_size(camera)),
        )
    }
}

/// What operating systems and editors keep out of sight.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX" || name == "@eaDir"
    })
}

/// What is under `root`. Hidden folders are listed but not entered.
fn walk(root: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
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
    let is_readable = || {
        ImageReader::open(path)
            .and_then(ImageReader::with_guessed_format)
            .is_ok_and(|reader| reader.into_dimensions().is_ok())
    };
    !is_hidden(path)
        && path.is_file()
        && (has_extension(path, &PICTURES) || is_unsupported(path) || is_readable())
}

fn is_dump(path: &Path) -> bool {
    !is_hidden(path)
        && path.is_file()
        && !has_extension(path, &PICTURES)
        && !has_extension(path, &NOTES)
        && !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("readme"))
}

/// Those that are named as pictures show what they are when they are read.
fn is_unsupported(path: &Path) -> bool {
    !is_hidden(path)
        && !has_extension(path, &PICTURES)
        && path.is_file()
        && (has_extension(path, &UNSUPPORTED) || is_heif(path))
}

pub(crate) fn check_count(pictures: usize) -> Result<(), Error> {
    if pictures > MAX_PICTURES { Err(Error::TooManyPictures(pictures)) } else { Ok(()) }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
