//! Tells players what is done to a door from its other side.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_language::Nouns;
use troupe_logic::{Fact, Term};
use troupe_model::{Event, Id};

use super::{Runtime, Situation};
use crate::{EventRecord, Record};

impl Situation<'_> {
    /// What each player reads who perceives a door that `record` concerns, and did not witness the act.
    pub(super) fn beyond_doors(&self, record: &EventRecord) -> BTreeMap<Id, String> {
        let (book, EventRecord { event, changes, audience, .. }) = (self.phrasebook(), record);
        let knocked = event.args.iter().filter(|_| event.is("knocking")).filter_map(Term::as_atom);
        let of_doors = |facts: &[Fact], name: &str| -> Vec<Id> {
            facts.iter().filter(|fact| fact.name() == name).filter_map(Fact::subject).cloned().collect()
        };
        type Notice<'a> = (Vec<Id>, &'a dyn Fn(&str) -> String);
        let notices: [Notice<'_>; 5] = [
            (knocked.cloned().collect(), &|door| book.door_knock(door)),
            (of_doors(&changes.removed, "locked"), &|door| book.door_unlocks(door)),
            (of_doors(&changes.added, "open"), &|door| book.door_opens(door)),
            (of_doors(&changes.removed, "open"), &|door| book.door_closes(door)),
            (of_doors(&changes.added, "locked"), &|door| book.door_locks(door)),
        ];
        let mut told = BTreeMap::<Id, String>::new();
        for (ids, notice) in notices {
            for door in ids.iter().filter(|id| self.is_a(id, "door")) {
                let Some(noun) = self.noun(door) else { continue };
                let beyond = self.state.witnesses(door).filter(|id| audience.binary_search(id).is_err());
                for player in beyond.filter(|id| self.state.is_player(id)) {
                    let text = told.entry(player.clone()).or_default();
                    *text = format!("{text} {}", notice(&noun.definite())).trim_start().into();
                }
            }
        }
        told
    }
}

impl Runtime {
    /// The entry is no part of the story and names no actor, since its readers do not perceive one.
    pub(super) fn tell_privately(&mut self, tellings: BTreeMap<Id, String>) {
        if !tellings.is_empty() {
            let event =
                Arc::new(Event { position: self.next_position(), tick: self.now, ..Event::default() });
            let (audience, tellings) = (tellings.keys().cloned().collect(), tellings.into_iter().collect());
            self.record(Record::Event(Box::new(EventRecord {
                event,
                audience,
                tellings,
                ..EventRecord::default()
            })));
        }
    }
}
