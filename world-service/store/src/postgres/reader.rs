//! Reads a PostgreSQL store.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSqlOwned, Type};

use super::Database;
use super::fault::Fault;
use super::link::{Link, Parameters, allowance};
use super::schema::{self, Found, START};
use crate::checksum::{Chain, Checksum};
use crate::view::{PAGE_BYTES, PAGE_ROWS, StoredRow, StoredValue, View, select};
use crate::{FORMAT, Piece, Row, Saved, StoreError, loaded, stored};

/// For an answer of up to a page or two. A larger value is measured first, and given more time.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Reader {
    link: Link,
    /// Once it is true, it stays so.
    has_checksums: AtomicBool,
}

impl Reader {
    pub fn open(database: &Database) -> Result<Self, StoreError> {
        let reader = Self::over(Link::new(&database.address));
        reader.has_checksums().map(|_| reader)
    }

    pub(super) fn over(link: Link) -> Self {
        Self { link, has_checksums: AtomicBool::new(false) }
    }

    fn read(&self, query: impl Into<String>) -> Result<Vec<tokio_postgres::Row>, StoreError> {
        self.link.read(query, Vec::new(), PATIENCE).map_err(|fault| self.failed(fault))
    }

    /// The one row of `SELECT column, others FROM source`, however large `column` is.
    fn large(
        &self,
        (column, others, source): (&str, &str, &str),
        parameters: impl Fn() -> Parameters,
    ) -> Result<Option<tokio_postgres::Row>, StoreError> {
        let read = |value: String, patience| {
            let query = format!("SELECT {value}, {others}, octet_length({column}) AS bytes FROM {source}");
            self.link
                .read(query, parameters(), patience)
                .map(|mut rows| rows.pop())
                .map_err(|fault| self.failed(fault))
        };
        let Some(row) = read(if_small(column), PATIENCE)? else { return Ok(None) };
        match self.get::<Option<i32>>(&row, row.len() - 1)?.map_or(0, |bytes| bytes.unsigned_abs() as usize) {
            bytes if bytes > PAGE_BYTES => read(column.into(), PATIENCE + allowance(bytes)),
            _ => Ok(Some(row)),
        }
    }

    fn positions(&self, table: &str) -> Result<Vec<(String, u64)>, StoreError> {
        let rows = self.read(format!("SELECT name, position FROM troupe.{table}"))?;
        rows.iter().map(|row| Ok((self.get(row, 0)?, loaded(self.place(), self.get(row, 1)?)?))).collect()
    }

    fn get<T: FromSqlOwned>(&self, row: &tokio_postgres::Row, column: usize) -> Result<T, StoreError> {
        row.try_get(column)
            .map_err(|error| StoreError::damaged(self.place(), Piece::Store, Fault::from(error).why))
    }

    fn failed(&self, fault: Fault) -> StoreError {
        match fault.code {
            Some(
                SqlState::UNDEFINED_TABLE
                | SqlState::UNDEFINED_COLUMN
                | SqlState::CHARACTER_NOT_IN_REPERTOIRE,
            ) => StoreError::damaged(self.place(), Piece::Store, fault.why),
            _ => fault.at(self.place()),
        }
    }
}

impl View for Reader {
    fn place(&self) -> &str {
        self.link.place()
    }

    fn freeze(&self) -> Result<Box<dyn View>, StoreError> {
        let frozen = Self::over(self.link.pinned().map_err(|fault| fault.at(self.place()))?);
        frozen.read("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
        // A newer Troupe may have had the store since this reader was opened.
        frozen.has_checksums()?;
        Ok(Box::new(frozen))
    }

    fn has_checksums(&self) -> Result<bool, StoreError> {
        if self.has_checksums.load(Ordering::Relaxed) {
            return Ok(true);
        }
        let Found::Store(format) = schema::inspect(&self.link, PATIENCE)? else {
            return Err(StoreError::Missing(self.place().into()));
        };
        self.has_checksums.fetch_or(format == FORMAT, Ordering::Relaxed);
        Ok(format == FORMAT)
    }

    fn schema(&self) -> &'static str {
        "troupe"
    }

    fn start_query(&self) -> Result<&'static str, StoreError> {
        Ok(START)
    }

    fn numbers(&self, expressions: &[String]) -> Result<Vec<Option<i64>>, StoreError> {
        let row = self.read(select(expressions))?.pop();
        let row = row.ok_or_else(|| Fault::lasting("the answer was empty").at(self.place()))?;
        (0..expressions.len()).map(|column| self.get(&row, column)).collect()
    }

    fn checkpoints(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.positions("checkpoint")
    }

    fn checksums(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.positions("checksum")
    }

    fn page(&self, after: u64, through: u64) -> Result<Vec<StoredRow>, StoreError> {
        let has_checksums = self.has_checksums()?;
        let query = format!(
            "SELECT position, is_event, {}{} FROM (
                SELECT *, sum(octet_length(entry)) OVER (ORDER BY position) - octet_length(entry) AS earlier
                FROM troupe.journal WHERE position > {} AND position <= {}
                ORDER BY position LIMIT {PAGE_ROWS}
            ) page WHERE earlier <= {PAGE_BYTES} ORDER BY position",
            if_small("entry"),
            if has_checksums { ", previous, checksum" } else { "" },
            stored(after),
            stored(through),
        );
        let mut rows = Vec::new();
        for found in self.read(query)? {
            let position = loaded(self.place(), self.get(&found, 0)?)?;
            let json = match self.get(&found, 2)? {
                Some(json) => Some(json),
                None => {
                    let source = format!("troupe.journal WHERE position = {position}");
                    self.large(("entry", "position", &source), Vec::new)?
                        .map(|row| self.get(&row, 0))
                        .transpose()?
                }
            };
            // If it has just been trimmed, so has all before it, and the caller finds the hole.
            let Some(json) = json else { return Ok(Vec::new()) };
            let chain = match has_checksums {
                true => Some(Chain { previous: self.get(&found, 3)?, checksum: self.get(&found, 4)? }),
                false => None,
            };
            rows.push(StoredRow { row: Row { position, is_event: self.get(&found, 1)?, json }, chain });
        }
        Ok(rows)
    }

    fn value(&self, character: Option<&str>, name: &str) -> Result<StoredValue, StoreError> {
        let has_checksums = self.has_checksums()?;
        let (column, table) = match character {
            Some(_) => ("data", "checkpoint a ON a.name = $1"),
            None => ("state", "snapshot a ON true"),
        };
        let checksum = match has_checksums {
            true => "troupe.checksum b ON b.name = $2",
            false => "(SELECT 0::bigint AS position, 0::bigint AS value) b ON false",
        };
        let source = format!("(SELECT) one LEFT JOIN troupe.{table} LEFT JOIN {checksum}");
        let names = || -> Parameters {
            vec![(Box::new(character.map(String::from)), Type::TEXT), (Box::new(name.to_owned()), Type::TEXT)]
        };
        let mut value = StoredValue { saved: None, checksum: None, has_checksums };
        let Some(row) = self.large((column, "a.position, b.position, b.value", &source), names)? else {
            return Ok(value);
        };
        if let Some(position) = self.get(&row, 1)? {
            let data =
                if character.is_some() { self.get(&row, 0)? } else { self.get::<String>(&row, 0)?.into() };
            value.saved = Some(Saved { position: loaded(self.place(), position)?, data });
        }
        if let Some(position) = self.get(&row, 2)? {
            value.checksum =
                Some(Checksum { position: loaded(self.place(), position)?, value: self.get(&row, 3)? });
        }
        Ok(value)
    }

    fn bytes(&self) -> Result<u64, StoreError> {
        let query = "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
            WHERE relnamespace = 'troupe'::regnamespace AND relkind = 'r'";
        loaded(self.place(), self.numbers(&[query.into()])?[0].unwrap_or(0))
    }

    /// The server's files are its own to check.
    fn inspect_files(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

fn if_small(column: &str) -> String {
    format!("CASE WHEN octet_length({column}) <= {PAGE_BYTES} THEN {column} END")
}
