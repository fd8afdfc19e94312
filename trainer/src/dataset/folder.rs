//! Finding the pictures and their classes.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};
use walkdir::WalkDir;

use crate::Error;

const PICTURES: [&str; 15] = [
    "bmp", "gif", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif",
    "tiff", "webp",
];
/// Pictures that cannot be decoded. Skipping them would silently train on less than was given.
const UNSUPPORTED: [&str; 4] = ["avif", "heic", "heif", "jxl"];
/// Names of a data set's parts, as opposed to classes.
const PARTS: [&str; 5] = ["train", "test", "val", "valid", "validation"];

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
}

impl Folder {
    /// Lists the pictures. Classes of the same name are joined. Of a folder that is split into
    /// `train` and `test`, only the one named `part` is used.
    pub fn open(roots: &[impl AsRef<Path>], part: &str) -> Result<Self, Error> {
        let (mut folder, mut classes) = (Self::default(), BTreeMap::new());
        for root in roots {
            folder.add_root(root.as_ref(), part, &mut classes)?;
        }
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooManyClasses(classes.len()));
        }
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
        let (folders, files): (Vec<_>, Vec<_>) =
            visible(root, 1)?.into_iter().partition(|path| path.is_dir());
        let is_named = |path: &PathBuf, name: &str| {
            path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        let parts =
            folders.iter().filter(|folder| PARTS.iter().any(|name| is_named(folder, name))).count();
        if (parts > 1 || folders.len() == 1)
            && let Some(wanted) = folders.iter().find(|folder| is_named(folder, part))
        {
            self.notes.push(format!("using {}", wanted.display()));
            return self.add_root(wanted, part, classes);
        }

        let mut found = false;
        for folder in &folders {
            let label = folder
                .file_name()
                .and_then(OsStr::to_str)
                .filter(|label| label.len() <= MAX_LABEL_BYTES);
            let label = label.ok_or_else(|| Error::ClassName { path: folder.clone() })?;
            let pictures = pictures_among(visible(folder, usize::MAX)?)?;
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
        let loose = files.iter().filter(|path| has_extension(path, &PICTURES)).count();
        if loose > 0 {
            self.notes.push(format!(
                "pictures directly in {} have no class and are left out: {loose}",
                root.display()
            ));
        }
        if found { Ok(()) } else { Err(Error::NoClasses { path: root.to_owned() }) }
    }
}

/// What is under `root`, without what operating systems hide there.
fn visible(root: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    let is_hidden = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX" || name == "@eaDir"
    };
    let walk =
        WalkDir::new(root).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| !is_hidden(entry.file_name()))
        .map(|entry| {
            entry.map(walkdir::DirEntry::into_path).map_err(|error| {
                let path = error.path().unwrap_or(root).to_owned();
                Error::Io {
                    path,
                    cause: error.into_io_error().unwrap_or_else(|| {
                        std::io::Error::other("a link leads back to a folder above it")
                    }),
                }
            })
        })
        .collect()
}

fn pictures_among(mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    // One that has been converted has a picture of the same name beside it.
    let is_converted = |path: &Path| {
        PICTURES.iter().any(|kind| {
            path.with_extension(kind).is_file()
                || path.with_extension(kind.to_uppercase()).is_file()
        })
    };
    if let Some(path) =
        paths.iter().find(|path| has_extension(path, &UNSUPPORTED) && !is_converted(path))
    {
        return Err(Error::UnsupportedFormat { path: path.clone() });
    }
    paths.retain(|path| has_extension(path, &PICTURES) && path.is_file());
    Ok(paths)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
