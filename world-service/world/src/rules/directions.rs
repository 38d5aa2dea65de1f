//! Journals directions, and starts the beats of scenarios.
//!
//! A role that a director has given is the fact `'$role'(Due, Character, Role)`, beside the `role`
//! itself. A scenario's last beat is `'$beat'(Scenario, Beat, Tick)`.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::spaced;
use troupe_logic::{Bindings, Fact, Term};
use troupe_model::route::{self, Passage, Routes};
use troupe_model::{Changes, Demand, Direction, Event, Id, Position, Sight, Tick, Trace};

use super::{Runtime, Situation};
use crate::compile::{Beat, Scenario};
use crate::{EventRecord, Record};

const ROLE: &str = "$role";
const BEAT: &str = "$beat";

/// Who gave a direction.
#[derive(Default)]
pub(crate) struct DirectionSource {
    pub words: String,
    /// The director and the number, by which a repeat is known.
    pub numbered: Option<(Id, u64)>,
    pub trace: Trace,
}

fn number(tick: Tick) -> Term {
    Term::Int(tick.0.try_into().unwrap_or(i64::MAX))
}

/// A directed role, and the role itself.
fn with_role(lent: &Fact) -> [Fact; 2] {
    [lent.clone(), Fact::new("role", lent.args()[1..].iter().cloned())]
}

impl<'a> Situation<'a> {
    fn direction_changes(&self, character: &Id, direction: &Direction) -> Changes {
        let lent = self.state.facts.with_second(ROLE, 3, &character.into()).iter();
        let of_role = |lent: &Fact| lent.args()[2].as_atom().map(|role| Demand::Role(role.clone()));
        if let Demand::Set(path, value) = &direction.demand
            && let ("status", Ok(rank)) = (path.as_str(), value.parse())
        {
            let (old, new) = (
                self.state.facts.with_first("status", 2, &character.into()),
                Fact::new("status", [character.into(), Term::Int(rank)]),
            );
            return if old.contains(&new) {
                Changes::default()
            } else {
                Changes { removed: old.into(), added: vec![new] }
            };
        }
        if let Demand::Role(role) = &direction.demand {
            let due = number(direction.ticks.map_or(Tick(u64::MAX), |ticks| self.now + ticks.into()));
            let added = with_role(&Fact::new(ROLE, [due, character.into(), role.into()]));
            let removed: Vec<Fact> =
                lent.filter(|lent| of_role(lent).as_ref() == Some(&direction.demand)).cloned().collect();
            // A role that it was cast in is not the director's to take away again.
            let is_cast = removed.is_empty() && self.state.facts.contains(&added[1]);
            return if is_cast { Changes::default() } else { Changes { removed, added: added.into() } };
        }
        let withdrawn =
            lent.filter(|lent| of_role(lent).is_some_and(|role| direction.demand.withdraws(&role)));
        Changes { removed: withdrawn.flat_map(with_role).collect(), added: Vec::new() }
    }

    /// The exits on the best way from where `character` is to `goal`. Whoever sends somebody to a
    /// place tells them the way.
    fn route(&self, character: &Id, goal: &Id) -> Vec<Fact> {
        let Some(start) = self.place_of(character).filter(|_| self.is_a(goal, "place")) else {
            return Vec::new();
        };
        let exits = |place| {
            let exits = route::exits(&self.state.facts, place);
            exits.map(|(exit, to)| (exit, to, Passage::of(self.knowledge(), character, exit).cost()))
        };
        Routes::search(start, exits, |place| place == goal).to_goal().into_iter().cloned().collect()
    }

    /// The scenario's next beat, if its time has come.
    fn due(&self, scenario: &'a Scenario) -> Option<&'a Beat> {
        let begun = self.state.facts.with_first(BEAT, 3, &(&scenario.name).into());
        // By name, so that a story outlasts an edit to its scenario.
        let last = scenario.beats.iter().enumerate().rev().find_map(|(index, beat)| {
            let fact = begun.iter().find(|fact| fact.args()[1].as_atom() == Some(&beat.name))?;
            Some((index + 1, Tick(fact.args()[2].as_int()?.try_into().ok()?)))
        });
        let (next, since) = last.unwrap_or_default();
        scenario.beats.get(next).filter(|beat| {
            let waited = self.now.since(since);
            (self.now.0 >= beat.at && waited >= beat.after)
                && (beat.latest.is_some_and(|latest| waited >= latest)
                    || self.holds(&beat.when, &Bindings::default()))
        })
    }
}

impl Runtime {
    pub fn direct(&mut self, character: &Id, direction: &Direction, source: DirectionSource) -> Position {
        let mut record = self
            .apply_changes(self.situation().direction_changes(character, direction), Some(BTreeSet::new()));
        if let Demand::Go(_, place) = &direction.demand {
            let added = self.situation().route(character, place);
            let told = Sight {
                who: vec![character.clone()],
                changes: Changes { added, removed: Vec::new() },
                ..Sight::default()
            };
            record.sights.extend(Some(told).filter(|told| !told.changes.is_empty()));
        }
        let event = Arc::new(Event {
            position: self.next_position(),
            tick: self.now,
            place: self.situation().place_of(character).cloned().unwrap_or_default(),
            reason: source.words,
            trace: source.trace,
            ..direction.event(character)
        });
        let (audience, director) = (vec![character.clone()], source.numbered);
        self.record(Record::Event(Box::new(EventRecord { event, audience, director, ..record })));
        self.state.position
    }

    pub(super) fn end_roles(&mut self) {
        let lent = self.state.facts.all(ROLE, 3).iter();
        let removed =
            lent.take_while(|lent| lent.args()[0] <= number(self.now)).flat_map(with_role).collect();
        self.change_quietly(Changes { removed, added: Vec::new() }, Some(BTreeSet::new()));
    }

    /// Whether any began.
    pub(super) fn start_beats(&mut self) -> bool {
        let (compiled, before) = (self.compiled.clone(), self.state.position);
        for scenario in &compiled.scenarios {
            let situation = Situation { compiled: &compiled, ..self.situation() };
            let due = situation
                .due(scenario)
                .and_then(|due| scenario.beats.iter().find(|beat| beat.name == due.name));
            due.into_iter().for_each(|beat| self.start_beat(scenario, beat));
        }
        self.state.position > before
    }

    fn start_beat(&mut self, scenario: &Scenario, beat: &Beat) {
        let args = vec![Term::from(&scenario.name), (&beat.name).into()];
        let added = vec![
            Fact::new("beat", args.clone()),
            Fact::new(BEAT, args.iter().cloned().chain([number(self.now)])),
        ];
        let changes = Changes { added, removed: Vec::new() };
        let mut wordings = self.state.seed.dice(&format!("beat {} {}", scenario.name, beat.name));
        if let Some(text) = beat.tell.get(wordings.below(beat.tell.len())) {
            let record = self.apply_changes(changes, Some(BTreeSet::new()));
            let actor = beat.directions.first().map(|(_, actor, _)| actor);
            let place = actor
                .and_then(|actor| self.situation().place_of(actor))
                .unwrap_or(&self.compiled.start)
                .clone();
            let event = Arc::new(Event {
                position: self.next_position(),
                seq: self.state.seq + 1,
                tick: self.now,
                place,
                act: "beat".into(),
                args,
                text: text.clone(),
                source: Event::WORLD,
                ..Event::default()
            });
            let audience = self.state.people().cloned().collect();
            self.record(Record::Event(Box::new(EventRecord { event, audience, ..record })));
        } else {
            self.change_quietly(changes, Some(BTreeSet::new()));
        }
        for (_, character, direction) in &beat.directions {
            let words = format!("the beat \"{}\" of \"{}\"", spaced(&beat.name), spaced(&scenario.name));
            self.direct(character, direction, DirectionSource { words, ..DirectionSource::default() });
        }
    }
}
