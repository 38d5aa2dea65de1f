//! The journal, its snapshot and the minds' checkpoints, in one SQLite file.

mod reader;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use reader::Reader;
use rusqlite::{Connection, params};
use troupe_model::{Checkpoint, Id, Position};
use troupe_world::{Entry, State};

const FILE: &str = "journal.sqlite";
const LOCK: &str = "world.lock";

/// The version of the tables, and of the JSON in them.
const FORMAT: i64 = 1;

/// "Trup", which marks the file as ours.
const APPLICATION: i64 = 0x5472_7570;

/// How long a stopping world waits for readers before it leaves its write-ahead log for the next start.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

const TABLES: &str = "
    CREATE TABLE journal (position INTEGER PRIMARY KEY, is_event INTEGER NOT NULL, entry TEXT NOT NULL) STRICT;
    CREATE TABLE snapshot (position INTEGER PRIMARY KEY, state TEXT NOT NULL) STRICT;
    CREATE TABLE checkpoint (character TEXT PRIMARY KEY, position INTEGER NOT NULL, data BLOB NOT NULL) STRICT;";

/// The one writer.
pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    /// The position of the stored snapshot.
    snapshot: Position,
    /// Held for as long as this process lives, however it ends.
    _lock: File,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error("{}: another world is running on this folder", .0.display())]
    Locked(PathBuf),
    #[error("{}: there is no journal here", .0.display())]
    Missing(PathBuf),
    #[error("{}: this is not a Troupe journal", .0.display())]
    Foreign(PathBuf),
    #[error("{}: this journal has format {format}, which needs a newer Troupe", path.display())]
    Newer { path: PathBuf, format: i64 },
    #[error("{}: {what} is damaged: {why}", path.display())]
    Damaged { path: PathBuf, what: String, why: String },
    #[error("{}: {cause}", path.display())]
    Database { path: PathBuf, cause: rusqlite::Error },
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let in_folder = |cause| StoreError::Folder { path: folder.into(), cause };
        fs::create_dir_all(folder).map_err(in_folder)?;
        let lock = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(folder.join(LOCK))
            .map_err(in_folder)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::Locked(folder.into()),
            TryLockError::Error(cause) => in_folder(cause),
        })?;
        let path = folder.join(FILE);
        let connection = Connection::open(&path).map_err(database(&path))?;
        // Checked before anything is written, so that a file that is not ours is left as it was.
        let is_new = is_new(&connection, &path)?;
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;";
        connection.execute_batch(pragmas).map_err(database(&path))?;
        if is_new {
            let create = format!(
                "BEGIN; {TABLES} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; COMMIT;"
            );
            connection.execute_batch(&create).map_err(database(&path))?;
        }
        Ok(Self { connection, path, snapshot: Position(0), _lock: lock })
    }

    /// The snapshot, with every later entry applied.
    pub fn load(&mut self) -> Result<State, StoreError> {
        let (state, snapshot) = reader::rebuild(&self.connection, &self.path, true)?;
        self.snapshot = snapshot;
        Ok(state)
    }

    /// One transaction, which has been fsynced when this returns. `state` is stored with it if
    /// `snapshot_every` entries have passed since the last snapshot.
    pub fn commit(
        &mut self,
        entries: &[Entry],
        checkpoints: &[(Id, Checkpoint)],
        state: &State,
        snapshot_every: u64,
    ) -> Result<(), StoreError> {
        if entries.is_empty() && checkpoints.is_empty() {
            return Ok(());
        }
        let snapshot = (state.position.0 - self.snapshot.0 >= snapshot_every).then_some(state);
        write(&mut self.connection, entries, checkpoints, snapshot).map_err(database(&self.path))?;
        self.snapshot = snapshot.map_or(self.snapshot, |state| state.position);
        Ok(())
    }

    /// Moves the write-ahead log into the file, so that the file alone is the whole story. SQLite does
    /// that itself only if the last connection to close may write, and a [`Reader`] may not.
    pub fn close(self) {
        let held_up = self.connection.busy_timeout(CLOSE_PATIENCE).and_then(|()| {
            self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
        });
        if !matches!(held_up, Ok(false)) {
            tracing::warn!(
                "part of the story is still in {}-wal; keep the two files together",
                self.path.display()
            );
        }
    }
}

/// Commits the entries that `change` gives for a story that is not running.
pub fn amend<E: From<StoreError>>(
    folder: &Path,
    change: impl FnOnce(State) -> Result<Vec<Entry>, E>,
) -> Result<(), E> {
    // Opening a store would make one.
    drop(Reader::open(folder)?);
    let mut store = Store::open(folder)?;
    let entries = change(store.load()?)?;
    write(&mut store.connection, &entries, &[], None).map_err(database(&store.path))?;
    store.close();
    Ok(())
}

fn write(
    connection: &mut Connection,
    entries: &[Entry],
    checkpoints: &[(Id, Checkpoint)],
    snapshot: Option<&State>,
) -> rusqlite::Result<()> {
    fn json(value: &impl serde::Serialize) -> rusqlite::Result<String> {
        serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
    let transaction = connection.transaction()?;
    for entry in entries {
        // The primary key refuses a position that is taken, so a second writer could change nothing.
        let mut insert = transaction.prepare_cached("INSERT INTO journal VALUES (?, ?, ?)")?;
        insert.execute(params![stored(entry.position), entry.happening().is_some(), json(entry)?])?;
    }
    for (character, Checkpoint { position, data }) in checkpoints {
        let mut replace = transaction.prepare_cached("INSERT OR REPLACE INTO checkpoint VALUES (?, ?, ?)")?;
        replace.execute(params![character.as_str(), stored(*position), data])?;
    }
    if let Some(state) = snapshot {
        transaction.execute("DELETE FROM snapshot", [])?;
        transaction
            .execute("INSERT INTO snapshot VALUES (?, ?)", params![stored(state.position), json(state)?])?;
    }
    transaction.commit()
}

fn stored(position: Position) -> i64 {
    position.0.try_into().unwrap_or(i64::MAX)
}

/// Whether the file is empty. If not, it must be a journal that this build can read.
fn is_new(connection: &Connection, path: &Path) -> Result<bool, StoreError> {
    let number =
        |query: &str| connection.query_row(query, [], |row| row.get::<_, i64>(0)).map_err(database(path));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION, FORMAT) => Ok(false),
        (APPLICATION, format) => Err(StoreError::Newer { path: path.into(), format }),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(true),
        _ => Err(StoreError::Foreign(path.into())),
    }
}

fn database(path: &Path) -> impl Fn(rusqlite::Error) -> StoreError {
    move |cause| StoreError::Database { path: path.into(), cause }
}
