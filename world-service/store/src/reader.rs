//! Reads a store, while its world runs or after.

use std::fmt;
use std::sync::Arc;

use crate::view::View;
use crate::{Bounds, Location, Part, Row, Saved, StoreError, postgres, sqlite};

/// It sees only what is committed, never holds up the writer, and reconnects after a lost database.
/// Clones share one connection.
#[derive(Clone)]
pub struct Reader(pub(crate) Arc<dyn View>);

impl Reader {
    /// A folder's path may also name an SQLite file itself, such as a backup.
    pub fn open(at: &Location) -> Result<Self, StoreError> {
        Ok(Self(match at {
            Location::Folder(path) => Arc::new(sqlite::Reader::open(path)?),
            Location::Postgres(database) => Arc::new(postgres::Reader::open(database)?),
        }))
    }

    pub fn bounds(&self) -> Result<Bounds, StoreError> {
        self.0.bounds()
    }

    /// The first page of events after `after` and up to `through`, and the position that it reaches.
    /// It is empty only if it reaches `through`.
    pub fn events(&self, after: u64, through: u64) -> Result<(Vec<Row>, u64), StoreError> {
        self.0.events(after, through)
    }

    /// The first page of rows of every kind in that range.
    pub fn rows(&self, after: u64, through: u64) -> Result<Vec<Row>, StoreError> {
        if after < through { self.0.checked_page(after, through, &mut None) } else { Ok(Vec::new()) }
    }

    /// The snapshot and every later row, or every row from the first, all as of one moment.
    /// `each` may use this reader.
    pub fn replay(
        &self,
        from_snapshot: bool,
        each: &mut dyn FnMut(Part) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.0.freeze()?.replay(from_snapshot, each)
    }

    pub fn checkpoint(&self, character: &str) -> Result<Option<Saved>, StoreError> {
        // No such name is ever stored, and PostgreSQL would refuse the question.
        if character.contains('\0') { Ok(None) } else { self.0.checkpoint(character) }
    }

    /// In order of name.
    pub fn checkpoint_positions(&self) -> Result<Vec<(String, u64)>, StoreError> {
        self.0.checkpoint_positions()
    }

    /// Checks the rows in the range, and keeps none.
    pub fn check(&self, after: u64, through: u64) -> Result<(), StoreError> {
        self.0.walk(after, through, &mut |_| Ok(()))
    }

    /// The room that the store takes on its disk.
    pub fn bytes(&self) -> Result<u64, StoreError> {
        self.0.bytes()
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reader").field(&self.0.place()).finish()
    }
}
