//! Trims the oldest entries, and never one that a restart or a mind would need.

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::operator::StoreStatus;
use troupe_model::{Checkpoint, Id, Position};
use troupe_store::{StoreError, Writer};
use troupe_world::World;

use crate::Journal;
use crate::journal::encode;

pub(super) struct Retention {
    keep: u64,
    journal: Journal,
    /// Those who have been named in a warning.
    blamed: BTreeSet<Id>,
}

impl Retention {
    pub fn new(keep: u64, journal: Journal) -> Self {
        Self { keep, journal, blamed: BTreeSet::new() }
    }

    /// Everything in `world` must have been committed.
    pub fn trim(
        &mut self,
        world: &World,
        writer: &mut Writer,
        store: &mut StoreStatus,
    ) -> Result<(), StoreError> {
        let state = world.state();
        let wanted = Position(state.position.0.saturating_sub(self.keep)).min(store.snapshot);
        if wanted <= store.start {
            return Ok(());
        }
        let mut saved: BTreeMap<Id, Position> = self.journal.checkpoint_positions()?.into_iter().collect();
        // A mind that has never been saved needs all that has happened since its character arrived.
        let through =
            world.cast().map(|id| saved.remove(id).unwrap_or(state.since(id))).fold(wanted, Position::min);
        let mut blanks = Vec::new();
        for (departed, _) in saved.into_iter().filter(|(_, position)| *position < through) {
            if self.journal.checkpoint(&departed)?.is_some_and(|saved| saved.data.is_empty()) {
                blanks.push((departed, Checkpoint { position: state.position, data: Vec::new() }));
            } else if self.blamed.insert(departed.clone()) {
                tracing::warn!(
                    "the journal is being kept for {departed}, who has left the cast; `troupe admin reset {departed}` lets it go"
                );
            }
        }
        // A blank mind that witnesses nothing is the same at any position.
        writer.commit(&encode(&[], blanks, None)?)?;
        if through > store.start {
            store.start = Position(writer.trim(through.0)?);
        }
        Ok(())
    }
}
