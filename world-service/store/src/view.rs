//! The raw reads that each engine provides, and the checked reads that are built on them.

use std::collections::BTreeMap;

use crate::checksum::{CHECKPOINT_PREFIX, Chain, Checksum, HEAD, SNAPSHOT, checkpoint_name};
use crate::{Bounds, Part, Piece, Row, Saved, Snapshot, StoreError, loaded};

/// A page ends at the first of these limits, which keeps it well within one gRPC message.
pub(crate) const PAGE_ROWS: usize = 512;
pub(crate) const PAGE_BYTES: usize = 1 << 20;

pub(crate) const ALTERED: &str = "it does not match its checksum";
pub(crate) const UNCHAINED: &str = "it does not follow from the entry before it";
const MISSING: &str = "it is missing";

/// Each method is one query, so what it returns is of one moment.
pub(crate) trait View: Send + Sync {
    fn place(&self) -> &str;
    /// A view of this moment, on a connection of its own.
    fn freeze(&self) -> Result<Box<dyn View>, StoreError>;
    /// False for format 1. A writer may migrate the store at any time, and its old tables stay readable.
    fn has_checksums(&self) -> Result<bool, StoreError>;
    /// The name that qualifies its tables.
    fn schema(&self) -> &'static str;
    /// An SQL expression for the position up to which rows were trimmed.
    fn start_query(&self) -> Result<&'static str, StoreError>;
    /// The values of SQL expressions.
    fn numbers(&self, expressions: &[String]) -> Result<Vec<Option<i64>>, StoreError>;
    /// The names and positions in these two tables.
    fn checkpoints(&self) -> Result<Vec<(String, u64)>, StoreError>;
    fn checksums(&self) -> Result<Vec<(String, u64)>, StoreError>;
    /// The first rows in the range: `PAGE_ROWS` of them, or up to the one that passes `PAGE_BYTES`.
    fn page(&self, after: u64, through: u64) -> Result<Vec<StoredRow>, StoreError>;
    /// A character's checkpoint, or else the snapshot, and the checksum that is stored under `name`.
    fn value(&self, character: Option<&str>, name: &str) -> Result<StoredValue, StoreError>;
    /// The room that the store takes.
    fn bytes(&self) -> Result<u64, StoreError>;
    /// What the engine can tell is wrong with its own files. It may read all of them.
    fn inspect_files(&self) -> Result<(), StoreError>;
}

pub(crate) struct StoredRow {
    pub row: Row,
    /// Format 1 has none.
    pub chain: Option<Chain>,
}

pub(crate) struct StoredValue {
    pub saved: Option<Saved>,
    pub checksum: Option<Checksum>,
    pub has_checksums: bool,
}

impl StoredRow {
    pub fn is_intact(&self) -> bool {
        self.chain.is_none_or(|chain| chain == Chain::of(chain.previous, &self.row))
    }

    /// `last` is the link of the row before this one, if that has been read.
    pub fn follows(&self, last: Option<Chain>) -> bool {
        self.chain.zip(last).is_none_or(|(chain, last)| chain.previous == last.checksum)
    }
}

impl dyn View + '_ {
    pub fn bounds(&self) -> Result<Bounds, StoreError> {
        Ok(self.bounds_and_head()?.0)
    }

    /// The journal's two ends, which must be where its writer left them. Format 1 has no head's checksum.
    pub fn bounds_and_head(&self) -> Result<(Bounds, Option<Checksum>), StoreError> {
        let (schema, has_checksums) = (self.schema(), self.has_checksums()?);
        let mut asked = vec![self.start_query()?.into(), self.row_query("min"), self.row_query("max")];
        if has_checksums {
            let last = format!("SELECT checksum FROM {schema}.journal ORDER BY position DESC LIMIT 1");
            asked.extend([self.head_query("position"), self.head_query("value"), last]);
        }
        let numbers = self.numbers(&asked)?;
        let position = |index: usize| numbers[index].map(|number| loaded(self.place(), number)).transpose();
        let (start, first, last) = (position(0)?.unwrap_or(0), position(1)?, position(2)?);
        if let Some(first) = first.filter(|first| *first <= start) {
            return Err(self.damaged(Piece::Store, format!("entry {first} is marked as trimmed")));
        }
        let bounds = Bounds { start, head: last.unwrap_or(start) };
        if !has_checksums {
            return Ok((bounds, None));
        }
        let head = position(3)?.zip(numbers[4]).map(|(position, value)| Checksum { position, value });
        match head.ok_or_else(|| self.damaged(Piece::Store, "the record of the journal's end is missing"))? {
            Checksum { position, .. } if position != bounds.head => {
                let why = format!("the journal was written up to {position}, and ends at {}", bounds.head);
                Err(self.damaged(Piece::Store, why))
            }
            head if numbers[5].is_some_and(|last| last != head.value) => {
                Err(self.damaged(Piece::entry(head.position), ALTERED))
            }
            head => Ok((bounds, Some(head))),
        }
    }

    /// The `min` or `max` position of a row.
    pub fn row_query(&self, end: &str) -> String {
        format!("SELECT {end}(position) FROM {}.journal", self.schema())
    }

    pub fn head_query(&self, column: &str) -> String {
        format!("SELECT {column} FROM {}.checksum WHERE name = '{HEAD}'", self.schema())
    }

    /// Rows of every kind are read, since damage could make an event pass for another kind.
    pub fn events(&self, mut after: u64, through: u64) -> Result<(Vec<Row>, u64), StoreError> {
        if through <= after {
            return self.check_kept(after).map(|()| (Vec::new(), through));
        }
        let mut last = None;
        loop {
            let mut rows = self.checked_page(after, through, &mut last)?;
            after += rows.len() as u64;
            rows.retain(|row| row.is_event);
            if !rows.is_empty() || after == through {
                return Ok((rows, after));
            }
        }
    }

    /// For a frozen view.
    pub fn replay(
        &self,
        from_snapshot: bool,
        each: &mut dyn FnMut(Part) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let bounds = self.bounds()?;
        let mut after = 0;
        if !from_snapshot {
            self.check_kept(0)?;
        } else if let Some(snapshot) = self.snapshot(bounds)? {
            after = snapshot.position;
            each(Part::Snapshot(snapshot))?;
        }
        self.walk(after, bounds.head, &mut |rows| rows.into_iter().map(Part::Row).try_for_each(&mut *each))
    }

    /// The snapshot, which the rows that are kept must carry on from.
    pub fn snapshot(&self, Bounds { start, head }: Bounds) -> Result<Option<Snapshot>, StoreError> {
        let damaged = |why: String| self.damaged(Piece::Snapshot, why);
        match self.checked_value(None, SNAPSHOT, Piece::Snapshot)? {
            None if start == 0 => Ok(None),
            None => Err(damaged(MISSING.into())),
            Some(Saved { position, .. }) if !(start..=head).contains(&position) => {
                Err(damaged(format!("it is at {position}, and the journal runs from {start} to {head}")))
            }
            Some(Saved { position, data }) => match String::from_utf8(data) {
                Ok(json) => Ok(Some(Snapshot { position, json })),
                Err(error) => Err(damaged(error.to_string())),
            },
        }
    }

    pub fn checkpoint(&self, character: &str) -> Result<Option<Saved>, StoreError> {
        self.checked_value(Some(character), &checkpoint_name(character), Piece::Checkpoint(character.into()))
    }

    /// In order of name. It lists a checkpoint that has lost its checksum, and a checksum that has lost its checkpoint.
    pub fn checkpoint_positions(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let mut positions = BTreeMap::from_iter(self.checkpoints()?);
        if self.has_checksums()? {
            let named = self.checksums()?.into_iter();
            positions.extend(
                named.filter_map(|(name, at)| Some((name.strip_prefix(CHECKPOINT_PREFIX)?.into(), at))),
            );
        }
        Ok(positions.into_iter().collect())
    }

    /// Every row in the range, a page at a time.
    pub fn walk(
        &self,
        mut after: u64,
        through: u64,
        each: &mut dyn FnMut(Vec<Row>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let mut last = None;
        while after < through {
            let rows = self.checked_page(after, through, &mut last)?;
            after += rows.len() as u64;
            each(rows)?;
        }
        Ok(())
    }

    /// At least one row, and none from the first damaged one on. `last` is the link of the last row read.
    pub fn checked_page(
        &self,
        after: u64,
        through: u64,
        last: &mut Option<Chain>,
    ) -> Result<Vec<Row>, StoreError> {
        let page = self.page(after, through.min(after.saturating_add(PAGE_ROWS as u64)));
        let (mut rows, mut why) = (Vec::new(), MISSING);
        for (stored, position) in
            page.map_err(|error| error.reading(Piece::entry(after + 1)))?.into_iter().zip(after + 1..)
        {
            why = match &stored {
                stored if stored.row.position != position => MISSING,
                stored if !stored.is_intact() => ALTERED,
                // Reported at once, because the next page could not check this link.
                stored if !stored.follows(*last) => {
                    return Err(self.damaged(Piece::entry(position), UNCHAINED));
                }
                _ => {
                    *last = stored.chain;
                    rows.push(stored.row);
                    continue;
                }
            };
            break;
        }
        if rows.is_empty() {
            // Asked only now, because a trim may have come in between.
            self.check_kept(after)?;
            return Err(self.damaged(Piece::entry(after + 1), why));
        }
        Ok(rows)
    }

    fn checked_value(
        &self,
        character: Option<&str>,
        name: &str,
        piece: Piece,
    ) -> Result<Option<Saved>, StoreError> {
        let StoredValue { saved, checksum, has_checksums } =
            self.value(character, name).map_err(|error| error.reading(piece.clone()))?;
        match saved.as_ref().map(|saved| Checksum::of(name, saved.position, &saved.data)) {
            found if found == checksum || !has_checksums => Ok(saved),
            Some(_) => Err(self.damaged(piece, ALTERED)),
            None => Err(self.damaged(piece, MISSING)),
        }
    }

    fn check_kept(&self, after: u64) -> Result<(), StoreError> {
        match self.bounds()?.start {
            start if after < start => Err(StoreError::Trimmed { place: self.place().into(), start }),
            _ => Ok(()),
        }
    }

    fn damaged(&self, piece: Piece, why: impl Into<String>) -> StoreError {
        StoreError::damaged(self.place(), piece, why)
    }
}

/// One query for [`View::numbers`].
pub(crate) fn select(expressions: &[String]) -> String {
    format!("SELECT ({})", expressions.join("), ("))
}
