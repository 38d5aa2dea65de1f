//! Reads a journal, while its world runs or after.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde::de::DeserializeOwned;
use troupe_model::{Checkpoint, Id, Position};
use troupe_world::{Entry, State};

use super::{FILE, StoreError, database, is_new, stored};

/// A page ends at the first of these limits, which keeps it well within one gRPC message.
const PAGE_ENTRIES: usize = 512;
const PAGE_BYTES: usize = 1 << 20;

/// It sees only what is committed, and never holds up the writer. Clones share one connection.
#[derive(Clone)]
pub struct Reader(Arc<(Mutex<Connection>, PathBuf)>);

impl Reader {
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(FILE);
        if !path.is_file() {
            return Err(StoreError::Missing(folder.into()));
        }
        let connection =
            Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(database(&path))?;
        if is_new(&connection, &path)? {
            return Err(StoreError::Missing(folder.into()));
        }
        Ok(Self(Arc::new((Mutex::new(connection), path))))
    }

    /// The last position.
    pub fn head(&self) -> Result<Position, StoreError> {
        self.with(|connection, path| {
            let last = connection
                .query_row("SELECT coalesce(max(position), 0) FROM journal", [], |row| row.get::<_, i64>(0));
            Ok(Position(last.map_err(database(path))? as u64))
        })
    }

    /// The first page of events after `after` and up to `through`, and the position that it reaches.
    pub fn events(&self, after: Position, through: Position) -> Result<(Vec<Entry>, Position), StoreError> {
        self.with(|connection, path| {
            let query = "SELECT position, entry FROM journal WHERE position > ? AND position <= ? AND is_event ORDER BY position";
            let mut query = connection.prepare_cached(query).map_err(database(path))?;
            let mut rows = query.query([stored(after), stored(through)]).map_err(database(path))?;
            let (mut entries, mut bytes, mut reached) = (Vec::<Entry>::new(), 0, through);
            while let Some(row) = rows.next().map_err(database(path))? {
                let position = entries.push_mut(decode(row, path, "entry", &mut bytes)?).position;
                if entries.len() == PAGE_ENTRIES || bytes > PAGE_BYTES {
                    reached = position;
                    break;
                }
            }
            check_unbroken(connection, path, after, reached)?;
            Ok((entries, reached))
        })
    }

    /// The world's state, from its snapshot or from the very first entry.
    pub fn state(&self, from_snapshot: bool) -> Result<State, StoreError> {
        self.with(|connection, path| {
            let transaction = connection.unchecked_transaction().map_err(database(path))?;
            Ok(rebuild(&transaction, path, from_snapshot)?.0)
        })
    }

    pub fn checkpoint(&self, character: &Id) -> Result<Option<Checkpoint>, StoreError> {
        self.with(|connection, path| {
            let query = "SELECT position, data FROM checkpoint WHERE character = ?";
            let read = |row: &rusqlite::Row<'_>| {
                Ok(Checkpoint { position: Position(row.get::<_, i64>(0)? as u64), data: row.get(1)? })
            };
            connection
                .prepare_cached(query)
                .and_then(|mut query| query.query_row([character.as_str()], read).optional())
                .map_err(database(path))
        })
    }

    fn with<T>(&self, read: impl FnOnce(&Connection, &Path) -> T) -> T {
        let (connection, path) = &*self.0;
        read(&connection.lock().unwrap_or_else(PoisonError::into_inner), path)
    }
}

/// Loading checks only what follows the snapshot, so a hole before it would be a silent gap in the story.
fn check_unbroken(
    connection: &Connection,
    path: &Path,
    after: Position,
    through: Position,
) -> Result<(), StoreError> {
    let count = connection
        .prepare_cached("SELECT count(*) FROM journal WHERE position > ? AND position <= ?")
        .and_then(|mut query| query.query_row([stored(after), stored(through)], |row| row.get::<_, i64>(0)))
        .map_err(database(path))?;
    if count as u64 == through.0.saturating_sub(after.0) {
        return Ok(());
    }
    let why = format!("an entry from {} to {through} is missing", after.0 + 1);
    Err(StoreError::Damaged { path: path.into(), what: "the journal".into(), why })
}

/// The state, and the position of the snapshot that it was built on.
pub(super) fn rebuild(
    connection: &Connection,
    path: &Path,
    from_snapshot: bool,
) -> Result<(State, Position), StoreError> {
    let mut state = State::default();
    let mut snapshots =
        connection.prepare("SELECT position, state FROM snapshot WHERE ?").map_err(database(path))?;
    if let Some(row) =
        snapshots.query([from_snapshot]).map_err(database(path))?.next().map_err(database(path))?
    {
        state = decode(row, path, "the snapshot at", &mut 0)?;
    }
    let snapshot = state.position;
    let mut entries = connection
        .prepare("SELECT position, entry FROM journal WHERE position > ? ORDER BY position")
        .map_err(database(path))?;
    let mut rows = entries.query([stored(snapshot)]).map_err(database(path))?;
    while let Some(row) = rows.next().map_err(database(path))? {
        let entry: Entry = decode(row, path, "entry", &mut 0)?;
        if entry.position.0 != state.position.0 + 1 {
            let why = format!("entry {} is missing", state.position.0 + 1);
            return Err(StoreError::Damaged { path: path.into(), what: "the journal".into(), why });
        }
        state.apply(&entry);
    }
    Ok((state, snapshot))
}

/// Reads a row of a position and its JSON, and adds its length to `bytes`.
fn decode<T: DeserializeOwned>(
    row: &rusqlite::Row<'_>,
    path: &Path,
    what: &str,
    bytes: &mut usize,
) -> Result<T, StoreError> {
    let position: i64 = row.get(0).map_err(database(path))?;
    let damaged =
        |why: String| StoreError::Damaged { path: path.into(), what: format!("{what} {position}"), why };
    let json =
        row.get_ref(1).map_err(database(path))?.as_str().map_err(|error| damaged(error.to_string()))?;
    *bytes += json.len();
    serde_json::from_str(json).map_err(|error| damaged(error.to_string()))
}
