//! Opens the stored run that a command names.

use std::fmt;

use anyhow::ensure;
use troupe_model::{Checkpoint, Id, Position};
use troupe_sim::{Entries, StoredError, StoredRun};
use troupe_store::{Location, StoreError};
use troupe_world::State;
use troupe_world_service::Journal;

use crate::failure::warn;

pub struct Stored {
    pub location: Location,
    journal: Journal,
}

impl Stored {
    pub fn open(location: Location) -> anyhow::Result<Self> {
        Ok(Self { journal: Journal::open(&location)?, location })
    }

    /// Opens a folder, a backup or a database's URL, which must not be empty.
    pub fn named(name: &str) -> anyhow::Result<Self> {
        let stored = Self::open(Location::parse(name, None)?)?;
        ensure!(stored.journal.bounds()?.1 > Position(0), "{stored}: its journal is empty");
        Ok(stored)
    }

    /// The entries that have not been trimmed. Warns if any have been.
    pub fn remaining_entries(&self) -> Result<Entries, StoredError> {
        let trimmed = self.trimmed_through()?;
        if trimmed > Position(0) {
            warn(&format!("the journal's first {trimmed} entries have been trimmed"));
        }
        self.entries_after(trimmed)
    }
}

impl StoredRun for Stored {
    fn state(&self) -> Result<State, StoredError> {
        self.journal.state(true).map_err(unreadable)
    }

    fn trimmed_through(&self) -> Result<Position, StoredError> {
        Ok(self.journal.bounds().map_err(unreadable)?.0)
    }

    fn entries_after(&self, position: Position) -> Result<Entries, StoredError> {
        let entries = self.journal.after(position).map_err(unreadable)?;
        Ok(Box::new(entries.map(|entry| entry.map_err(unreadable))))
    }

    fn checkpoint(&self, character: &Id) -> Result<Option<Checkpoint>, StoredError> {
        self.journal.checkpoint(character).map_err(unreadable)
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.fmt(f)
    }
}

fn unreadable(error: StoreError) -> StoredError {
    StoredError::Store(error.into())
}
