//! Writes an SQLite store.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, MAIN_DB, OpenFlags, params};

use super::folder::{Held, check_local, make_private, open_private};
use super::head::{self, HEAD_SUFFIX, HeadFile, IN_USE};
use super::{
    APPLICATION, CHECKSUM_TABLES, FILE, PROBE_TABLE, Reader, TABLES, beside, connect, exists, failed, format,
    has_log,
};
use crate::backup::Source;
use crate::batch::Batch;
use crate::checksum::{Checksum, HEAD};
use crate::view::View;
use crate::writer::Engine;
use crate::{FORMAT, PROBE_BYTES, StoreError, stored};

const LOCK: &str = "world.lock";

/// How long a stopping world waits for readers before it leaves its write-ahead log for the next start.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

pub(crate) struct Writer {
    /// Its connection may write.
    store: Reader,
    /// It is opened for the first write. Until then the files are left exactly as they were, since the
    /// caller may yet refuse them.
    head_file: Option<HeadFile>,
    is_marked_in_use: bool,
    held: Vec<Held>,
    /// Held for as long as this process lives, however it ends.
    _lock: File,
}

impl Writer {
    pub fn acquire(folder: &Path) -> Result<Self, StoreError> {
        fs::create_dir_all(folder).map_err(StoreError::at(folder))?;
        check_local(folder)?;
        let lock = open_private(&folder.join(LOCK)).map_err(StoreError::at(folder))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::Locked(folder.into()),
            TryLockError::Error(cause) => StoreError::at(folder)(cause),
        })?;
        let file = folder.join(FILE);
        if !exists(&file)? {
            create(&file, None)?;
        }
        let place = file.display().to_string();
        let connection = connect(&file, OpenFlags::SQLITE_OPEN_READ_WRITE, &place)?;
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log(&file)).map_err(failed(&place))?;
        // SQLite falls back to reading a file that it may not write.
        if connection.is_readonly(MAIN_DB).map_err(failed(&place))? {
            return Err(StoreError::at(&file)(ErrorKind::PermissionDenied.into()));
        }
        format(&connection, &place)?;
        let held = vec![Held::new(file.clone(), false)?, Held::new(folder.join(LOCK), true)?];
        let store = Reader::over(connection, file, place);
        store.check_whole(head::read(&store.file))?;
        run(&store, "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok(Self { store, head_file: None, is_marked_in_use: false, held, _lock: lock })
    }

    /// `work` returns the journal's new end, if it has one.
    fn transact<T: Into<Option<Checksum>> + Copy>(
        &mut self,
        work: impl FnOnce(&Reader) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut head_file = match self.head_file.take() {
            Some(opened) => opened,
            None => self.begin_writing()?,
        };
        let done = run(&self.store, "BEGIN IMMEDIATE")
            .and_then(|()| work(&self.store))
            .and_then(|result| run(&self.store, "COMMIT").map(|()| result));
        if done.is_err() {
            // After some errors SQLite has rolled back by itself.
            let _ = run(&self.store, "ROLLBACK");
        }
        let recorded = match done.as_ref().ok().and_then(|result| (*result).into()) {
            Some(head) => head_file.write(head.position),
            None => Ok(()),
        };
        self.head_file = Some(head_file);
        // A commit to a file that has been deleted succeeds, and is lost.
        self.check()?;
        recorded.map_err(StoreError::at(&beside(&self.store.file, HEAD_SUFFIX)))?;
        let result = done?;
        if !self.is_marked_in_use && result.into().is_some() {
            run(&self.store, &format!("INSERT OR REPLACE INTO checksum VALUES ('{IN_USE}', 0, 0)"))?;
            self.is_marked_in_use = true;
            self.move_log()?;
        }
        Ok(result)
    }

    /// Moves as much of the log into the file as readers allow.
    fn move_log(&self) -> Result<(), StoreError> {
        let moved = self.store.connection().query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()));
        moved.map_err(failed(&self.store.place))
    }

    /// If this fails, the record of the journal's head still shows that it is whole.
    fn unmark(&mut self) {
        self.is_marked_in_use = false;
        let _ = run(&self.store, &format!("DELETE FROM checksum WHERE name = '{IN_USE}'"));
    }

    fn begin_writing(&mut self) -> Result<HeadFile, StoreError> {
        self.check()?;
        let Reader { file, place, .. } = &self.store;
        let connection = self.store.connection();
        let mode = connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get::<_, String>(0));
        if mode.map_err(failed(place))? != "wal" {
            return Err(StoreError::Remote {
                folder: file.with_file_name(""),
                kind: "it has no shared memory".into(),
            });
        }
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(failed(place))?;
        // The first read opens the log.
        format(&connection, place)?;
        self.held.push(Held::new(beside(file, "-wal"), true)?);
        HeadFile::open(file).map_err(StoreError::at(&beside(file, HEAD_SUFFIX)))
    }
}

impl Engine for Writer {
    fn view(&self) -> &dyn View {
        &self.store
    }

    fn epoch(&self) -> u64 {
        0
    }

    fn check(&self) -> Result<(), StoreError> {
        self.held.iter().try_for_each(Held::check)
    }

    fn write(&mut self, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.transact(|store| write(store, batch).map(|()| batch.head)).map(drop)
    }

    fn fill(&mut self, source: &Source<'_>) -> Result<Checksum, StoreError> {
        self.transact(|store| source.pour(&mut |batch| write(store, batch)))
    }

    fn migrate(&mut self) -> Result<Checksum, StoreError> {
        let head = self.transact(|store| {
            run(store, CHECKSUM_TABLES)?;
            let head = Source::to_migrate(store)?.pour(&mut |batch| write(store, batch))?;
            run(store, &format!("PRAGMA user_version = {FORMAT}")).map(|()| head)
        })?;
        // Format 1 let everybody on the machine read them.
        ["", "-wal", "-shm"].iter().for_each(|suffix| make_private(&beside(&self.store.file, suffix)));
        Ok(head)
    }

    fn probe(&mut self) -> Result<(), StoreError> {
        let write =
            format!("{PROBE_TABLE} DELETE FROM probe; INSERT INTO probe VALUES (randomblob({PROBE_BYTES}))");
        self.transact(|store| run(store, &write).map(|()| None))?;
        // The log may have had room left by a commit that failed, while the file itself cannot grow.
        self.move_log()
    }

    /// Moves the write-ahead log into the file, so that the file alone is the whole story. SQLite does
    /// that itself only if the last connection to close may write, and a reader may not.
    fn close(mut self: Box<Self>) {
        if self.check().is_err() {
            // The names may be another world's by now, and closing would delete its log.
            let _ = self.store.connection().set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
            return;
        }
        self.unmark();
        let connection = self.store.connection();
        let held_up = connection.busy_timeout(CLOSE_PATIENCE).and_then(|()| {
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
        });
        if !matches!(held_up, Ok(false)) {
            tracing::warn!("part of the story is still in {}-wal; keep the files together", self.store.place);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.is_marked_in_use && self.check().is_ok() {
            self.unmark();
        }
    }
}

/// Makes a store that is empty or holds `source`. It appears whole or not at all, and only its owner can read it.
pub(crate) fn create(file: &Path, source: Option<&Source<'_>>) -> Result<(), StoreError> {
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let partial = tempfile::Builder::new().prefix(".troupe-").suffix(".partial").tempfile_in(folder);
    let (partial, place) = (partial.map_err(StoreError::at(file))?, file.display().to_string());
    let store = Reader::over(connect(partial.path(), OpenFlags::default(), &place)?, file.into(), place);
    // It is synced below, or else thrown away, so it needs no log.
    run(&store, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN")?;
    let marks = format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}");
    run(&store, &format!("{TABLES} {CHECKSUM_TABLES} {marks}"))?;
    if let Some(source) = source {
        source.pour(&mut |batch| write(&store, batch))?;
    }
    run(&store, "COMMIT")?;
    drop(store);
    partial.as_file().sync_all().map_err(StoreError::at(file))?;
    partial.persist_noclobber(file).map_err(|refusal| match refusal.error.kind() {
        ErrorKind::AlreadyExists => StoreError::Exists(file.into()),
        _ => StoreError::at(file)(refusal.error),
    })?;
    #[cfg(unix)]
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(StoreError::at(folder))?;
    Ok(())
}

fn run(store: &Reader, statements: &str) -> Result<(), StoreError> {
    store.connection().execute_batch(statements).map_err(failed(&store.place))
}

fn write(store: &Reader, batch: &Batch<'_>) -> Result<(), StoreError> {
    let (connection, Checksum { position, value }) = (store.connection(), batch.follows);
    let query =
        connection.prepare_cached("SELECT 1 FROM checksum WHERE name = ? AND position = ? AND value = ?");
    match query
        .and_then(|mut query| query.exists((HEAD, stored(position), value)))
        .map_err(failed(&store.place))?
    {
        true => insert(&connection, batch).map_err(failed(&store.place)),
        false => Err(batch.mismatch(&store.place)),
    }
}

fn insert(connection: &Connection, batch: &Batch<'_>) -> rusqlite::Result<()> {
    if let Some(start) = batch.start {
        connection.execute_batch(&format!(
            "DELETE FROM trimmed; INSERT INTO trimmed VALUES ({start}); DELETE FROM journal WHERE position <= {start}"
        ))?;
    }
    for (row, chain) in &batch.rows {
        let mut insert = connection.prepare_cached(
            "INSERT INTO journal VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET previous = ?4, checksum = ?5",
        )?;
        insert.execute(params![
            stored(row.position),
            row.is_event,
            row.json,
            chain.previous,
            chain.checksum
        ])?;
    }
    for (character, saved) in &batch.checkpoints {
        let mut replace = connection.prepare_cached("INSERT OR REPLACE INTO checkpoint VALUES (?, ?, ?)")?;
        replace.execute(params![character, stored(saved.position), saved.data])?;
    }
    if let Some(snapshot) = batch.snapshot {
        connection.execute("DELETE FROM snapshot", [])?;
        connection.execute(
            "INSERT INTO snapshot VALUES (?, ?)",
            params![stored(snapshot.position), snapshot.json],
        )?;
    }
    for (name, checksum) in batch.checksums() {
        let mut replace = connection.prepare_cached(
            "INSERT INTO checksum VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET position = ?2, value = ?3",
        )?;
        replace.execute(params![name, stored(checksum.position), checksum.value])?;
    }
    Ok(())
}
