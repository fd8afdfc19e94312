//! Finding the pictures and their classes.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};
use unicode_normalization::UnicodeNormalization;

use super::files::{DUMPS, PICTURES, has_extension, is_hidden, is_picture, is_unsupported, walk};
use super::listing::sources_in;
use super::source::{Decoding, Source};
use crate::Error;
use crate::limits::MAX_PICTURES;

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
    pub pictures: Vec<(Source, usize)>,
    /// For each picture, its capture, if any: its dump of several frames, or else its sub-folder.
    pub captures: Vec<Option<PathBuf>>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
    /// How the files are read.
    pub decoding: Decoding,
}

/// The frames of a class and their captures, by path and by number within the file.
type Class = BTreeMap<(PathBuf, Option<usize>), (Source, Option<PathBuf>)>;

impl Folder {
    /// Lists the pictures. Classes of the same name are joined. Of a folder that is split into
    /// `train` and `test`, only the one named `part` is used: "train" or "test".
    pub fn open(roots: &[impl AsRef<Path>], part: &str) -> Result<Self, Error> {
        Self::open_as(roots, part, Decoding::default())
    }

    /// The same, for files that may be dumps or pictures of an unusual depth.
    pub fn open_as(
        roots: &[impl AsRef<Path>],
        part: &str,
        decoding: Decoding,
    ) -> Result<Self, Error> {
        let (mut folder, mut classes) = (Self { decoding, ..Self::default() }, BTreeMap::new());
        for root in roots {
            folder.add_root(root.as_ref(), part, &mut classes)?;
        }
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooManyClasses(classes.len()));
        }
        check_count(classes.values().map(BTreeMap::len).sum())?;
        for (class, (label, pictures)) in classes.into_iter().enumerate() {
            folder.labels.push(label);
            for (source, capture) in pictures.into_values() {
                folder.pictures.push((source, class));
                folder.captures.push(capture);
            }
        }
        Ok(folder)
    }

    fn add_root(
        &mut self,
        root: &Path,
        part: &str,
        classes: &mut BTreeMap<String, Class>,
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

        if folders.len() > 16 * MAX_CLASSES {
            return Err(Error::TooManyClasses(folders.len()));
        }
        let mut found = false;
        for folder in &folders {
            let label = folder
                .file_name()
                .and_then(OsStr::to_str)
                .filter(|label| label.len() <= MAX_LABEL_BYTES);
            let label = label.ok_or_else(|| Error::ClassName { path: folder.clone() })?;
            let label = classes
                .keys()
                .find(|own| is_same_name(own, label))
                .map_or(label, |own| own)
                .to_owned();
            let pictures = sources_in(folder, &self.decoding, &mut self.notes)?;
            if pictures.is_empty() {
                self.notes
                    .push(format!("{} has no pictures, so it is not a class", folder.display()));
            }
            for source in pictures {
                let path = source.path();
                let sub_folder = path.parent().filter(|parent| parent != folder);
                let capture = source.number().map(|_| path).or(sub_folder).map(Path::to_owned);
                let key = (path.to_owned(), source.number());
                classes.entry(label.clone()).or_default().insert(key, (source, capture));
                found = true;
            }
        }
        let loose = files
            .iter()
            .filter(|path| match self.decoding.raw {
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
}

pub(crate) fn check_count(pictures: usize) -> Result<(), Error> {
    if pictures > MAX_PICTURES { Err(Error::TooManyPictures(pictures)) } else { Ok(()) }
}

/// Whether two names are the same text. A Mac spells an accented letter as two characters, where
/// other systems have one.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a == b || (!(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc()))
}
