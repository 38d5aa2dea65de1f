//! Opens the stored run that a command names, and stores a new one.

use std::fmt;
use std::path::Path;

use anyhow::ensure;
use troupe_model::{Checkpoint, Id, Position};
use troupe_sim::{Entries, StoredError, StoredRun};
use troupe_store::{Location, StoreError};
use troupe_world::State;
use troupe_world_service::{Journal, JournalWriter};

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

/// Whether a new run may be stored in `folder`. A run that was killed before its first commit leaves an empty journal.
pub fn is_free(folder: &Path) -> bool {
    let bounds = Journal::open(&Location::Folder(folder.into())).and_then(|journal| journal.bounds());
    bounds.map_or(true, |(_, head)| head.0 == 0)
}

/// Stores a whole run in a folder that has none, in one commit.
pub fn store(run: &impl StoredRun, folder: &Path) -> anyhow::Result<()> {
    let (state, entries) = (run.state()?, run.all_entries()?.collect::<Result<Vec<_>, _>>()?);
    let mut checkpoints = Vec::new();
    for id in state.edition().iter().flat_map(|edition| edition.world.cast.keys()) {
        checkpoints.extend(run.checkpoint(id)?.map(|checkpoint| (id.clone(), checkpoint)));
    }
    ensure!(is_free(folder), "{}: there is a story here already; choose another folder", folder.display());
    let mut scribe = JournalWriter::open(&Location::Folder(folder.into()), &troupe_ops::process_name())?;
    Ok(scribe.commit(&entries, checkpoints, Some(&state))?)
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
