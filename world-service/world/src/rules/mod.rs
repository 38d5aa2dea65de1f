//! Moves the story on: checks acts, applies them, and writes the entries that say so.

mod annotations;
mod attendance;
mod choices;
mod describing;
mod directions;
mod doors;
mod edition;
mod effects;
mod engine;
mod games;
mod hearing;
mod inquiries;
mod interviews;
mod joining;
mod legal_acts;
mod lines;
mod messages;
mod naming;
mod perception;
mod perform;
mod possible_choices;
mod questions;
mod removals;
mod sayings;
mod situation;
pub(crate) mod timers;
mod travel;
mod view_cache;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use choices::Decision;
pub(crate) use directions::DirectionSource;
pub use edition::PackError;
pub(crate) use joining::player_id;
pub(crate) use lines::{LineReader, MAX_COMMANDS};
use naming::PlayerNames;
pub(crate) use perform::Origin;
pub use possible_choices::MAX_POSSIBLE_CHOICES;
pub use questions::Reply;
pub(crate) use situation::{MAX_CONTAINMENT, Situation};
use troupe_logic::Topic;
use troupe_model::{Changes, Event, Id, Position, Tick};

use crate::{CompiledPack, Edition, Entry, EventRecord, Library, Provenance, Record, State};

#[derive(Clone)]
pub(crate) struct Runtime {
    pub compiled: Arc<CompiledPack>,
    /// The source of `compiled`: the pack, as its library completes it and as engines have amended it.
    pub edition: Arc<Edition>,
    /// This version's standard library, which may have more than the story's own.
    pub library: Arc<Library>,
    /// Newer than the edition's own, if its files have since only been rearranged.
    pub provenance: Arc<Provenance>,
    pub state: State,
    /// In real time this runs ahead of the state's tick, which moves only with an entry.
    pub now: Tick,
    /// Applied to the state, and not yet committed.
    pub entries: Vec<Entry>,
    /// Rules that could not be evaluated. Each counts as false, and is reported.
    pub failures: RefCell<BTreeSet<String>>,
}

/// The topics on which facts have changed. `None` means that any may have.
type Changed = Option<BTreeSet<Topic>>;

impl Runtime {
    pub fn situation(&self) -> Situation<'_> {
        Situation { compiled: &self.compiled, state: &self.state, now: self.now, failures: &self.failures }
    }

    /// The characters who are to be played.
    pub fn cast(&self) -> impl Iterator<Item = &Id> {
        self.edition.world.cast.keys().filter(|id| !self.state.amendments.removed.contains(*id))
    }

    pub fn next_position(&self) -> Position {
        Position(self.state.position.0 + 1)
    }

    pub fn record(&mut self, record: Record) {
        let entry = Entry { position: self.next_position(), tick: self.now, wall_ms: None, record };
        self.state.apply(&entry);
        self.entries.push(entry);
    }

    /// Makes `changes`, and works out all that follows from them but the event itself.
    fn apply_changes(&mut self, mut changes: Changes, changed: Changed) -> EventRecord {
        self.state.change(&changes);
        let changed = changed.map(|mut changed| {
            changed.extend(changes.iter().flat_map(|fact| Topic::all_of(fact.term())));
            changed
        });
        if changed.as_ref().is_some_and(BTreeSet::is_empty) {
            return EventRecord::default();
        }
        let mut following = Changes::default();
        self.situation().set_timers(&changed, &mut following);
        self.situation().version_annotations(&changes, &changed, &mut following);
        self.state.change(&following);
        changes.added.retain(|fact| !following.removed.contains(fact));
        changes.removed.retain(|fact| !following.added.contains(fact));
        changes.removed.extend(following.removed);
        changes.added.extend(following.added);
        let sights = self.situation().sights(&changes, changed.is_none());
        EventRecord { changes, sights, ..EventRecord::default() }
    }

    /// Changes the world without telling anybody a story about it.
    fn change_quietly(&mut self, changes: Changes, changed: Changed) {
        let record = self.apply_changes(changes, changed);
        self.record_quietly(record);
    }

    pub fn record_quietly(&mut self, record: EventRecord) {
        if !(record.changes.is_empty() && record.sights.is_empty()) {
            let event =
                Arc::new(Event { position: self.next_position(), tick: self.now, ..Event::default() });
            self.record(Record::Event(Box::new(EventRecord { event, ..record })));
        }
    }
}
