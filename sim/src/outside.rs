//! Checks from a run's journal that its outside minds really played their characters.

use std::collections::BTreeMap;

use troupe_model::{Id, Position, Tick};
use troupe_world::Record;

use crate::{StoredError, StoredRun};

#[derive(Debug, thiserror::Error)]
pub enum OutsideError {
    #[error(transparent)]
    Stored(#[from] StoredError),
    /// Troupe's own mind played a tick instead, so the run is not the one that was asked for.
    #[error("the mind of {character} was not there at tick {tick}")]
    Replaced { character: Id, tick: Tick },
}

/// Counts the turns that each character missed. `outside` are the characters that were given outside minds.
pub fn missed_turns(run: &impl StoredRun, outside: &[Id]) -> Result<BTreeMap<Id, u64>, OutsideError> {
    let (mut missed, mut replaced) = (BTreeMap::new(), None);
    for entry in run.entries_after(Position(0))? {
        let entry = entry?;
        match entry.record {
            Record::Missed { characters } => {
                for character in characters {
                    *missed.entry(character).or_default() += 1;
                }
            }
            Record::Grant { character, is_outside: false, .. } if outside.contains(&character) => {
                replaced = Some(character);
            }
            Record::Grant { character, .. } if replaced.as_ref() == Some(&character) => replaced = None,
            Record::Tick { .. } if let Some(character) = replaced.take() => {
                return Err(OutsideError::Replaced { character, tick: Tick(entry.tick.0.saturating_sub(1)) });
            }
            _ => {}
        }
    }
    Ok(missed)
}
