//! Reads a whole store for damage, and works out how much of its story can be saved.

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::{Checkpoint, Id, Position};
use troupe_store::{Bounds, Damage, Finding, Location, Piece, StoreError, Survey};
use troupe_world::{Entry, Record, State};

use crate::journal::{decode_entry, decode_state, encode};
use crate::minds::FreshStarts;

/// What was found in one moment of a store.
pub struct Audit {
    survey: Survey,
    pub damage: Vec<Damage>,
    /// How many entries are sound.
    pub entries: u64,
    /// The position of the snapshot, if it is sound.
    pub snapshot: Option<Position>,
    /// The characters whose checkpoints are sound.
    pub minds: BTreeSet<Id>,
    holes: Vec<Hole>,
}

/// A run of damaged entries.
struct Hole {
    first: u64,
    last: u64,
    /// The last position before it at which a commit is known to have ended.
    sound_through: u64,
}

/// The part of a damaged story that can be saved.
pub struct Salvage {
    /// It has the entries after this position.
    pub start: Position,
    /// The world after the last of them.
    pub state: State,
    /// Those whose checkpoints are damaged, or do not fit those entries. Theirs are blank.
    pub rebuilt: Vec<Id>,
    pub checkpoints: BTreeMap<Id, Checkpoint>,
}

impl Audit {
    /// `check_mind` says what is wrong with a checkpoint's data. The error is for a store that cannot be read at all.
    pub fn of(
        location: &Location,
        check_mind: impl Fn(&[u8]) -> Result<(), String>,
    ) -> Result<Self, StoreError> {
        let survey = Survey::open(location)?;
        let (mut damage, mut holes, mut minds) = (Vec::new(), Vec::new(), BTreeSet::new());
        let (mut entries, mut snapshot, mut commits) = (0, None, CommitBoundaries::default());
        let read = survey.read(&mut |finding| {
            let checked = match finding {
                Finding::Snapshot(stored) => {
                    decode_state(&stored).map(|state| snapshot = Some(state.position))
                }
                Finding::Row(row) => {
                    decode_entry(&row).map(|entry| commits.observe(&entry)).map(|()| entries += 1)
                }
                Finding::Checkpoint(name, saved) => match &saved.data[..] {
                    _ if saved.position > survey.bounds.head => Err("it is beyond the journal's end".into()),
                    [] => Ok(()),
                    data => check_mind(data),
                }
                .map(|()| _ = minds.insert(name.as_str().into()))
                .map_err(|why| Damage { piece: Piece::Checkpoint(name), why }),
                Finding::Damage(found) => Err(found),
            };
            let Err(found) = checked else { return };
            if let Piece::Entries { first, last } = found.piece {
                holes.push(Hole { first, last, sound_through: commits.ended.min(first.saturating_sub(1)) });
            }
            damage.push(found);
        });
        match (read, damage.first().cloned()) {
            (Ok(()), _) => Ok(Self { survey, damage, entries, snapshot, minds, holes }),
            (Err(_), Some(damage)) => Err(StoreError::Damaged { place: location.to_string(), damage }),
            (Err(error), None) => Err(error),
        }
    }

    /// The journal should hold the entries after the first position, up to the second.
    pub fn bounds(&self) -> (Position, Position) {
        (Position(self.survey.bounds.start), Position(self.survey.bounds.head))
    }

    /// Without them, only damage that breaks a value's form can be found.
    pub fn has_checksums(&self) -> bool {
        self.survey.has_checksums
    }

    /// The latest state that can be reached, with the unbroken history that leads up to it.
    pub fn salvage(&self) -> Result<Option<Salvage>, StoreError> {
        let from_nothing = (self.survey.bounds.start == 0).then_some(Position(0));
        for base in self.snapshot.into_iter().chain(from_nothing) {
            let salvage = self.salvage_from(base)?;
            // A lockstep mind must be exactly as it was, which takes a rerun from the first entry.
            let has_minds =
                !salvage.state.is_lockstep || salvage.rebuilt.is_empty() || salvage.start == Position(0);
            if has_minds && salvage.state.edition().is_some() {
                return Ok(Some(salvage));
            }
        }
        Ok(None)
    }

    /// Gives `each` the entries that `salvage` has, in order.
    pub fn replay(&self, salvage: &Salvage, each: &mut dyn FnMut(Entry)) -> Result<(), StoreError> {
        self.survey.read(&mut |finding| {
            if let Finding::Row(row) = finding
                && (salvage.start.0 + 1..=salvage.state.position.0).contains(&row.position)
            {
                decode_entry(&row).into_iter().for_each(&mut *each);
            }
        })
    }

    /// Writes what can be saved to a store that has no story.
    pub fn copy(
        &self,
        Salvage { start, state, checkpoints, .. }: Salvage,
        into: &Location,
    ) -> Result<(), StoreError> {
        let values = encode(&[], checkpoints.into_iter().collect(), Some(&state))?;
        self.survey.copy(Bounds { start: start.0, head: state.position.0 }, &values, into)
    }

    /// `base` is the snapshot's position, or 0 to do without it.
    fn salvage_from(&self, Position(base): Position) -> Result<Salvage, StoreError> {
        let earlier = self.holes.iter().filter(|hole| hole.first <= base).map(|hole| hole.last.min(base));
        let later =
            self.holes.iter().filter(|hole| hole.last > base).map(|hole| hole.sound_through.max(base));
        let (start, head) =
            (earlier.fold(self.survey.bounds.start, u64::max), later.fold(self.survey.bounds.head, u64::min));
        let (mut state, mut starts) = (State::default(), FreshStarts::new(Position(start)));
        let (mut checkpoints, mut named) = (BTreeMap::new(), BTreeSet::<Id>::new());
        self.survey.read(&mut |finding| match finding {
            Finding::Snapshot(stored) if base > 0 => state = decode_state(&stored).unwrap_or_default(),
            Finding::Row(row) if (start + 1..=head).contains(&row.position) => {
                let Ok(entry) = decode_entry(&row) else { return };
                starts.observe(&entry);
                if row.position > base {
                    state.apply(&entry);
                }
            }
            Finding::Checkpoint(name, saved)
                if self.minds.contains(name.as_str()) && saved.position <= head =>
            {
                checkpoints.insert(
                    Id::from(name),
                    Checkpoint { position: Position(saved.position), data: saved.data },
                );
            }
            Finding::Checkpoint(name, _) | Finding::Damage(Damage { piece: Piece::Checkpoint(name), .. }) => {
                named.insert(name.into());
            }
            _ => {}
        })?;
        // One who has left the cast has missed nothing, however old their checkpoint.
        let cast = state.edition().into_iter().flat_map(|edition| edition.world.cast.keys().cloned());
        named.retain(|character| state.since(character) < state.position);
        named.extend(cast.filter(|id| checkpoints.get(id).is_none_or(|kept| kept.position.0 < start)));
        checkpoints.extend(named.iter().map(|character| (character.clone(), starts.blank(character))));
        Ok(Salvage { start: Position(start), state, rebuilt: named.into_iter().collect(), checkpoints })
    }
}

/// Finds where commits end. The entries of one share a wall-clock time, and in lockstep a tick closes it.
#[derive(Default)]
struct CommitBoundaries {
    ended: u64,
    wall_ms: Option<u64>,
}

impl CommitBoundaries {
    fn observe(&mut self, entry: &Entry) {
        if matches!(entry.record, Record::Tick { turn: Some(_), .. }) {
            self.ended = entry.position.0;
        } else if entry.wall_ms != self.wall_ms {
            self.ended = entry.position.0.saturating_sub(1);
        }
        self.wall_ms = entry.wall_ms;
    }
}
