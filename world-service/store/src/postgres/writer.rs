//! Writes a PostgreSQL store. Each write is one statement, which does nothing unless the epoch is ours.

use std::time::Duration;

use super::Database;
use super::lease::{Lease, SUPERSEDED};
use super::link::{Link, allowance, literal};
use super::schema::{HEAD, START, number};
use crate::backup::Source;
use crate::{Claim, Commit, PROBE_BYTES, Row, Snapshot, StoreError, TRIM_ROWS, stored};

/// A trim is a short request for much work.
const TRIM_ALLOWANCE: Duration = Duration::from_secs(1);

pub(crate) struct Writer {
    link: Link,
    lease: Lease,
}

impl Writer {
    pub fn acquire(database: &Database, claim: &Claim) -> Result<Self, StoreError> {
        let lease = Lease::acquire(&database.standby, claim)?;
        Ok(Self { link: database.standby.take(), lease })
    }

    pub fn epoch(&self) -> u64 {
        self.lease.epoch
    }

    pub fn check(&self) -> Result<(), StoreError> {
        self.lease.check()
    }

    pub fn commit(&self, commit: &Commit) -> Result<(), StoreError> {
        self.write(&self.link, commit)
    }

    pub fn probe(&self) -> Result<(), StoreError> {
        let probe = format!(
            "written AS (UPDATE troupe.probe SET filler = repeat('.', {PROBE_BYTES}) FROM fence) SELECT 0 FROM fence"
        );
        self.fenced(&self.link, probe, Duration::ZERO).map(drop)
    }

    pub fn trim(&self, through: u64) -> Result<u64, StoreError> {
        // `least` passes over a NULL, so having no checkpoints holds nothing back. Having no snapshot must.
        let trim = format!(
            "cut AS (SELECT greatest({START}, least({}, {START} + {TRIM_ROWS}, {HEAD},
                coalesce((SELECT position FROM troupe.snapshot), 0),
                (SELECT min(position) FROM troupe.checkpoint))) AS start FROM fence),
            deleted AS (DELETE FROM troupe.journal WHERE position > {START} AND position <= (SELECT start FROM cut)),
            noted AS (UPDATE troupe.trimmed SET position = start FROM cut WHERE position < start)
            SELECT start FROM cut",
            stored(through)
        );
        self.fenced(&self.link, trim, TRIM_ALLOWANCE)
    }

    /// The one transaction that spans several requests. If this process stalls in it, the server ends it
    /// after a lease.
    pub fn fill(&self, source: &Source) -> Result<(), StoreError> {
        let place = self.link.place();
        let link = self.link.pinned().map_err(|fault| fault.at(place))?;
        link.write("BEGIN".into(), self.lease.length).map_err(|fault| fault.at(place))?;
        let start = source.bounds.start;
        let start =
            format!("noted AS (UPDATE troupe.trimmed SET position = {start} FROM fence) SELECT 0 FROM fence");
        self.fenced(&link, start, Duration::ZERO)?;
        source.pour(&mut |commit| self.write(&link, commit))?;
        link.write("COMMIT".into(), self.lease.length).map(drop).map_err(|fault| fault.at(place))
    }

    pub fn close(self) {
        self.lease.release();
    }

    fn write(&self, link: &Link, commit: &Commit) -> Result<(), StoreError> {
        let statement = statement(commit);
        let allowance = allowance(statement.len());
        let head = self.fenced(link, statement, allowance)?;
        match commit.rows.first() {
            Some(&Row { position, .. }) if position != head + 1 => {
                Err(StoreError::Misplaced { place: link.place().into(), position, head })
            }
            _ => Ok(()),
        }
    }

    /// `statement` carries on a `WITH` that has defined `fence`, and selects one number from it.
    fn fenced(&self, link: &Link, mut statement: String, allowance: Duration) -> Result<u64, StoreError> {
        self.check()?;
        statement.insert_str(0, &format!("WITH fence AS MATERIALIZED ({}), ", self.lease.fence()));
        match link.write(statement, self.lease.length + allowance) {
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

/// It selects the head as it was, and writes nothing unless the rows follow that.
fn statement(commit: &Commit) -> String {
    let follows =
        commit.rows.first().map_or("true".into(), |first| format!("{HEAD} + 1 = {}", first.position));
    let mut sql = format!("allowed AS (SELECT FROM fence WHERE {follows})");
    let rows =
        commit.rows.iter().map(|row| format!("({}, {}, {})", row.position, row.is_event, literal(&row.json)));
    insert(&mut sql, "journal", rows, "");
    let checkpoints = (commit.last_checkpoints().into_iter()).map(|(name, saved)| {
        format!("({}, {}, decode('{}', 'hex'))", literal(name), saved.position, hex(&saved.data))
    });
    let replace = "ON CONFLICT (name) DO UPDATE SET position = excluded.position, data = excluded.data";
    insert(&mut sql, "checkpoint", checkpoints, replace);
    let snapshot =
        commit.snapshot.iter().map(|Snapshot { position, json }| format!("({position}, {})", literal(json)));
    let replace = "ON CONFLICT (single) DO UPDATE SET position = excluded.position, state = excluded.state";
    insert(&mut sql, "snapshot", snapshot, replace);
    sql + &format!(" SELECT {HEAD} FROM fence")
}

fn insert(sql: &mut String, table: &str, mut values: impl Iterator<Item = String>, on_conflict: &str) {
    let Some(first) = values.next() else { return };
    sql.extend([
        ", new_",
        table,
        " AS (INSERT INTO troupe.",
        table,
        " SELECT given.* FROM allowed, (VALUES ",
        &first,
    ]);
    values.for_each(|value| sql.extend([", ", &value]));
    sql.extend([") given ", on_conflict, ")"]);
}

fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = String::with_capacity(bytes.len() * 2);
    for &byte in bytes {
        text.push(DIGITS[usize::from(byte >> 4)].into());
        text.push(DIGITS[usize::from(byte & 15)].into());
    }
    text
}
