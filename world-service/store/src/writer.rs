//! The one writer of a store.

use std::fmt;

use crate::backup::Source;
use crate::batch::Batch;
use crate::checksum::Checksum;
use crate::view::View;
use crate::{Bounds, Claim, Commit, Location, Row, StoreError, TRIM_ROWS, postgres, sqlite};

/// Dropping it frees a folder at once, and a database when the lease runs out.
pub struct Writer {
    engine: Box<dyn Engine>,
    /// The journal's end, which only this writer moves. Format 1 has no record of it.
    head: Option<Checksum>,
}

/// The writes that each engine provides. Each is one transaction, and does nothing unless the epoch is ours.
pub(crate) trait Engine: Send {
    fn view(&self) -> &dyn View;
    fn epoch(&self) -> u64;
    fn check(&self) -> Result<(), StoreError>;
    fn write(&mut self, batch: &Batch<'_>) -> Result<(), StoreError>;
    /// Writes a whole story into an empty store, and returns its end.
    fn fill(&mut self, source: &Source<'_>) -> Result<Checksum, StoreError>;
    /// Gives a store of format 1 its checksums, and returns its end.
    fn migrate(&mut self) -> Result<Checksum, StoreError>;
    fn probe(&mut self) -> Result<(), StoreError>;
    fn close(self: Box<Self>);
    fn abandon(self: Box<Self>) {}
}

impl Writer {
    /// Makes an empty store if there is none. It does not wait for another writer to go. Calls with one
    /// `Location`, or its clones, share a connection, so a standby may ask often.
    ///
    /// A store of format 1 is left as it is until the first write, since the caller may yet refuse it.
    pub fn acquire(at: &Location, claim: &Claim) -> Result<Self, StoreError> {
        let engine: Box<dyn Engine> = match at {
            Location::Folder(folder) => Box::new(sqlite::Writer::acquire(folder)?),
            Location::Postgres(database) => Box::new(postgres::Writer::acquire(database, claim)?),
        };
        match engine.view().bounds_and_head() {
            Ok((_, head)) => Ok(Self { engine, head }),
            Err(error) => {
                engine.abandon();
                Err(error)
            }
        }
    }

    /// It rises with each acquire on PostgreSQL, and is 0 for a folder.
    pub fn epoch(&self) -> u64 {
        self.engine.epoch()
    }

    /// Fails, for good, once the epoch is known to be lost or has gone unrenewed for a lease, or once a
    /// folder's files are gone. It asks no database.
    pub fn check(&self) -> Result<(), StoreError> {
        self.engine.check()
    }

    /// Brings a store of format 1 to the present format, in one transaction. Every write does this first.
    pub fn migrate(&mut self) -> Result<(), StoreError> {
        self.head().map(drop)
    }

    /// One transaction, which has been fsynced when this returns.
    ///
    /// A write that PostgreSQL leaves unanswered may have been stored, or may yet be. So it ends the
    /// epoch: only what is loaded after the next acquire is sure to be the whole story.
    pub fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        if commit.is_empty() {
            return self.check();
        }
        commit.validate()?;
        let head = self.head()?;
        match commit.rows.first() {
            Some(&Row { position, .. }) if position != head.position + 1 => Err(StoreError::Misplaced {
                place: self.engine.view().place().into(),
                position,
                head: head.position,
            }),
            _ => self.write(&Batch::new(head, commit)),
        }
    }

    /// An fsynced write that changes nothing of the story. It tells whether a full disk has room again.
    pub fn probe(&mut self) -> Result<(), StoreError> {
        self.engine.probe()
    }

    /// Deletes at most 10,000 of the oldest rows up to `through`, never past the snapshot or the oldest
    /// checkpoint. Returns the new `start`.
    pub fn trim(&mut self, through: u64) -> Result<u64, StoreError> {
        let (head, view) = (self.head()?, self.engine.view());
        let oldest = |table| format!("SELECT min(position) FROM {}.{table}", view.schema());
        let (Bounds { start, .. }, needed) =
            (view.bounds()?, view.numbers(&["snapshot", "checkpoint"].map(oldest))?);
        // Having no checkpoints holds nothing back. Having no snapshot must.
        let needed = needed[0].unwrap_or(0).min(needed[1].unwrap_or(i64::MAX)).try_into().unwrap_or(0);
        let wanted = through.min(needed).min(head.position).min(start + TRIM_ROWS);
        if wanted > start {
            self.write(&Batch::starting_at(head, wanted))?;
        }
        Ok(wanted.max(start))
    }

    /// Gives up the epoch at once, or leaves the whole story in one file. It waits for less than a second.
    pub fn close(self) {
        self.engine.close();
    }

    /// Gives up the epoch of a store that has been refused. A folder's files are left exactly as they were.
    pub fn abandon(self) {
        self.engine.abandon();
    }

    pub(crate) fn fill(&mut self, source: &Source<'_>) -> Result<(), StoreError> {
        self.migrate()?;
        self.head = Some(self.engine.fill(source)?);
        Ok(())
    }

    fn head(&mut self) -> Result<Checksum, StoreError> {
        self.check()?;
        let head = self.head.map_or_else(|| self.engine.migrate(), Ok)?;
        Ok(*self.head.insert(head))
    }

    fn write(&mut self, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.engine.write(batch)?;
        self.head = Some(batch.head);
        Ok(())
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("epoch", &self.epoch()).finish_non_exhaustive()
    }
}
