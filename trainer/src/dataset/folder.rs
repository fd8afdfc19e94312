//! Finding the pictures and their classes.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};
use covarium_core::{Camera, Size, View};
use unicode_normalization::UnicodeNormalization;

use super::files::{
    DUMPS, HEIF, PICTURES, UNSUPPORTED, has_extension, is_dump, is_hidden, is_picture,
    is_unsupported, walk,
};
use super::{Dump, Picture};
use crate::Error;
use crate::limits::MAX_PICTURES;
use crate::sheet::is_sheet;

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
            let pictures = self.frames_in(folder)?;
            if pictures.is_empty() {
                self.notes
                    .push(format!("{} has no pictures, so it is not a class", folder.display()));
            }
            for path in pictures {
                let capture = path.parent().filter(|parent| parent != folder).map(Path::to_owned);
                classes.entry(label.clone()).or_default().insert(path, capture);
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
            let (is_other, path) = (has_extension(path, &UNSUPPORTED), path.clone());
            return Err(if is_other {
                Error::UnsupportedFormat { path }
            } else {
                Error::Heif { path }
            });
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

pub(crate) fn check_count(pictures: usize) -> Result<(), Error> {
    if pictures > MAX_PICTURES { Err(Error::TooManyPictures(pictures)) } else { Ok(()) }
}

/// Whether two names are the same text. A Mac spells an accented letter as two characters, where
/// other systems have one.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a == b || (!(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc()))
}
