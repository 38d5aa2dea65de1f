//! Brings a host's new characters from their checkpoints up to their grants.

use std::collections::BTreeMap;

use troupe_model::protocol::WorldToHost;
use troupe_model::{Checkpoint, Grant, Id, Position};

use super::World;
use crate::{Entry, EventRecord};

/// Send the messages of [`Self::begin`], then [`Self::recap`] of each entry after [`Self::after`]
/// and up to `through`, and then [`WorldToHost::CaughtUp`].
#[derive(Debug, Clone)]
pub struct CatchUp {
    pub through: Position,
    pub(super) grants: Vec<Grant>,
    /// The position that each character's mind reflects.
    pub(super) known: BTreeMap<Id, Position>,
    /// Where an outside mind last took each.
    pub(super) taken: BTreeMap<Id, Position>,
}

impl CatchUp {
    pub fn begin<E>(
        &mut self,
        mut stored: impl FnMut(&Id) -> Result<Option<Checkpoint>, E>,
    ) -> Result<Vec<WorldToHost>, E> {
        let grants = self.grants.drain(..).map(|grant| {
            let checkpoint = stored(&grant.character)?;
            self.known
                .extend(checkpoint.iter().map(|checkpoint| (grant.character.clone(), checkpoint.position)));
            let was_away = self.known.get(&grant.character) < self.taken.get(&grant.character);
            Ok(WorldToHost::Grant(Grant { checkpoint, was_away, ..grant }))
        });
        grants.collect()
    }

    pub fn after(&self) -> Position {
        self.known.values().copied().min().unwrap_or(self.through)
    }

    /// Notes that the journal has been gone through up to `position`, for one who does it in pages.
    pub fn reach(&mut self, position: Position) {
        self.known.values_mut().for_each(|known| *known = position.max(*known));
    }

    pub fn recap(&self, entry: &Entry) -> Vec<WorldToHost> {
        let missed = |id: &Id| self.known.get(id).is_some_and(|known| *known < entry.position);
        entry
            .event_record()
            .into_iter()
            .flat_map(|record| record.witnessed_by(missed))
            .map(WorldToHost::Witnessed)
            .collect()
    }
}

impl World {
    /// Shows a character all that it perceives. A mind that starts afresh has missed the first sight of it.
    pub fn show_afresh(&mut self, character: &Id) {
        let sights = vec![self.runtime.situation().whole_sight(character)];
        self.runtime.record_quietly(EventRecord { sights, ..EventRecord::default() });
    }
}
