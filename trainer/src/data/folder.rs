//! Finding the pictures and their classes, in a folder with a sub-folder for each class.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use covarium_core::limits::{MAX_CLASSES, MAX_LABEL_BYTES};

use super::files::{DUMPS, PICTURES, has_extension, is_hidden, is_picture, is_unsupported, walk};
use super::listing::sources_in;
use super::source::{Decoding, Source};
use crate::base::error::Error;
use crate::base::limits::check_picture_count;
use crate::base::names::is_same_name;
use crate::io::output::folder_of;
use crate::io::progress::Note;

/// Names of a data set's parts, as opposed to classes. Of each list, the first name that is there
/// is used.
const PARTS: [&[&str]; 2] =
    [&["train", "training"], &["test", "testing", "val", "valid", "validation"]];
/// What tables and reports call the pictures that should be unknown.
const UNKNOWN_LABEL: &str = "(unknown)";
/// Folders without pictures are no classes, so a few more than the limit are searched.
const MAX_FOLDERS: usize = 16 * MAX_CLASSES;

/// The pictures under one or more folders, each of which has a sub-folder a class.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// The classes that have pictures, sorted.
    pub labels: Vec<String>,
    /// The pictures, by class and then in the natural order of their paths, where `9.jpg` comes
    /// before `10.jpg`. That is taken to be the order of capture.
    pub pictures: Vec<LabelledSource>,
    /// What was left out or assumed.
    pub notes: Vec<Note>,
    /// How the files are read.
    pub decoding: Decoding,
    /// Whether the last class is no class, but the pictures that should be unknown.
    pub has_unknown: bool,
}

/// One picture of a [`Folder`].
#[derive(Clone, Debug)]
pub struct LabelledSource {
    /// Where it is stored.
    pub source: Source,
    /// The number of its class.
    pub class: usize,
    /// The sitting that it belongs to, if any: its dump of several frames, or else its sub-folder
    /// within its class.
    pub capture: Option<PathBuf>,
}

impl LabelledSource {
    fn new(source: Source, class: usize, class_folder: &Path) -> Self {
        let path = source.path();
        let sub_folder = path.parent().filter(|&parent| parent != class_folder);
        let capture = source.number().map(|_| path).or(sub_folder).map(Path::to_owned);
        Self { source, class, capture }
    }
}

/// The pictures of each label, by path and by number within the file.
type Classes = BTreeMap<String, BTreeMap<(PathBuf, Option<usize>), LabelledSource>>;

impl Folder {
    /// Lists the pictures. Classes of the same name are joined. Of a folder that is split into
    /// `train` and `test`, only the one named `part` is used: "train" or "test".
    pub fn open(roots: &[impl AsRef<Path>], part: &str) -> Result<Self, Error> {
        Self::open_as(roots, part, Decoding::default())
    }

    /// Like [`open`](Self::open), for files that may be dumps or pictures of an unusual depth.
    pub fn open_as(
        roots: &[impl AsRef<Path>],
        part: &str,
        decoding: Decoding,
    ) -> Result<Self, Error> {
        let mut folder = Self { decoding, ..Self::default() };
        let mut classes = Classes::new();
        for root in roots {
            folder.add_root(root.as_ref(), part, &mut classes)?;
        }
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooManyClasses(classes.len()));
        }
        check_picture_count(classes.values().map(BTreeMap::len).sum())?;
        for (class, (label, pictures)) in classes.into_iter().enumerate() {
            folder.labels.push(label);
            let pictures = pictures.into_values().map(|it| LabelledSource { class, ..it });
            folder.pictures.extend(in_order_of_capture(pictures));
        }
        Ok(folder)
    }

    /// Adds the pictures at any depth under `folder` as ones that should be unknown. If `folder` is
    /// one of the class folders, it is no longer a class.
    pub fn add_unknown(&mut self, folder: &Path, part: &str) -> Result<(), Error> {
        let folders =
            Vec::from_iter(walk(folder, 1)?.into_iter().filter(|it| it.is_dir() && !is_hidden(it)));
        let folder = find_part(folder, &folders, part)?.map_or(folder, |part| part);
        let sources = sources_in(folder, &self.decoding, &mut self.notes)?;
        if sources.is_empty() {
            return Err(Error::NoUnknownPictures { path: folder.to_owned() });
        }
        self.remove_pictures_in(&folder.canonicalize().map_err(Error::io(folder))?);
        if self.pictures.is_empty() {
            return Err(Error::EverythingUnknown { path: folder.to_owned() });
        }
        if !std::mem::replace(&mut self.has_unknown, true) {
            self.labels.push(UNKNOWN_LABEL.to_owned());
        }
        let class = self.labels.len() - 1;
        let pictures = sources.into_iter().map(|source| LabelledSource::new(source, class, folder));
        self.pictures.extend(in_order_of_capture(pictures));
        check_picture_count(self.pictures.len())
    }

    /// The labels, without that of the pictures that should be unknown.
    pub fn class_labels(&self) -> &[String] {
        &self.labels[..self.labels.len() - usize::from(self.has_unknown)]
    }

    /// Whether a picture is one of those that should be unknown.
    pub fn is_unknown(&self, picture: &LabelledSource) -> bool {
        picture.class == self.class_labels().len()
    }

    /// The classes whose pictures are all of one capture.
    pub(crate) fn single_sittings(&self) -> Vec<&str> {
        let is_single = |class: &&[LabelledSource]| {
            !self.is_unknown(&class[0]) && class.iter().all(|it| it.capture == class[0].capture)
        };
        let classes = self.pictures.chunk_by(|a, b| a.class == b.class).filter(is_single);
        classes.map(|class| &*self.labels[class[0].class]).collect()
    }

    /// Drops the pictures under a folder, given by its canonical path, and any class that this
    /// leaves empty.
    fn remove_pictures_in(&mut self, folder: &Path) {
        let mut is_inside = HashMap::new();
        self.pictures.retain(|picture| {
            let parent = folder_of(picture.source.path());
            let resolve = || parent.canonicalize().is_ok_and(|it| it.starts_with(folder));
            !*is_inside.entry(parent.to_owned()).or_insert_with(resolve)
        });
        let old_labels = std::mem::take(&mut self.labels);
        for pictures in self.pictures.chunk_by_mut(|a, b| a.class == b.class) {
            self.labels.push(old_labels[pictures[0].class].clone());
            pictures.iter_mut().for_each(|picture| picture.class = self.labels.len() - 1);
        }
    }

    fn add_root(&mut self, root: &Path, part: &str, classes: &mut Classes) -> Result<(), Error> {
        let (hidden, entries): (Vec<_>, Vec<_>) =
            walk(root, 1)?.into_iter().partition(|path| is_hidden(path));
        let (folders, files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|path| path.is_dir());
        if let Some(wanted) = find_part(root, &folders, part)? {
            self.notes.push(format!("using {}", wanted.display()).into());
            return self.add_root(wanted, part, classes);
        }
        self.note_hidden_classes(&hidden);
        if folders.len() > MAX_FOLDERS {
            return Err(Error::TooManyClasses(folders.len()));
        }
        let mut has_class = false;
        for folder in &folders {
            has_class |= self.add_class(folder, classes)?;
        }
        self.note_loose_files(root, &files);
        if has_class { Ok(()) } else { Err(Error::NoClasses { path: root.to_owned() }) }
    }

    /// Returns whether the folder has any pictures.
    fn add_class(&mut self, folder: &Path, classes: &mut Classes) -> Result<bool, Error> {
        let name = folder.file_name().and_then(OsStr::to_str);
        let name = name.filter(|name| name.len() <= MAX_LABEL_BYTES);
        let name = name.ok_or_else(|| Error::ClassName { path: folder.to_owned() })?;
        let sources = sources_in(folder, &self.decoding, &mut self.notes)?;
        if sources.is_empty() {
            let folder = folder.display();
            self.notes.push(format!("{folder} has no pictures, so it is not a class").into());
            return Ok(false);
        }
        let label = classes.keys().find(|label| is_same_name(label, name)).map_or(name, |it| it);
        let pictures = classes.entry(label.to_owned()).or_default();
        for source in sources {
            let key = (source.path().to_owned(), source.number());
            // Classes are numbered once all are known.
            pictures.insert(key, LabelledSource::new(source, 0, folder));
        }
        Ok(true)
    }

    fn note_hidden_classes(&mut self, hidden: &[PathBuf]) {
        for folder in hidden.iter().filter(|path| path.is_dir() && !path.ends_with("__MACOSX")) {
            if walk(folder, 1).is_ok_and(|paths| paths.iter().any(|path| is_picture(path))) {
                let folder = folder.display();
                self.notes.push(format!("{folder} is hidden, so it is not a class").into());
            }
        }
    }

    fn note_loose_files(&mut self, root: &Path, files: &[PathBuf]) {
        let is_frame = |path: &&PathBuf| match self.decoding.raw {
            Some(_) => has_extension(path, &DUMPS),
            None => has_extension(path, &PICTURES) || is_unsupported(path),
        };
        let count = files.iter().filter(is_frame).count();
        if count > 0 {
            let root = root.display();
            let note =
                format!("pictures directly in {root} have no class and are left out: {count}");
            self.notes.push(note.into());
        }
    }
}

fn in_order_of_capture(pictures: impl Iterator<Item = LabelledSource>) -> Vec<LabelledSource> {
    let mut pictures = Vec::from_iter(pictures);
    pictures.sort_by(|a, b| {
        let [a, b] = [a, b].map(|picture| picture.source.path().to_string_lossy());
        alphanumeric_sort::compare_str(a, b)
    });
    pictures
}

/// If `folders` are a data set's parts and not its classes, the one that holds `part`.
fn find_part<'f>(
    root: &Path,
    folders: &'f [PathBuf],
    part: &str,
) -> Result<Option<&'f PathBuf>, Error> {
    let named = |name: &&str| {
        let has_name =
            |path: &&PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
        folders.iter().find(has_name)
    };
    let are_parts = PARTS.concat().iter().filter_map(named).count() >= folders.len().clamp(1, 2);
    let Some(names) = PARTS.iter().find(|names| are_parts && names.contains(&part)) else {
        return Ok(None);
    };
    names.iter().find_map(named).map(Some).ok_or(Error::NoClasses { path: root.join(part) })
}
