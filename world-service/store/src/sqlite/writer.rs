//! Writes an SQLite store.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior, params};

use super::{
    APPLICATION, FILE, PROBE_TABLE, TABLES, TRIMMED_TABLE, bounds, connect, failed, has_log, is_new, number,
};
use crate::backup::Source;
use crate::{Commit, FORMAT, PROBE_BYTES, StoreError, TRIM_ROWS, stored};

const LOCK: &str = "world.lock";

/// How long a stopping world waits for readers before it leaves its write-ahead log for the next start.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

pub(crate) struct Writer {
    connection: Connection,
    place: String,
    /// Until its first write the file is left exactly as it was, since the caller may yet refuse it.
    has_written: bool,
    /// Held for as long as this process lives, however it ends.
    _lock: File,
}

impl Writer {
    pub fn acquire(folder: &Path) -> Result<Self, StoreError> {
        fs::create_dir_all(folder).map_err(StoreError::at(folder))?;
        let lock = File::options().create(true).truncate(false).write(true).open(folder.join(LOCK));
        let lock = lock.map_err(StoreError::at(folder))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::Locked(folder.into()),
            TryLockError::Error(cause) => StoreError::at(folder)(cause),
        })?;
        let file = folder.join(FILE);
        let place = file.display().to_string();
        let connection = connect(&file, OpenFlags::default(), &place)?;
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log(&file)).map_err(failed(&place))?;
        // SQLite falls back to reading a file that it may not write.
        if connection.is_readonly(MAIN_DB).map_err(failed(&place))? {
            return Err(StoreError::at(&file)(ErrorKind::PermissionDenied.into()));
        }
        let is_new = is_new(&connection, &place)?;
        connection
            .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")
            .map_err(failed(&place))?;
        let mut writer = Self { connection, place, has_written: false, _lock: lock };
        if is_new {
            writer.transact(create)?;
        }
        Ok(writer)
    }

    pub fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        self.transact(|connection, place| write(connection, place, commit))
    }

    pub fn probe(&mut self) -> Result<(), StoreError> {
        let write =
            format!("{PROBE_TABLE} DELETE FROM probe; INSERT INTO probe VALUES (randomblob({PROBE_BYTES}))");
        self.transact(|connection, place| connection.execute_batch(&write).map_err(failed(place)))?;
        // The log may have had room left by a commit that failed, while the file itself cannot grow.
        self.connection
            .query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))
            .map_err(failed(&self.place))
    }

    pub fn trim(&mut self, through: u64) -> Result<u64, StoreError> {
        self.transact(|connection, place| {
            let old = bounds(connection, place)?;
            let query = "SELECT min(?1, (SELECT coalesce(min(position), 0) FROM snapshot),
                (SELECT coalesce(min(position), ?1) FROM checkpoint))";
            let wanted = through.min(old.head).min(old.start + TRIM_ROWS);
            let start = number(connection, place, query, [stored(wanted)])?;
            if start > old.start {
                start_at(connection, place, start)?;
            }
            Ok(start.max(old.start))
        })
    }

    pub fn fill(&mut self, source: &Source) -> Result<(), StoreError> {
        self.transact(|connection, place| fill(connection, place, source))
    }

    /// Moves the write-ahead log into the file, so that the file alone is the whole story. SQLite does
    /// that itself only if the last connection to close may write, and a reader may not.
    pub fn close(self) {
        let held_up = self.connection.busy_timeout(CLOSE_PATIENCE).and_then(|()| {
            self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
        });
        if !matches!(held_up, Ok(false)) {
            tracing::warn!("part of the story is still in {}-wal; keep the two files together", self.place);
        }
    }

    fn transact<T>(
        &mut self,
        work: impl FnOnce(&Connection, &str) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let Self { connection, place, has_written, .. } = self;
        if !*has_written {
            connection.execute_batch("PRAGMA journal_mode = WAL").map_err(failed(place))?;
            connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(failed(place))?;
            *has_written = true;
        }
        let transaction =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed(place))?;
        let result = work(&transaction, place)?;
        transaction.commit().map_err(failed(place))?;
        Ok(result)
    }
}

/// Makes a backup of an empty file. The caller syncs it, or throws it away, so it needs no log.
pub(crate) fn fill_new(file: &Path, place: &str, source: &Source) -> Result<(), StoreError> {
    let connection = connect(file, OpenFlags::default(), place)?;
    let begin = "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN";
    connection.execute_batch(begin).map_err(failed(place))?;
    create(&connection, place)?;
    fill(&connection, place, source)?;
    connection.execute_batch("COMMIT").map_err(failed(place))
}

fn create(connection: &Connection, place: &str) -> Result<(), StoreError> {
    let create = format!("{TABLES} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};");
    connection.execute_batch(&create).map_err(failed(place))
}

fn fill(connection: &Connection, place: &str, source: &Source) -> Result<(), StoreError> {
    if source.bounds.start > 0 {
        start_at(connection, place, source.bounds.start)?;
    }
    source.pour(&mut |commit| write(connection, place, commit))
}

fn start_at(connection: &Connection, place: &str, start: u64) -> Result<(), StoreError> {
    let trim = format!(
        "{TRIMMED_TABLE} DELETE FROM trimmed; INSERT INTO trimmed VALUES ({start});
        DELETE FROM journal WHERE position <= {start};"
    );
    connection.execute_batch(&trim).map_err(failed(place))
}

fn write(connection: &Connection, place: &str, commit: &Commit) -> Result<(), StoreError> {
    if let Some(first) = commit.rows.first() {
        let head = bounds(connection, place)?.head;
        if first.position != head + 1 {
            return Err(StoreError::Misplaced { place: place.into(), position: first.position, head });
        }
    }
    insert(connection, commit).map_err(failed(place))
}

fn insert(connection: &Connection, commit: &Commit) -> rusqlite::Result<()> {
    for row in &commit.rows {
        let mut insert = connection.prepare_cached("INSERT INTO journal VALUES (?, ?, ?)")?;
        insert.execute(params![stored(row.position), row.is_event, row.json])?;
    }
    for (character, saved) in commit.last_checkpoints() {
        let mut replace = connection.prepare_cached("INSERT OR REPLACE INTO checkpoint VALUES (?, ?, ?)")?;
        replace.execute(params![character, stored(saved.position), saved.data])?;
    }
    if let Some(snapshot) = &commit.snapshot {
        connection.execute("DELETE FROM snapshot", [])?;
        connection.execute(
            "INSERT INTO snapshot VALUES (?, ?)",
            params![stored(snapshot.position), snapshot.json],
        )?;
    }
    Ok(())
}
