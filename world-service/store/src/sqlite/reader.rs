//! Reads an SQLite store.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, ErrorCode, OpenFlags, Params, params};

use super::{FILE, bounds, connect, failed, has_log, is_new, number};
use crate::view::{PAGE_BYTES, PAGE_ROWS, View};
use crate::{Bounds, Row, Saved, Snapshot, StoreError, loaded, stored};

pub(crate) struct Reader {
    connection: Mutex<Connection>,
    file: PathBuf,
    place: String,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let file = if path.is_file() { path.into() } else { path.join(FILE) };
        let missing = || StoreError::Missing(path.display().to_string());
        match file.metadata() {
            Ok(found) if found.is_file() => {}
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                return Err(StoreError::at(path)(cause));
            }
            _ => return Err(missing()),
        }
        let place = file.display().to_string();
        let mut connection = connect(&file, OpenFlags::SQLITE_OPEN_READ_ONLY, &place)?;
        let mut is_empty = is_new(&connection, &place);
        // A stopped world's file wants a -shm file beside it, which a read-only folder cannot take.
        if let Err(StoreError::Sqlite { cause, .. }) = &is_empty
            && matches!(cause.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
            && !has_log(&file)
        {
            connection = connect_immutable(&file).map_err(failed(&place))?;
            is_empty = is_new(&connection, &place);
        }
        if is_empty? { Err(missing()) } else { Ok(Self { connection: Mutex::new(connection), file, place }) }
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives `each` the rows, whose first column is a position, for as long as it returns true.
    fn scan(
        &self,
        query: &str,
        parameters: impl Params,
        what: &str,
        mut each: impl FnMut(u64, &rusqlite::Row<'_>) -> rusqlite::Result<bool>,
    ) -> Result<(), StoreError> {
        let (connection, place) = (self.connection(), &self.place);
        let mut query = connection.prepare_cached(query).map_err(failed(place))?;
        let mut rows = query.query(parameters).map_err(failed(place))?;
        while let Some(row) = rows.next().map_err(failed(place))? {
            let position = loaded(place, row.get(0).map_err(failed(place))?)?;
            let damaged = |why: rusqlite::Error| {
                StoreError::damaged(place, format!("{what} {position}"), why.to_string())
            };
            if !each(position, row).map_err(damaged)? {
                break;
            }
        }
        Ok(())
    }
}

impl View for Reader {
    fn place(&self) -> &str {
        &self.place
    }

    fn freeze(&self) -> Result<Box<dyn View>, StoreError> {
        let frozen = Self::open(&self.file)?;
        // The first read fixes the moment.
        frozen.connection().execute_batch("BEGIN").map_err(failed(&self.place))?;
        Ok(Box::new(frozen))
    }

    fn bounds(&self) -> Result<Bounds, StoreError> {
        bounds(&self.connection(), &self.place)
    }

    fn page(&self, after: u64, through: u64, only_events: bool) -> Result<Vec<Row>, StoreError> {
        let query = "SELECT position, is_event, entry FROM journal
            WHERE position > ? AND position <= ? AND (is_event OR NOT ?) ORDER BY position";
        let (mut rows, mut bytes) = (Vec::new(), 0);
        self.scan(query, params![stored(after), stored(through), only_events], "entry", |position, row| {
            bytes += rows.push_mut(Row { position, is_event: row.get(1)?, json: row.get(2)? }).json.len();
            Ok(rows.len() < PAGE_ROWS && bytes <= PAGE_BYTES)
        })?;
        Ok(rows)
    }

    fn count(&self, after: u64, through: u64) -> Result<u64, StoreError> {
        let query = "SELECT count(*) FROM journal WHERE position > ? AND position <= ?";
        number(&self.connection(), &self.place, query, [stored(after), stored(through)])
    }

    fn snapshot(&self) -> Result<Option<Snapshot>, StoreError> {
        let mut snapshot = None;
        self.scan("SELECT position, state FROM snapshot", [], "the snapshot at", |position, row| {
            snapshot = Some(Snapshot { position, json: row.get(1)? });
            Ok(false)
        })?;
        Ok(snapshot)
    }

    fn checkpoint(&self, character: &str) -> Result<Option<Saved>, StoreError> {
        let (query, mut saved) = ("SELECT position, data FROM checkpoint WHERE character = ?", None);
        self.scan(query, [character], "the checkpoint at", |position, row| {
            saved = Some(Saved { position, data: row.get(1)? });
            Ok(false)
        })?;
        Ok(saved)
    }

    fn checkpoint_positions(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let mut positions = Vec::new();
        self.scan("SELECT position, character FROM checkpoint", [], "the checkpoint at", |position, row| {
            positions.push((row.get(1)?, position));
            Ok(true)
        })?;
        Ok(positions)
    }
}

fn connect_immutable(file: &Path) -> rusqlite::Result<Connection> {
    let path: String =
        file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
}
