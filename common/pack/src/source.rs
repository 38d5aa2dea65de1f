//! Reads the files that people write, however their editors saved them.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

const MAX_FILE_BYTES: u64 = 64 << 20;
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
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.into(), text: if text.is_ascii() { text } else { text.nfc().collect() } }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| failed(path, cause))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(failed(path, format!("it is larger than {} MiB; split it", MAX_FILE_BYTES >> 20)));
        }
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        match text.find(|c| c == '\0' || (damaged && c == '\u{FFFD}')) {
            Some(at) => {
                let line = text[..at].matches('\n').count() + 1;
                Err(failed(
                    path,
                    format!("line {line} is not {} text; save the file as UTF-8", encoding.name()),
                ))
            }
            None => Ok(Self::new(path.display().to_string(), &text)),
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

fn walk(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(failed(folder, format!("folders nest more than {MAX_FOLDER_DEPTH} deep")));
    }
    for entry in fs::read_dir(folder).map_err(|cause| failed(folder, cause))? {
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

fn failed(path: &Path, why: impl ToString) -> ReadError {
    ReadError { path: path.into(), why: why.to_string() }
}
