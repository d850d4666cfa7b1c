//! Replaces files without ever leaving one half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::TempDir;

use crate::{Error, Settings};

const BUFFER_BYTES: usize = 1 << 16;

/// Makes an I/O error name its file.
pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.to_owned(), source }
}

pub(super) fn write_synced(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?);
    contents(&mut out)?;
    out.into_inner()?.sync_all()
}

/// A folder beside `path`, from which a rename is atomic. A temporary file would keep its owner-only
/// permissions.
fn staging_for(path: &Path) -> io::Result<TempDir> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    tempfile::tempdir_in(folder)
}

/// Has `contents` write a file, and moves it to `path` once it is on disk.
pub(crate) fn replace_file(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let replace = || {
        let staging = staging_for(path)?;
        let new = staging.path().join("new");
        write_synced(&new, contents)?;
        if let Ok(old) = fs::metadata(path) {
            fs::set_permissions(&new, old.permissions())?;
        }
        fs::rename(new, path)
    };
    replace().map_err(at(path))
}

/// The same for a folder. One that is there must be empty or pass `is_ours`, as all of it goes.
pub(super) fn replace_folder(
    path: &Path,
    is_ours: impl Fn(&Path) -> bool,
    contents: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), Error> {
    let replace = || {
        let exists = path.exists();
        if exists && !is_ours(path) && fs::read_dir(path)?.next().is_some() {
            return Err(io::Error::other("it holds files that this crate did not write"));
        }
        let staging = staging_for(path)?;
        let [new, old] = ["new", "old"].map(|name| staging.path().join(name));
        contents(&new)?;
        if exists {
            fs::rename(path, &old)?;
        }
        fs::rename(new, path).inspect_err(|_| _ = fs::rename(old, path))
    };
    replace().map_err(at(path))
}

/// Has `contents` write each of `names`, by its position, and moves them into `folder` once all
/// are on disk.
pub(super) fn replace_files(
    folder: &Path,
    names: &[String],
    settings: &Settings,
    contents: impl Fn(usize, &mut dyn Write) -> io::Result<()> + Sync,
) -> Result<(), Error> {
    let staging = staging_for(&folder.join("any")).map_err(at(folder))?;
    let stage =
        |file: usize| write_synced(&staging.path().join(&names[file]), |out| contents(file, out));
    for (name, staged) in names.iter().zip(settings.map(0..names.len(), stage)) {
        staged.map_err(at(&folder.join(name)))?;
    }
    names.iter().try_for_each(|name| {
        let path = folder.join(name);
        fs::rename(staging.path().join(name), &path).map_err(at(&path))
    })
}
