//! Reads a PostgreSQL store.

use std::time::Duration;

use tokio_postgres::types::{FromSqlOwned, Type};

use super::Database;
use super::fault::Fault;
use super::link::{Link, Parameters, allowance};
use super::schema::{self, Found, HEAD, START};
use crate::view::{PAGE_BYTES, PAGE_ROWS, View};
use crate::{Bounds, Row, Saved, Snapshot, StoreError, loaded, stored};

/// For an answer of up to a page or two. A larger value is measured first, and given more time.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Reader(Link);

impl Reader {
    pub fn open(database: &Database) -> Result<Self, StoreError> {
        let link = Link::new(&database.address);
        match schema::inspect(&link, PATIENCE)? {
            Found::Store => Ok(Self(link)),
            Found::Nothing | Found::EmptySchema => Err(StoreError::Missing(link.place().into())),
        }
    }

    fn read(&self, query: impl Into<String>) -> Result<Vec<tokio_postgres::Row>, StoreError> {
        self.0.read(query, Vec::new(), PATIENCE).map_err(|fault| fault.at(self.place()))
    }

    /// The position and `column` of the one row of `source`, however large it is.
    fn value<T: FromSqlOwned>(
        &self,
        column: &str,
        source: &str,
        parameters: impl Fn() -> Parameters,
    ) -> Result<Option<(u64, T)>, StoreError> {
        let read = |columns: String, patience| {
            let rows =
                self.0.read(format!("SELECT position, {columns} FROM {source}"), parameters(), patience);
            rows.map(|mut rows| rows.pop()).map_err(|fault| fault.at(self.place()))
        };
        let Some(mut row) = read(format!("{}, octet_length({column})", if_small(column)), PATIENCE)? else {
            return Ok(None);
        };
        let bytes = self.get::<i32>(&row, 2)?.unsigned_abs() as usize;
        if bytes > PAGE_BYTES {
            let Some(whole) = read(column.into(), PATIENCE + allowance(bytes))? else { return Ok(None) };
            row = whole;
        }
        Ok(Some((self.number(&row, 0)?, self.get(&row, 1)?)))
    }

    /// The one row of an aggregate.
    fn summary(&self, query: String) -> Result<tokio_postgres::Row, StoreError> {
        self.read(query)?.pop().ok_or_else(|| Fault::lasting("the answer was empty").at(self.place()))
    }

    fn get<T: FromSqlOwned>(&self, row: &tokio_postgres::Row, column: usize) -> Result<T, StoreError> {
        row.try_get(column)
            .map_err(|error| StoreError::damaged(self.place(), "the store", Fault::from(error).why))
    }

    fn number(&self, row: &tokio_postgres::Row, column: usize) -> Result<u64, StoreError> {
        loaded(self.place(), self.get(row, column)?)
    }
}

impl View for Reader {
    fn place(&self) -> &str {
        self.0.place()
    }

    fn freeze(&self) -> Result<Box<dyn View>, StoreError> {
        let frozen = Self(self.0.pinned().map_err(|fault| fault.at(self.place()))?);
        frozen.read("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
        // A newer Troupe may have had the store since this reader was opened.
        schema::inspect(&frozen.0, PATIENCE)?;
        Ok(Box::new(frozen))
    }

    fn bounds(&self) -> Result<Bounds, StoreError> {
        let row = self.summary(format!("SELECT {START}, {HEAD}"))?;
        Ok(Bounds { start: self.number(&row, 0)?, head: self.number(&row, 1)? })
    }

    fn page(&self, after: u64, through: u64, only_events: bool) -> Result<Vec<Row>, StoreError> {
        let query = format!(
            "SELECT position, is_event, {} FROM (
                SELECT *, sum(octet_length(entry)) OVER (ORDER BY position) - octet_length(entry) AS earlier
                FROM troupe.journal WHERE {} AND (is_event OR NOT {only_events})
                ORDER BY position LIMIT {PAGE_ROWS}
            ) page WHERE earlier <= {PAGE_BYTES} ORDER BY position",
            if_small("entry"),
            range(after, through),
        );
        let mut rows = Vec::new();
        for row in self.read(query)? {
            let position = self.number(&row, 0)?;
            let json = match self.get(&row, 2)? {
                Some(json) => Some(json),
                None => {
                    let source = format!("troupe.journal WHERE position = {position}");
                    self.value("entry", &source, Vec::new)?.map(|(_, json)| json)
                }
            };
            // If it has just been trimmed, so has all before it, and the caller finds the hole.
            let Some(json) = json else { return Ok(Vec::new()) };
            rows.push(Row { position, is_event: self.get(&row, 1)?, json });
        }
        Ok(rows)
    }

    fn count(&self, after: u64, through: u64) -> Result<u64, StoreError> {
        self.number(
            &self.summary(format!("SELECT count(*) FROM troupe.journal WHERE {}", range(after, through)))?,
            0,
        )
    }

    fn snapshot(&self) -> Result<Option<Snapshot>, StoreError> {
        Ok(self
            .value("state", "troupe.snapshot", Vec::new)?
            .map(|(position, json)| Snapshot { position, json }))
    }

    fn checkpoint(&self, character: &str) -> Result<Option<Saved>, StoreError> {
        let name = || -> Parameters { vec![(Box::new(character.to_owned()), Type::TEXT)] };
        let saved = self.value("data", "troupe.checkpoint WHERE name = $1", name)?;
        Ok(saved.map(|(position, data)| Saved { position, data }))
    }

    fn checkpoint_positions(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let rows = self.read("SELECT name, position FROM troupe.checkpoint")?;
        rows.iter().map(|row| Ok((self.get(row, 0)?, self.number(row, 1)?))).collect()
    }
}

fn if_small(column: &str) -> String {
    format!("CASE WHEN octet_length({column}) <= {PAGE_BYTES} THEN {column} END")
}

fn range(after: u64, through: u64) -> String {
    format!("position > {} AND position <= {}", stored(after), stored(through))
}
