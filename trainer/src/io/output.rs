//! Writing files atomically: a failure leaves whatever was there.
//!
//! A replaced file keeps its permissions and owner, a symbolic link is written through, and a
//! read-only file is refused.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::input::signature;
use crate::base::error::Error;

/// The longest chain of symbolic links that is followed, as on Linux.
const MAX_LINKS: usize = 40;

/// A kind of file that Covarium writes. A new file replaces only one of the same kind, or an
/// empty one.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    /// The kind's name in messages, such as "a model".
    pub name: &'static str,
    /// Recognises a file of this kind by its first 128 bytes.
    pub recognises: fn(&[u8]) -> bool,
}

impl FileKind {
    /// Finds out now, before any work, whether [`write`](Self::write) would be refused.
    pub fn check_destination(&self, path: &Path) -> Result<(), Error> {
        self.stage(path, &[]).map(drop)
    }

    /// Writes the file atomically.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.stage(path, bytes)?.commit()
    }

    /// Writes the file atomically, unless its contents differ from `held_before`. For a file that
    /// did not exist, `held_before` is empty.
    pub(crate) fn write_if_unchanged(
        &self,
        path: &Path,
        held_before: &[u8],
        bytes: &[u8],
    ) -> Result<(), Error> {
        let staged = self.stage(path, bytes)?;
        match lock_if_unchanged(&staged.target, held_before).map_err(Error::io(path))? {
            Some(_held_until_replaced) => staged.commit(),
            None => Err(Error::ChangedMeanwhile { path: path.to_owned() }),
        }
    }

    fn stage<'p>(&self, path: &'p Path, bytes: &[u8]) -> Result<Staged<'p>, Error> {
        let start = if path.is_file() { signature(path)? } else { Vec::new() };
        if !start.is_empty() && !(self.recognises)(&start) {
            return Err(Error::WouldOverwrite { path: path.to_owned(), kind: self.name });
        }
        Staged::new(path, bytes)
    }
}

/// New contents, safely on disk beside the file that they will replace.
struct Staged<'p> {
    /// The file as the user named it.
    path: &'p Path,
    /// The file that `path` leads to.
    target: PathBuf,
    temporary: NamedTempFile,
}

impl<'p> Staged<'p> {
    fn new(path: &'p Path, bytes: &[u8]) -> Result<Self, Error> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Error::NotAFile { path: path.to_owned() });
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Error::ReadOnly { path: path.to_owned() });
        }
        let stage = || {
            let target = follow_links(path)?;
            let mut temporary = match &old {
                Some(old) => temporary_like(&target, old)?,
                // `tempfile`'s files are private, but a new file gets the usual permissions.
                None => tempfile::Builder::new()
                    .make_in(folder_of(&target), |name| File::create_new(name))?,
            };
            temporary.as_file_mut().write_all(bytes)?;
            temporary.as_file().sync_all()?;
            Ok(Self { path, target, temporary })
        };
        stage().map_err(Error::io(path))
    }

    fn commit(self) -> Result<(), Error> {
        let renamed = self.temporary.persist(&self.target);
        renamed.map(drop).map_err(|failure| Error::io(self.path)(failure.error))
    }
}

/// An empty file beside `target`, with the same access rights. `old` is the metadata of `target`.
fn temporary_like(target: &Path, old: &Metadata) -> io::Result<NamedTempFile> {
    // A rename needs only the folder's permission, so ask for the file's too.
    File::options().write(true).open(target)?;
    let temporary = NamedTempFile::new_in(folder_of(target))?;
    copy_access(old, temporary.path())?;
    Ok(temporary)
}

/// Gives the file or folder at `path` the owner, group and permissions that `old` has.
pub(crate) fn copy_access(old: &Metadata, path: &Path) -> io::Result<()> {
    let permissions = old.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
        const GROUP_BITS: u32 = 0o070;
        let _only_root_may = chown(path, Some(old.uid()), None);
        match chown(path, None, Some(old.gid())) {
            Ok(()) => permissions,
            // The rights of one group must not pass to another.
            Err(_) => fs::Permissions::from_mode(permissions.mode() & !GROUP_BITS),
        }
    };
    // FAT has no permissions, and refuses to change the ones that it reports.
    if path.metadata()?.permissions() == permissions {
        return Ok(());
    }
    fs::set_permissions(path, permissions)
}

/// Locks the file against other writers, if it still holds `expected`.
fn lock_if_unchanged(target: &Path, expected: &[u8]) -> io::Result<Option<same_file::Handle>> {
    // A missing file is created empty, so that two writers have something to lock.
    let opened = File::options().read(true).write(true).create(expected.is_empty()).open(target);
    let mut file = match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    match file.lock() {
        // Some network file systems have no locks. The comparison still narrows the race.
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
        locked => locked?,
    }
    let mut held = Vec::new();
    (&mut file).take(expected.len() as u64 + 1).read_to_end(&mut held)?;
    // While this writer waited for the lock, another may have replaced the file by a rename.
    let locked = same_file::Handle::from_file(file)?;
    let is_unchanged = held == expected && locked == same_file::Handle::from_path(target)?;
    Ok(is_unchanged.then_some(locked))
}

/// The end of a chain of symbolic links, which need not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = folder_of(&target).join(target.read_link()?);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_writers_lose_no_change() {
        const ANY: FileKind = FileKind { name: "a list", recognises: |_| true };
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("list");
        let append = |item: u8| loop {
            let before = fs::read(path).unwrap_or_default();
            match ANY.write_if_unchanged(path, &before, &[&before[..], &[item]].concat()) {
                Err(Error::ChangedMeanwhile { .. }) => {}
                written => break written.unwrap(),
            }
        };
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || (10 * writer..10 * (writer + 1)).for_each(append));
            }
        });
        let mut items = fs::read(path).unwrap();
        items.sort();
        assert_eq!(items, Vec::from_iter(0..40));
    }
}
