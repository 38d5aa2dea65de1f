//! The format of a store in one SQLite file.

mod folder;
mod head;
mod reader;
mod writer;

use std::path::{Path, PathBuf};

pub(crate) use head::HEAD_SUFFIX;
pub(crate) use reader::Reader;
use rusqlite::ffi::SQLITE_IOERR_SHORT_READ;
use rusqlite::{Connection, ErrorCode, OpenFlags};
pub(crate) use writer::{Writer, create};

use crate::{FIRST_FORMAT, FORMAT, Piece, StoreError};

const FILE: &str = "journal.sqlite";

/// "Trup", which marks the file as ours.
const APPLICATION: i64 = 0x5472_7570;

/// Format 1.
const TABLES: &str = "
    CREATE TABLE journal (position INTEGER PRIMARY KEY, is_event INTEGER NOT NULL, entry TEXT NOT NULL) STRICT;
    CREATE TABLE snapshot (position INTEGER PRIMARY KEY, state TEXT NOT NULL) STRICT;
    CREATE TABLE checkpoint (character TEXT PRIMARY KEY, position INTEGER NOT NULL, data BLOB NOT NULL) STRICT;";

/// What format 2 adds. A file of format 1 has `trimmed` only if it has been trimmed.
const CHECKSUM_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS trimmed (position INTEGER NOT NULL) STRICT;
    ALTER TABLE journal ADD previous INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE journal ADD checksum INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE checksum (name TEXT PRIMARY KEY, position INTEGER NOT NULL, value INTEGER NOT NULL) STRICT;
    INSERT INTO checksum VALUES ('head', 0, 0);";

/// It is made when first needed.
const PROBE_TABLE: &str = "CREATE TABLE IF NOT EXISTS probe (filler BLOB NOT NULL) STRICT;";

/// One of the files that are kept next to `file`.
pub(crate) fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether part of the story is in the write-ahead log.
fn has_log(file: &Path) -> bool {
    beside(file, "-wal").metadata().is_ok_and(|log| log.len() > 0)
}

/// Whether there is a file. One that has been lost or emptied is damage, and not room for a new story.
///
/// This comes before SQLite sees the file, because it deletes the log of an empty one.
fn exists(file: &Path) -> Result<bool, StoreError> {
    let damaged = |why| Err(StoreError::damaged(&file.display().to_string(), Piece::Store, why));
    // Looked at first, since a world that is making its store makes these last.
    let had_story = has_log(file) || head::read(file).is_some();
    match file.metadata() {
        Ok(found) if found.len() == 0 => damaged("its file is empty"),
        Ok(found) => Ok(found.is_file()),
        Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
            Err(StoreError::at(file)(cause))
        }
        Err(_) if had_story => damaged("its file is missing"),
        Err(_) => Ok(false),
    }
}

fn connect(file: &Path, flags: OpenFlags, place: &str) -> Result<Connection, StoreError> {
    // SQLite would take a relative path that starts with "file:" for a URI.
    let file = std::path::absolute(file).map_err(StoreError::at(file))?;
    Connection::open_with_flags(file, flags).map_err(failed(place))
}

/// The file's format, which must be one that this build can read.
fn format(connection: &Connection, place: &str) -> Result<i64, StoreError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    let marks = connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row));
    match marks.map_err(failed(place))? {
        (APPLICATION, format @ FIRST_FORMAT..=FORMAT, _) => Ok(format),
        (APPLICATION, format, _) if format > FORMAT => Err(StoreError::Newer { place: place.into(), format }),
        (0, 0, 0) => {
            Err(StoreError::damaged(place, Piece::Store, "it has no tables, so its -wal file may be lost"))
        }
        _ => Err(StoreError::Foreign(place.into())),
    }
}

fn failed(place: &str) -> impl Fn(rusqlite::Error) -> StoreError {
    move |cause| match cause.sqlite_error_code() {
        // Our statements are sound, so one that does not compile or fit has met damaged tables or values.
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            let why = match cause {
                rusqlite::Error::SqlInputError { msg, .. } => msg,
                cause => cause.to_string(),
            };
            StoreError::damaged(place, Piece::Store, why.escape_debug().to_string())
        }
        Some(_)
            if cause
                .sqlite_error()
                .is_some_and(|error| error.extended_code.get() == SQLITE_IOERR_SHORT_READ) =>
        {
            StoreError::damaged(place, Piece::Store, "its file has been cut short")
        }
        Some(_) => StoreError::Sqlite { place: place.into(), cause },
    }
}
