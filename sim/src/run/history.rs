//! A run's journal in memory, which its forks share, and the run as it would be stored.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use troupe_model::{Checkpoint, Id, Position};
use troupe_world::{Entry, State};

use super::{Run, RunError};
use crate::{Entries, StoredError, StoredRun};

/// A fork copies fewer entries than this, and shares the rest.
const CHAPTER_ENTRIES: usize = 512;

#[derive(Clone, Default)]
pub(super) struct History {
    chapters: Vec<Arc<[Entry]>>,
    latest: Vec<Entry>,
}

impl History {
    pub fn extend(&mut self, entries: Vec<Entry>) {
        self.latest.extend(entries);
        if self.latest.len() >= CHAPTER_ENTRIES {
            self.chapters.push(std::mem::take(&mut self.latest).into());
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.chapters.iter().flat_map(|chapter| chapter.iter()).chain(&self.latest)
    }

    /// The position that the minds had seen at their last turn, if the story is one of lockstep.
    pub fn last_turn(&self) -> Option<Position> {
        self.iter().rev().find_map(|entry| match entry.record {
            troupe_world::Record::Tick { turn, .. } => Some(turn),
            _ => None,
        })?
    }
}

/// A run's journal and its minds' checkpoints: all that a store keeps.
pub struct Record {
    state: State,
    history: History,
    checkpoints: BTreeMap<Id, Checkpoint>,
}

impl Run {
    /// The run as it stands, to store or to [load](Self::load).
    pub fn record(&self) -> Result<Record, RunError> {
        if self.waiting > 0 {
            let why = "some input is waiting for the next tick, and would be lost; play that tick first";
            return Err(RunError::Input(why.into()));
        }
        let tick = self.tick().0;
        let checkpoints = self.sim.checkpoints().map_err(|what| RunError::Failed { tick, what })?;
        Ok(Record { state: self.world().state().clone(), history: self.history.clone(), checkpoints })
    }
}

impl StoredRun for Record {
    fn state(&self) -> Result<State, StoredError> {
        Ok(self.state.clone())
    }

    fn trimmed_through(&self) -> Result<Position, StoredError> {
        Ok(self.history.iter().next().map_or(self.state.position, |first| Position(first.position.0 - 1)))
    }

    fn entries_after(&self, position: Position) -> Result<Entries, StoredError> {
        let History { chapters, latest } = self.history.clone();
        let entries = chapters.into_iter().flat_map(|chapter| chapter.to_vec()).chain(latest);
        Ok(Box::new(entries.skip_while(move |entry| entry.position <= position).map(Ok)))
    }

    fn checkpoint(&self, character: &Id) -> Result<Option<Checkpoint>, StoredError> {
        Ok(self.checkpoints.get(character).cloned())
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this run")
    }
}
