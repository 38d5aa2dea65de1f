//! Reads a file that a user wrote as text. Packs, scripts, settings, keys and passwords all come through here.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Why a file could not be read. The caller adds the path. The message never quotes the file, which may
/// hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than {max_mib} MiB")]
    TooLarge { max_mib: u64 },
    #[error("line {line} is not {encoding} text; save the file as UTF-8")]
    NotText { line: usize, encoding: &'static str },
}

impl Error {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is removed, and line ends are left as they are.
pub fn read(path: &Path, max_mib: u64) -> Result<String, Error> {
    decode(path, max_mib, false)
}

/// As [`read`], but bytes that are not text become U+FFFD. It is for a language whose comments may be in any encoding.
pub fn read_lossy(path: &Path, max_mib: u64) -> Result<String, Error> {
    decode(path, max_mib, true)
}

fn decode(path: &Path, max_mib: u64, is_lossy: bool) -> Result<String, Error> {
    let (mut bytes, max_bytes) = (Vec::new(), max_mib << 20);
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::TooLarge { max_mib });
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // NUL is valid UTF-8, but no text file contains it.
    match text.find(|c| c == '\0' || (is_malformed && !is_lossy && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => {
            Err(Error::NotText { line: text[..at].matches('\n').count() + 1, encoding: encoding.name() })
        }
        None => Ok(text.into_owned()),
    }
}
