//! The one writer of a store.

use std::fmt;

use crate::{Claim, Commit, Location, StoreError, postgres, sqlite};

/// Dropping it frees a folder at once, and a database when the lease runs out.
pub struct Writer(pub(crate) Engine);

pub(crate) enum Engine {
    Sqlite(sqlite::Writer),
    Postgres(postgres::Writer),
}

impl Writer {
    /// Makes an empty store if there is none. It does not wait for another writer to go. Calls with one
    /// `Location`, or its clones, share a connection, so a standby may ask often.
    pub fn acquire(at: &Location, claim: &Claim) -> Result<Self, StoreError> {
        Ok(Self(match at {
            Location::Folder(folder) => Engine::Sqlite(sqlite::Writer::acquire(folder)?),
            Location::Postgres(database) => Engine::Postgres(postgres::Writer::acquire(database, claim)?),
        }))
    }

    /// It rises with each acquire on PostgreSQL, and is 0 for a folder.
    pub fn epoch(&self) -> u64 {
        match &self.0 {
            Engine::Sqlite(_) => 0,
            Engine::Postgres(writer) => writer.epoch(),
        }
    }

    /// Fails, for good, once the epoch is known to be lost or has gone unrenewed for a lease. No I/O.
    pub fn check(&self) -> Result<(), StoreError> {
        match &self.0 {
            Engine::Sqlite(_) => Ok(()),
            Engine::Postgres(writer) => writer.check(),
        }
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
        match &mut self.0 {
            Engine::Sqlite(writer) => writer.commit(commit),
            Engine::Postgres(writer) => writer.commit(commit),
        }
    }

    /// An fsynced write that changes nothing of the story. It tells whether a full disk has room again.
    pub fn probe(&mut self) -> Result<(), StoreError> {
        match &mut self.0 {
            Engine::Sqlite(writer) => writer.probe(),
            Engine::Postgres(writer) => writer.probe(),
        }
    }

    /// Deletes at most 10,000 of the oldest rows up to `through`, never past the snapshot or the oldest
    /// checkpoint. Returns the new `start`.
    pub fn trim(&mut self, through: u64) -> Result<u64, StoreError> {
        match &mut self.0 {
            Engine::Sqlite(writer) => writer.trim(through),
            Engine::Postgres(writer) => writer.trim(through),
        }
    }

    /// Gives up the epoch at once, or leaves the whole story in one file. It waits for less than a second.
    pub fn close(self) {
        match self.0 {
            Engine::Sqlite(writer) => writer.close(),
            Engine::Postgres(writer) => writer.close(),
        }
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("epoch", &self.epoch()).finish_non_exhaustive()
    }
}
