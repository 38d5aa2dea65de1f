//! Keeps a process's reading of packs within one folder, for a server that loads them for somebody else.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// From now on, no file of a pack or a character is read from outside `folder`. It cannot be undone or changed.
pub fn confine(folder: &Path) -> io::Result<()> {
    FOLDER.set(folder.canonicalize()?).map_err(|_| io::Error::other("this process is confined already"))
}

/// Why `path` may not be opened, if it may not. A path to nothing is judged by the part of it that exists.
pub(crate) fn objection(path: &Path) -> Option<&'static str> {
    let folder = FOLDER.get()?;
    let whole = std::path::absolute(path).unwrap_or_default();
    let real = whole.ancestors().find_map(|part| part.canonicalize().ok());
    if !real.is_some_and(|real| real.starts_with(folder)) {
        return Some("it is not within the server's folder");
    }
    // To open a pipe would be to wait for ever.
    (path.exists() && !path.is_file() && !path.is_dir()).then_some("it is not a file or a folder")
}
