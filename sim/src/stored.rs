//! Reads a stored run, whatever holds its journal.

use std::error::Error;
use std::fmt::Display;

use troupe_model::{Checkpoint, Id, Position, Tick};
use troupe_world::{Entry, State};

pub type Entries = Box<dyn Iterator<Item = Result<Entry, StoredError>>>;

#[derive(Debug, thiserror::Error)]
pub enum StoredError {
    #[error(transparent)]
    Store(Box<dyn Error + Send + Sync>),
    #[error("{run}: its beginning has been trimmed, and this needs the whole story")]
    Trimmed { run: String },
    #[error("{run}: no tick has been played")]
    NotBegun { run: String },
    #[error("{run} ends at tick {last}, so it has no tick {wanted}")]
    NoSuchTick { run: String, last: Tick, wanted: Tick },
}

/// A run's journal and checkpoints. `Display` gives the run's name for messages.
pub trait StoredRun: Display {
    /// The state after the last entry.
    fn state(&self) -> Result<State, StoredError>;

    /// The position of the last entry that has been trimmed, or 0 if the journal is whole.
    fn trimmed_through(&self) -> Result<Position, StoredError>;

    fn entries_after(&self, position: Position) -> Result<Entries, StoredError>;

    /// The latest checkpoint of a character's mind. Earlier ones are not stored.
    fn checkpoint(&self, character: &Id) -> Result<Option<Checkpoint>, StoredError>;

    /// Every entry from the first. Fails if the journal has been trimmed.
    fn all_entries(&self) -> Result<Entries, StoredError> {
        match self.trimmed_through()? {
            Position(0) => self.entries_after(Position(0)),
            _ => Err(StoredError::Trimmed { run: self.to_string() }),
        }
    }

    /// Checks that the run has played the tick `wanted`, which defaults to its last.
    fn played_tick(&self, state: &State, wanted: Option<u64>) -> Result<Tick, StoredError> {
        // In lockstep, the state's tick is the next one to be played.
        let Some(last) = state.tick.0.checked_sub(state.is_lockstep.into()).map(Tick) else {
            return Err(StoredError::NotBegun { run: self.to_string() });
        };
        match wanted.map_or(last, Tick) {
            wanted if wanted > last => Err(StoredError::NoSuchTick { run: self.to_string(), last, wanted }),
            wanted => Ok(wanted),
        }
    }
}
