//! Journals who is absent, and stops the timers that are about them.
//!
//! An absence is the fact `'$absent'(Since, Character)`. Its first argument is a number, so nobody perceives it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_logic::{Fact, Term};
use troupe_model::{Attendance, Changes, Event, Id, Tick};

use super::timers::TIMER;
use super::{Runtime, Situation};
use crate::compile::Trigger;
use crate::{EventRecord, Record};

const ABSENT: &str = "$absent";

/// The `Since` of an absence that has lasted too long to stop anything.
const OVERDUE: i64 = -1;

/// Few enough to keep an event well within a message.
const CHARACTERS_IN_AN_EVENT: usize = 4096;

/// The library's deadline on an offer. Its condition names only who made the offer, though anybody who is
/// there may owe an answer.
const OFFER_LAPSES: &str = "offer_lapses";

fn absence(since: i64, character: &Id) -> Fact {
    Fact::new(ABSENT, [Term::Int(since), character.into()])
}

/// `None` once the absence is overdue.
fn since(absence: &Fact) -> Option<Tick> {
    Some(Tick(absence.args()[0].as_int()?.try_into().ok()?))
}

impl Situation<'_> {
    pub fn is_absent(&self, character: &Id) -> bool {
        self.absence(character).is_some()
    }

    fn absence(&self, character: &Id) -> Option<&Fact> {
        self.state.facts.with_second(ABSENT, 2, &character.into()).first()
    }

    /// What set a timer, if it is a deadline: it waits for a time, and fires once.
    fn deadline(&self, timer: &Fact) -> Option<&Trigger> {
        let action = self.compiled.action(timer.args()[1].as_atom()?)?;
        self.compiled.actions[action]
            .trigger
            .as_ref()
            .filter(|trigger| trigger.after > 0 && trigger.every.is_none())
    }

    /// Since when a timer has stood still, if it is a deadline whose condition is about an absent character.
    pub(super) fn stopped_since(&self, timer: &Fact) -> Option<Tick> {
        self.state.facts.all(ABSENT, 2).first()?;
        let (trigger, [_, act, values]) = (self.deadline(timer)?, timer.args()) else { return None };
        let mut parties: Vec<&Id> = values.args().iter().filter_map(Term::as_atom).collect();
        if act.as_atom().is_some_and(|act| act == OFFER_LAPSES) {
            parties
                .extend(parties.first().copied().into_iter().flat_map(|maker| self.state.witnesses(maker)));
        }
        trigger.when.term().walk(&mut |term| parties.extend(term.as_atom()));
        parties.into_iter().filter_map(|party| since(self.absence(party)?)).min()
    }

    /// The timer with the ticks given back that it has stood still since `stopped`, if there are any.
    fn postponed(&self, timer: &Fact, stopped: Tick) -> Option<Fact> {
        let (trigger, [Term::Int(due), act, values]) = (self.deadline(timer)?, timer.args()) else {
            return None;
        };
        let set = Tick(u64::try_from(*due).ok()?.saturating_sub(trigger.after.into()));
        // If another party is still absent, the rest is given back when that one returns.
        let lost = self.stopped_since(timer).unwrap_or(self.now).since(stopped.max(set));
        let due = Term::Int(due.saturating_add_unsigned(lost));
        (lost > 0).then(|| Fact::new(TIMER, [due, act.clone(), values.clone()]))
    }
}

impl Runtime {
    /// Journals each change in attendance. `unplayed` has every character that is absent now, and since when.
    pub fn record_absences(&mut self, mut unplayed: BTreeMap<Id, Tick>) {
        let mut changed: BTreeMap<Attendance, BTreeSet<Id>> = BTreeMap::new();
        for absence in self.state.facts.all(ABSENT, 2) {
            let Some(character) = absence.args()[1].as_atom() else { continue };
            let change = match (unplayed.remove(character), since(absence)) {
                (None, _) => Attendance::Returned,
                (_, Some(since)) if self.now.since(since) >= Attendance::MAX_WAIT_TICKS => {
                    Attendance::Overdue
                }
                _ => continue,
            };
            changed.entry(change).or_default().insert(character.clone());
        }
        for (character, since) in unplayed {
            changed.entry(Attendance::Absent(since)).or_default().insert(character);
        }
        if changed.is_empty() {
            return;
        }
        let timers = self.state.facts.all(TIMER, 3).iter();
        let stopped: Vec<(Fact, Tick)> = timers
            .filter_map(|timer| Some((timer.clone(), self.situation().stopped_since(timer)?)))
            .collect();
        for (change, characters) in changed {
            for characters in Vec::from_iter(characters).chunks(CHARACTERS_IN_AN_EVENT) {
                self.record_attendance(change, characters);
            }
        }
        let postponed = stopped.into_iter().filter_map(|(timer, since)| {
            self.situation().postponed(&timer, since).map(|postponed| (timer, postponed))
        });
        let (removed, added) = postponed.unzip();
        self.record_quietly(EventRecord { changes: Changes { removed, added }, ..EventRecord::default() });
    }

    fn record_attendance(&mut self, change: Attendance, characters: &[Id]) {
        let situation = self.situation();
        let removed = characters.iter().filter_map(|id| situation.absence(id).cloned()).collect();
        let since = match change {
            Attendance::Absent(since) => since.0.try_into().ok(),
            Attendance::Overdue => Some(OVERDUE),
            Attendance::Returned => None,
        };
        let added = characters.iter().filter_map(|id| Some(absence(since?, id))).collect();
        let event = Event { position: self.next_position(), tick: self.now, ..change.event(characters) };
        self.record(Record::Event(Box::new(EventRecord {
            event: Arc::new(event),
            changes: Changes { removed, added },
            // A plan may wait on somebody who is out of sight.
            audience: self.cast().cloned().collect(),
            ..EventRecord::default()
        })));
    }
}
