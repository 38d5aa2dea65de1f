//! Keeps a journal, its snapshot and the minds' checkpoints, in SQLite or PostgreSQL.
//!
//! It stores JSON text and bytes, and does not know what they mean. Each has a checksum, which every read
//! checks. Every call blocks.

mod backup;
mod batch;
mod checksum;
mod error;
mod location;
mod postgres;
mod reader;
mod sqlite;
mod survey;
mod view;
mod writer;

use std::time::Duration;

pub use backup::{backup, restore};
pub use error::{Damage, Piece, StoreError};
pub use location::Location;
pub use postgres::{Database, Environment};
pub use reader::Reader;
pub use survey::{Finding, Survey};
pub use writer::Writer;

/// The version of the tables, and of the JSON in them.
const FORMAT: i64 = 2;

/// The format that has no checksums. It is read as it is, and migrated by its first write.
const FIRST_FORMAT: i64 = 1;

/// The most rows that one trim deletes, so that the next commit is not kept waiting.
const TRIM_ROWS: u64 = 10_000;

/// How much a probe writes.
const PROBE_BYTES: usize = 32 << 10;

/// One entry of the journal. Positions start at 1 and have no gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub position: u64,
    pub is_event: bool,
    pub json: String,
}

/// The world's state after the entry at `position`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub position: u64,
    pub json: String,
}

/// A mind's checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub position: u64,
    pub data: Vec<u8>,
}

/// What is stored together or not at all.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    /// They must follow the journal's last entry, in order.
    pub rows: Vec<Row>,
    /// If a name repeats, the last wins.
    pub checkpoints: Vec<(String, Saved)>,
    pub snapshot: Option<Snapshot>,
}

/// Who wants to write, and for how long its silence keeps others out. A folder needs neither.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub lease: Duration,
}

/// The journal holds the positions after `start`, up to `head`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The rows up to here were trimmed.
    pub start: u64,
    pub head: u64,
}

/// One step of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Snapshot(Snapshot),
    Row(Row),
}

impl Commit {
    fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.checkpoints.is_empty() && self.snapshot.is_none()
    }

    /// Both stores refuse what either could not hold, so that a story can always move between them.
    fn validate(&self) -> Result<(), StoreError> {
        let mut all = (self.rows.iter().map(|row| (row.position, &row.json)))
            .chain(self.checkpoints.iter().map(|(name, saved)| (saved.position, name)))
            .chain(self.snapshot.iter().map(|snapshot| (snapshot.position, &snapshot.json)));
        let refuse = |why| Err(StoreError::Invalid(format!("cannot store {why}")));
        all.try_for_each(|(position, text)| match position {
            _ if i64::try_from(position).is_err() => refuse(format!("a position as large as {position}")),
            _ if text.contains('\0') => refuse(format!("an unescaped U+0000, at position {position}")),
            _ => Ok(()),
        })?;
        match self.rows.array_windows().find(|[a, b]| a.position + 1 != b.position) {
            Some([a, b]) => refuse(format!("entry {} straight after entry {}", b.position, a.position)),
            None => Ok(()),
        }
    }
}

/// Both engines count in signed numbers. A bound beyond them is as good as the largest.
fn stored(position: u64) -> i64 {
    position.try_into().unwrap_or(i64::MAX)
}

fn loaded(place: &str, position: i64) -> Result<u64, StoreError> {
    position
        .try_into()
        .map_err(|_| StoreError::damaged(place, Piece::Store, format!("a position is {position}")))
}
