//! Reads an SQLite store.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, ErrorCode, OpenFlags, Params};

use super::{FILE, beside, connect, exists, failed, format, has_log, head};
use crate::checksum::{Chain, Checksum};
use crate::view::{PAGE_BYTES, PAGE_ROWS, StoredRow, StoredValue, View, select};
use crate::{FIRST_FORMAT, Piece, Row, Saved, StoreError, stored};

pub(crate) struct Reader {
    connection: Mutex<Connection>,
    pub(super) file: PathBuf,
    pub(super) place: String,
    /// Once it is true, it stays so.
    has_checksums: AtomicBool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let file = locate(path)?;
        // Read before the journal, which a running world may take further meanwhile.
        let written = head::read(&file);
        let reader = Self::read_only(file, "")?;
        reader.check_whole(written).map(|()| reader)
    }

    /// A view of one moment, of a file that may have been cut short or have lost its log.
    pub fn open_damaged(path: &Path) -> Result<Self, StoreError> {
        // Without this pragma, SQLite refuses a file that is shorter than its header says.
        Self::read_only(locate(path)?, "PRAGMA writable_schema = ON; BEGIN")
    }

    pub(super) fn over(connection: Connection, file: PathBuf, place: String) -> Self {
        Self { connection: Mutex::new(connection), file, place, has_checksums: AtomicBool::new(false) }
    }

    fn read_only(file: PathBuf, setup: &str) -> Result<Self, StoreError> {
        let place = file.display().to_string();
        let begin = |connection: Connection| {
            connection.execute_batch(setup).map_err(failed(&place))?;
            format(&connection, &place).map(|_| connection)
        };
        let connection = match begin(connect(&file, OpenFlags::SQLITE_OPEN_READ_ONLY, &place)?) {
            // A stopped world's file wants a -shm file beside it, which a read-only folder cannot take.
            Err(StoreError::Sqlite { cause, .. })
                if matches!(cause.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
                    && !has_log(&file) =>
            {
                begin(connect_immutable(&file).map_err(failed(&place))?)?
            }
            connection => connection?,
        };
        Ok(Self::over(connection, file, place))
    }

    /// The file must be whole, and its journal must reach the position that was `written`.
    pub(super) fn check_whole(&self, written: Option<u64>) -> Result<(), StoreError> {
        let damaged = |why: String| Err(StoreError::damaged(&self.place, Piece::Store, why));
        let page = self.numbers(&["SELECT page_size FROM pragma_page_size".into()])?[0];
        let page = page.map_or(1, i64::unsigned_abs);
        if !self.file.metadata().map_err(StoreError::at(&self.file))?.len().is_multiple_of(page) {
            return damaged("its file has been cut short".into());
        }
        let Some(written) = written else {
            let in_use = [format!("SELECT 1 FROM checksum WHERE name = '{}'", head::IN_USE)];
            let is_parted =
                self.has_checksums()? && self.numbers(&in_use)?[0].is_some() && !has_log(&self.file);
            // A world that has only just begun to write has made its record by now.
            if is_parted && head::read(&self.file).is_none() {
                return damaged("its world did not stop cleanly, and its -wal file is missing".into());
            }
            return Ok(());
        };
        match (self as &dyn View).bounds()?.head {
            head if head < written => damaged(format!(
                "its story had reached position {written}, and now ends at {head}, so its -wal file is lost or damaged, or this is an older copy"
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives `each` the rows, for as long as it returns true.
    fn scan(
        &self,
        query: &str,
        parameters: impl Params,
        mut each: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<bool>,
    ) -> Result<(), StoreError> {
        let connection = self.connection();
        let scan = || {
            let mut query = connection.prepare_cached(query)?;
            let mut rows = query.query(parameters)?;
            while rows.next()?.map_or(Ok(false), &mut each)? {}
            Ok(())
        };
        scan().map_err(failed(&self.place))
    }

    fn positions(&self, query: &str) -> Result<Vec<(String, u64)>, StoreError> {
        let mut positions = Vec::new();
        self.scan(query, [], |row| {
            // A damaged name is listed too, so that it hides no other.
            let name = String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into();
            positions.push((name, position(row.get(1)?)));
            Ok(true)
        })?;
        Ok(positions)
    }
}

impl View for Reader {
    fn place(&self) -> &str {
        &self.place
    }

    fn freeze(&self) -> Result<Box<dyn View>, StoreError> {
        // The first read fixes the moment.
        Ok(Box::new(Self::read_only(self.file.clone(), "BEGIN")?))
    }

    fn has_checksums(&self) -> Result<bool, StoreError> {
        let has_checksums = self.has_checksums.load(Ordering::Relaxed)
            || format(&self.connection(), &self.place)? > FIRST_FORMAT;
        self.has_checksums.fetch_or(has_checksums, Ordering::Relaxed);
        Ok(has_checksums)
    }

    fn schema(&self) -> &'static str {
        "main"
    }

    fn start_query(&self) -> Result<&'static str, StoreError> {
        let has_table = self.has_checksums()?
            || self.numbers(&["SELECT 1 FROM sqlite_schema WHERE name = 'trimmed'".into()])?[0].is_some();
        Ok(if has_table { "SELECT max(position) FROM trimmed" } else { "0" })
    }

    fn numbers(&self, expressions: &[String]) -> Result<Vec<Option<i64>>, StoreError> {
        let numbers =
            |row: &rusqlite::Row<'_>| (0..expressions.len()).map(|column| row.get(column)).collect();
        let connection = self.connection();
        let mut query = connection.prepare_cached(&select(expressions)).map_err(failed(&self.place))?;
        query.query_row([], numbers).map_err(failed(&self.place))
    }

    fn checkpoints(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.positions("SELECT character, position FROM checkpoint")
    }

    fn checksums(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.positions("SELECT name, position FROM checksum")
    }

    fn page(&self, after: u64, through: u64) -> Result<Vec<StoredRow>, StoreError> {
        let has_checksums = self.has_checksums()?;
        let query = format!(
            "SELECT position, is_event, entry{} FROM journal WHERE position > ? AND position <= ? ORDER BY position",
            if has_checksums { ", previous, checksum" } else { "" }
        );
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let scanned = self.scan(&query, [stored(after), stored(through)], |found| {
            let row = Row { position: position(found.get(0)?), is_event: found.get(1)?, json: found.get(2)? };
            let chain = if has_checksums {
                Some(Chain { previous: found.get(3)?, checksum: found.get(4)? })
            } else {
                None
            };
            bytes += rows.push_mut(StoredRow { row, chain }).row.json.len();
            Ok(rows.len() < PAGE_ROWS && bytes <= PAGE_BYTES)
        });
        // The rows before a failure are good, and the next page meets it again.
        if rows.is_empty() { scanned.map(|()| rows) } else { Ok(rows) }
    }

    fn value(&self, character: Option<&str>, name: &str) -> Result<StoredValue, StoreError> {
        let has_checksums = self.has_checksums()?;
        let value = match character {
            Some(_) => "SELECT position, data FROM checkpoint WHERE character = ?1",
            None => "SELECT position, state FROM snapshot",
        };
        let checksum = match has_checksums {
            true => "SELECT position, value FROM checksum WHERE name = ?2",
            false => "SELECT NULL, NULL WHERE ?2 IS NULL",
        };
        let query = format!("SELECT a.*, b.* FROM (SELECT 1) LEFT JOIN ({value}) a LEFT JOIN ({checksum}) b");
        let mut value = StoredValue { saved: None, checksum: None, has_checksums };
        self.scan(&query, (character, name), |row| {
            if let Some(at) = row.get(0)? {
                value.saved =
                    Some(Saved { position: position(at), data: row.get_ref(1)?.as_bytes()?.into() });
            }
            if let Some(at) = row.get(2)? {
                value.checksum = Some(Checksum { position: position(at), value: row.get(3)? });
            }
            Ok(false)
        })?;
        Ok(value)
    }

    fn bytes(&self) -> Result<u64, StoreError> {
        let length = |suffix| beside(&self.file, suffix).metadata().map_or(0, |file| file.len());
        Ok(length("") + length("-wal"))
    }

    fn inspect_files(&self) -> Result<(), StoreError> {
        let report =
            self.connection().query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        match report.map_err(failed(&self.place))?.lines().last() {
            None | Some("ok") => Ok(()),
            Some(fault) => {
                Err(StoreError::damaged(&self.place, Piece::Store, format!("SQLite reports {fault:?}")))
            }
        }
    }
}

/// The file that `path` names, or that its folder holds.
fn locate(path: &Path) -> Result<PathBuf, StoreError> {
    let file = if path.is_file() { path.into() } else { path.join(FILE) };
    if exists(&file)? { Ok(file) } else { Err(StoreError::Missing(path.display().to_string())) }
}

/// A damaged position below 0 becomes one that no journal reaches.
fn position(stored: i64) -> u64 {
    stored.cast_unsigned()
}

fn connect_immutable(file: &Path) -> rusqlite::Result<Connection> {
    let path: String =
        file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
}
