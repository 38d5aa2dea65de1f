//! The format of a store in one SQLite file.

mod reader;
mod writer;

use std::path::{Path, PathBuf};

pub(crate) use reader::Reader;
use rusqlite::{Connection, OpenFlags};
pub(crate) use writer::{Writer, fill_new};

use crate::{Bounds, FORMAT, StoreError, loaded};

const FILE: &str = "journal.sqlite";

/// "Trup", which marks the file as ours.
const APPLICATION: i64 = 0x5472_7570;

const TABLES: &str = "
    CREATE TABLE journal (position INTEGER PRIMARY KEY, is_event INTEGER NOT NULL, entry TEXT NOT NULL) STRICT;
    CREATE TABLE snapshot (position INTEGER PRIMARY KEY, state TEXT NOT NULL) STRICT;
    CREATE TABLE checkpoint (character TEXT PRIMARY KEY, position INTEGER NOT NULL, data BLOB NOT NULL) STRICT;";

/// These two are made when first needed, so a file of format 1 may lack them.
const TRIMMED_TABLE: &str = "CREATE TABLE IF NOT EXISTS trimmed (position INTEGER NOT NULL) STRICT;";
const PROBE_TABLE: &str = "CREATE TABLE IF NOT EXISTS probe (filler BLOB NOT NULL) STRICT;";

/// One of the files that SQLite keeps next to `file`.
pub(crate) fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether part of the story is in the write-ahead log.
fn has_log(file: &Path) -> bool {
    beside(file, "-wal").metadata().is_ok_and(|log| log.len() > 0)
}

fn connect(file: &Path, flags: OpenFlags, place: &str) -> Result<Connection, StoreError> {
    // SQLite would take a relative path that starts with "file:" for a URI.
    let file = std::path::absolute(file).map_err(StoreError::at(file))?;
    Connection::open_with_flags(file, flags).map_err(failed(place))
}

/// Whether the file is empty. If not, it must be a journal that this build can read.
fn is_new(connection: &Connection, place: &str) -> Result<bool, StoreError> {
    // One statement, so that a journal that is being made is seen either before or after.
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    let marks = connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row));
    match marks.map_err(failed(place))? {
        (APPLICATION, FORMAT, _) => Ok(false),
        (APPLICATION, format, _) if format > FORMAT => Err(StoreError::Newer { place: place.into(), format }),
        (0, 0, 0) => Ok(true),
        _ => Err(StoreError::Foreign(place.into())),
    }
}

fn bounds(connection: &Connection, place: &str) -> Result<Bounds, StoreError> {
    let number = |query| number(connection, place, query, []);
    // The last row is read first: if a trim then empties the journal, `start` stands in for it.
    let last = number("SELECT coalesce(max(position), 0) FROM journal")?;
    let start = match number("SELECT count(*) FROM sqlite_schema WHERE name = 'trimmed'")? {
        0 => 0,
        _ => number("SELECT coalesce(max(position), 0) FROM trimmed")?,
    };
    Ok(Bounds { start, head: last.max(start) })
}

fn number(
    connection: &Connection,
    place: &str,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<u64, StoreError> {
    let mut query = connection.prepare_cached(query).map_err(failed(place))?;
    loaded(place, query.query_row(parameters, |row| row.get(0)).map_err(failed(place))?)
}

fn failed(place: &str) -> impl Fn(rusqlite::Error) -> StoreError {
    move |cause| StoreError::Sqlite { place: place.into(), cause }
}
