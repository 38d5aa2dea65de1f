//! Reads the files that people write, however their editors saved them.

use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::confinement::objection;

const MAX_FILE_MIB: u64 = 64;
const MAX_FILES: usize = 10_000;

/// Also what stops a loop of links.
const MAX_FOLDER_DEPTH: usize = 16;

/// Troupe's own settings may lie in a pack's folder without being part of it.
const SETTINGS_FILE: &str = "troupe.toml";

/// A file's text, with `\n` for every line end and with composed accents.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// What messages call it.
    pub name: String,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct ReadError {
    pub path: PathBuf,
    pub why: String,
}

impl File {
    /// Normalises `text`. A program that read the text itself may have left a byte order mark on it.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.into(), text: if text.is_ascii() { text } else { text.nfc().collect() } }
    }

    pub fn read(path: &Path) -> Result<Self, ReadError> {
        Self::of(path, troupe_textfile::read(permitted(path)?, MAX_FILE_MIB))
    }

    /// As [`Self::read`], but bytes that are not UTF-8 become U+FFFD, for the file's reader to judge.
    pub fn read_lossy(path: &Path) -> Result<Self, ReadError> {
        Self::of(path, troupe_textfile::read_lossy(permitted(path)?, MAX_FILE_MIB))
    }

    fn of(path: &Path, read: Result<String, troupe_textfile::Error>) -> Result<Self, ReadError> {
        match read {
            Ok(text) => Ok(Self::new(path.display().to_string(), &text)),
            Err(error @ troupe_textfile::Error::TooLarge { .. }) => {
                Err(failed(path, format!("{error}; split it")))
            }
            Err(error) => Err(failed(path, error)),
        }
    }

    /// The TOML files in and below `folder`, sorted by path. Hidden files and editors' lock
    /// files are left out.
    pub fn list(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
        let mut found = Vec::new();
        walk(folder, 0, &mut found)?;
        found.sort();
        Ok(found)
    }
}

/// The identity of a pack's folder or file. The time of creation tells it from an earlier one with the same inode.
pub fn file_id(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    let created = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    // A file system that keeps no such time may report zero.
    (created > 0).then(|| format!("{inode}-{created}"))
}

fn walk(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(failed(folder, format!("folders nest more than {MAX_FOLDER_DEPTH} deep")));
    }
    for entry in fs::read_dir(permitted(folder)?).map_err(|cause| failed(folder, cause))? {
        let path = entry.map_err(|cause| failed(folder, cause))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.starts_with(['.', '~', '#']) || name == SETTINGS_FILE {
            continue;
        } else if path.is_dir() {
            walk(&path, depth + 1, found)?;
        } else if name.ends_with(".toml") {
            found.push(path);
        }
        if found.len() > MAX_FILES {
            return Err(failed(folder, format!("a pack may have at most {MAX_FILES} files")));
        }
    }
    Ok(())
}

fn permitted(path: &Path) -> Result<&Path, ReadError> {
    objection(path).map_or(Ok(path), |why| Err(failed(path, why)))
}

fn failed(path: &Path, why: impl ToString) -> ReadError {
    ReadError { path: path.into(), why: why.to_string() }
}
