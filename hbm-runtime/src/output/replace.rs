//! Replaces a set of files without ever leaving one half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Settings};

const BUFFER_BYTES: usize = 1 << 16;

/// Makes an I/O error name its file.
pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.to_owned(), source }
}

/// Has `contents` write each of `names`, by its position, and moves them into `folder` once all
/// are on disk.
pub(super) fn replace_files(
    folder: &Path,
    names: &[String],
    settings: &Settings,
    contents: impl Fn(usize, &mut dyn Write) -> io::Result<()> + Sync,
) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(at(folder))?;
    // A temporary folder, since a temporary file would keep its owner-only permissions.
    let staging = tempfile::tempdir_in(folder).map_err(at(folder))?;
    let stage = |file: usize| {
        let path = staging.path().join(&names[file]);
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?);
        contents(file, &mut out)?;
        out.into_inner()?.sync_all()
    };
    for (name, staged) in names.iter().zip(settings.map(0..names.len(), stage)) {
        staged.map_err(at(&folder.join(name)))?;
    }
    names.iter().try_for_each(|name| {
        let path = folder.join(name);
        fs::rename(staging.path().join(name), &path).map_err(at(&path))
    })
}
