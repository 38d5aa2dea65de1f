//! The reads that each engine provides, and the checked walks through a journal that are built on them.

use crate::{Bounds, Part, Row, Saved, Snapshot, StoreError};

/// A page ends at the first of these limits, which keeps it well within one gRPC message.
pub(crate) const PAGE_ROWS: usize = 512;
pub(crate) const PAGE_BYTES: usize = 1 << 20;

/// How many positions one query searches for events, so that its time does not grow with the journal.
const SEARCH_ROWS: u64 = 16_384;

pub(crate) trait View: Send + Sync {
    fn place(&self) -> &str;
    /// A view of this moment, on a connection of its own.
    fn freeze(&self) -> Result<Box<dyn View>, StoreError>;
    fn bounds(&self) -> Result<Bounds, StoreError>;
    /// The first rows in the range: `PAGE_ROWS` of them, or up to the one that passes `PAGE_BYTES`.
    fn page(&self, after: u64, through: u64, only_events: bool) -> Result<Vec<Row>, StoreError>;
    fn count(&self, after: u64, through: u64) -> Result<u64, StoreError>;
    fn snapshot(&self) -> Result<Option<Snapshot>, StoreError>;
    fn checkpoint(&self, character: &str) -> Result<Option<Saved>, StoreError>;
    fn checkpoint_positions(&self) -> Result<Vec<(String, u64)>, StoreError>;
}

impl dyn View {
    pub fn events(&self, after: u64, through: u64) -> Result<(Vec<Row>, u64), StoreError> {
        if through <= after {
            return self.check_kept(after).map(|()| (Vec::new(), through));
        }
        let mut from = after;
        loop {
            let limit = through.min(from.saturating_add(SEARCH_ROWS));
            let rows = self.page(from, limit, true)?;
            let bytes: usize = rows.iter().map(|row| row.json.len()).sum();
            let is_full = rows.len() == PAGE_ROWS || bytes > PAGE_BYTES;
            let reached = rows.last().filter(|_| is_full).map_or(limit, |row| row.position);
            // Loading checks only what follows the snapshot, so a hole before it would be a silent gap.
            if rows.len() as u64 != reached - from && self.count(from, reached)? != reached - from {
                // Asked only now, because a trim may have come in between.
                self.check_kept(after)?;
                return Err(self.broken(format!("an entry from {} to {reached} is missing", from + 1)));
            }
            if !rows.is_empty() || reached == through {
                return Ok((rows, reached));
            }
            from = reached;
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
        } else if let Some(snapshot) = self.checked_snapshot(bounds)? {
            after = snapshot.position;
            each(Part::Snapshot(snapshot))?;
        }
        self.walk(after, bounds.head, &mut |rows| rows.into_iter().map(Part::Row).try_for_each(&mut *each))
    }

    /// The snapshot, which the rows that are kept must carry on from.
    pub fn checked_snapshot(&self, Bounds { start, head }: Bounds) -> Result<Option<Snapshot>, StoreError> {
        let snapshot = self.snapshot()?;
        match snapshot.as_ref().map_or(0, |snapshot| snapshot.position) {
            at if at > head => {
                let why = format!("the journal ends at {head}");
                Err(StoreError::damaged(self.place(), format!("the snapshot at {at}"), why))
            }
            at if at < start => Err(self.broken(format!("entry {} is missing", at + 1))),
            _ => Ok(snapshot),
        }
    }

    /// Every row in the range, a page at a time.
    pub fn walk(
        &self,
        mut after: u64,
        through: u64,
        each: &mut dyn FnMut(Vec<Row>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        while after < through {
            let rows = self.unbroken_page(after, through)?;
            after += rows.len() as u64;
            each(rows)?;
        }
        Ok(())
    }

    /// At least one row, and none beyond a hole.
    pub fn unbroken_page(&self, after: u64, through: u64) -> Result<Vec<Row>, StoreError> {
        let mut rows = self.page(after, through.min(after + PAGE_ROWS as u64), false)?;
        rows.truncate(rows.iter().zip(after + 1..).take_while(|(row, at)| row.position == *at).count());
        if rows.is_empty() {
            self.check_kept(after)?;
            return Err(self.broken(format!("entry {} is missing", after + 1)));
        }
        Ok(rows)
    }

    fn check_kept(&self, after: u64) -> Result<(), StoreError> {
        match self.bounds()?.start {
            start if after < start => Err(StoreError::Trimmed { place: self.place().into(), start }),
            _ => Ok(()),
        }
    }

    fn broken(&self, why: String) -> StoreError {
        StoreError::damaged(self.place(), "the journal", why)
    }
}
