//! Writes a PostgreSQL store. Each write is one statement, which does nothing unless the epoch is ours.

use std::time::Duration;

use tokio_postgres::types::{ToSql, Type};

use super::lease::{Lease, SUPERSEDED};
use super::link::{Link, Parameters, allowance};
use super::schema::{CHECKSUM_TABLES, START, number};
use super::{Database, Reader};
use crate::backup::Source;
use crate::batch::Batch;
use crate::checksum::{Checksum, HEAD};
use crate::view::View;
use crate::writer::Engine;
use crate::{Claim, FORMAT, PROBE_BYTES, StoreError, stored};

/// A trim is a short request for much work.
const TRIM_ALLOWANCE: Duration = Duration::from_secs(1);

pub(crate) struct Writer {
    link: Link,
    /// It reads through the same link.
    view: Reader,
    lease: Lease,
}

impl Writer {
    pub fn acquire(database: &Database, claim: &Claim) -> Result<Self, StoreError> {
        let (lease, link) = (Lease::acquire(&database.standby, claim)?, database.standby.take());
        Ok(Self { view: Reader::over(link.clone()), link, lease })
    }

    /// A transaction that spans several requests. If this process stalls in it, the server ends it after a lease.
    fn transact<T>(&self, work: impl FnOnce(&Link) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let link = self.link.pinned().map_err(|fault| fault.at(self.link.place()))?;
        self.run(&link, "BEGIN")?;
        self.fenced(&link, "nothing AS (SELECT) SELECT 0 FROM fence".into(), Vec::new(), Duration::ZERO)?;
        let result = work(&link)?;
        self.run(&link, "COMMIT").map(|()| result)
    }

    fn run(&self, link: &Link, statements: &str) -> Result<(), StoreError> {
        link.write(statements.into(), self.lease.length).map(drop).map_err(|fault| fault.at(link.place()))
    }

    fn write_on(&self, link: &Link, batch: &Batch<'_>) -> Result<(), StoreError> {
        let Statement { sql, values, bytes } = Statement::of(batch);
        let allowance = allowance(bytes) + batch.start.map_or(Duration::ZERO, |_| TRIM_ALLOWANCE);
        match self.fenced(link, sql, values, allowance)? {
            0 => Err(batch.mismatch(link.place())),
            _ => Ok(()),
        }
    }

    /// `statement` carries on a `WITH` that has defined `fence`, and selects one number from it.
    fn fenced(
        &self,
        link: &Link,
        mut statement: String,
        values: Parameters,
        allowance: Duration,
    ) -> Result<u64, StoreError> {
        self.check()?;
        statement.insert_str(0, &format!("WITH fence AS MATERIALIZED ({}), ", self.lease.fence()));
        match link.write_values(statement, values, self.lease.length + allowance) {
            Ok(Some(row)) => number(link.place(), row.first()),
            Ok(None) => Err(self.lease.lose(SUPERSEDED)),
            // It could still land, behind the back of a world that had reloaded. A new epoch rules that out.
            Err(fault) if fault.is_in_doubt => {
                Err(self.lease.lose(format!("a write went unanswered: {}", fault.why)))
            }
            Err(fault) => Err(fault.at(link.place())),
        }
    }
}

impl Engine for Writer {
    fn view(&self) -> &dyn View {
        &self.view
    }

    fn epoch(&self) -> u64 {
        self.lease.epoch
    }

    fn check(&self) -> Result<(), StoreError> {
        self.lease.check()
    }

    fn write(&mut self, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.write_on(&self.link, batch)
    }

    fn fill(&mut self, source: &Source<'_>) -> Result<Checksum, StoreError> {
        self.transact(|link| source.pour(&mut |batch| self.write_on(link, batch)))
    }

    fn migrate(&mut self) -> Result<Checksum, StoreError> {
        self.transact(|link| {
            self.run(link, CHECKSUM_TABLES)?;
            let view = Reader::over(link.clone());
            let head = Source::to_migrate(&view)?.pour(&mut |batch| self.write_on(link, batch))?;
            self.run(link, &format!("UPDATE troupe.format SET version = {FORMAT}")).map(|()| head)
        })
    }

    fn probe(&mut self) -> Result<(), StoreError> {
        let probe = format!(
            "written AS (UPDATE troupe.probe SET filler = repeat('.', {PROBE_BYTES}) FROM fence) SELECT 0 FROM fence"
        );
        self.fenced(&self.link, probe, Vec::new(), Duration::ZERO).map(drop)
    }

    fn close(self: Box<Self>) {
        self.lease.release();
    }

    fn abandon(self: Box<Self>) {
        self.close();
    }
}

/// A batch as SQL. It selects 1, or else selects 0 and writes nothing if the journal has another end.
///
/// What it stores is in `values` and never in its text, which the server logs when a statement fails.
struct Statement {
    sql: String,
    values: Parameters,
    bytes: usize,
}

impl Statement {
    fn of(batch: &Batch<'_>) -> Self {
        let Checksum { position, value } = batch.follows;
        let sql = format!(
            "allowed AS (SELECT FROM fence, troupe.checksum
                WHERE name = '{HEAD}' AND position = {position} AND value = {value})"
        );
        let mut statement = Self { sql, values: Vec::new(), bytes: 0 };
        if let Some(start) = batch.start {
            statement.sql += &format!(
                ", deleted AS (DELETE FROM troupe.journal USING allowed WHERE position > ({START}) AND position <= {start}),
                noted AS (UPDATE troupe.trimmed SET position = {start} FROM allowed)"
            );
        }
        if !batch.rows.is_empty() {
            let rows = || batch.rows.iter();
            let columns = [
                statement.numbers(rows().map(|(row, _)| stored(row.position))),
                statement.column(rows().map(|(row, _)| row.is_event).collect(), Type::BOOL_ARRAY, "boolean"),
                statement.texts(rows().map(|(row, _)| row.json.as_str())),
                statement.numbers(rows().map(|(_, chain)| chain.previous)),
                statement.numbers(rows().map(|(_, chain)| chain.checksum)),
            ];
            statement.upsert("journal", &columns, "position", ["previous", "checksum"]);
        }
        if !batch.checkpoints.is_empty() {
            let saved = || batch.checkpoints.values();
            statement.bytes += saved().map(|saved| saved.data.len() * 2).sum::<usize>();
            let columns = [
                statement.texts(batch.checkpoints.keys().copied()),
                statement.numbers(saved().map(|saved| stored(saved.position))),
                statement.column(
                    saved().map(|saved| saved.data.clone()).collect(),
                    Type::BYTEA_ARRAY,
                    "bytea",
                ),
            ];
            statement.upsert("checkpoint", &columns, "name", ["position", "data"]);
        }
        if let Some(snapshot) = batch.snapshot {
            let columns =
                [statement.numbers([stored(snapshot.position)]), statement.texts([snapshot.json.as_str()])];
            statement.upsert("snapshot", &columns, "single", ["position", "state"]);
        }
        let checksums = batch.checksums();
        let columns = [
            statement.texts(checksums.iter().map(|(name, _)| name.as_str())),
            statement.numbers(checksums.iter().map(|(_, checksum)| stored(checksum.position))),
            statement.numbers(checksums.iter().map(|(_, checksum)| checksum.value)),
        ];
        statement.upsert("checksum", &columns, "name", ["position", "value"]);
        statement.sql += " SELECT (SELECT count(*) FROM allowed) FROM fence";
        statement
    }

    fn upsert(&mut self, table: &str, columns: &[String], key: &str, [first, second]: [&str; 2]) {
        self.sql += &format!(
            ", new_{table} AS (INSERT INTO troupe.{table} SELECT given.* FROM allowed, unnest({}) given
                ON CONFLICT ({key}) DO UPDATE SET {first} = excluded.{first}, {second} = excluded.{second})",
            columns.join(", ")
        );
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = i64>) -> String {
        self.column(Vec::from_iter(numbers), Type::INT8_ARRAY, "bigint")
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> String {
        let texts: Vec<String> = texts.into_iter().map(String::from).collect();
        self.bytes += texts.iter().map(String::len).sum::<usize>();
        self.column(texts, Type::TEXT_ARRAY, "text")
    }

    /// Adds an array to the values, and returns the expression that reads it.
    fn column<T: ToSql + Send + Sync + 'static>(&mut self, items: Vec<T>, kind: Type, item: &str) -> String {
        self.values.push((Box::new(items), kind));
        format!("{}::{item}[]", Link::value(self.values.len()))
    }
}
