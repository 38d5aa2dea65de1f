//! What the world commits. Applying the entries in order rebuilds its state, and runs no rule.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::ParserContext;
use troupe_logic::{Fact, Name, Term};
use troupe_model::operator::Intervention;
use troupe_model::render::clock;
use troupe_model::render::perception::PERCEIVES;
use troupe_model::{
    Changes, EngineRequest, Epoch, Event, HostId, Id, OwnCommand, Position, Question, Receipt, SeatHolder,
    Seed, Shown, Sight, Tick, Verdict, Witnessed, is_default,
};

use crate::rules::timers::TIMER;
use crate::spec::DaySpec;
use crate::state::Slot;
use crate::{Edition, Home, Script, State};

/// Few enough to keep one message to a host well within what gRPC allows.
const FACTS_IN_A_PART: usize = 4096;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub position: Position,
    pub tick: Tick,
    /// In real time, when it was committed, in milliseconds since 1970. The shell sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wall_ms: Option<u64>,
    pub record: Record,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Seed(Seed),
    /// The next entry's pack replaces one that can be gone back to.
    Replace {
        /// If that is an operator's doing, the digest of the pack that the world was started with.
        pushed_over: Option<u64>,
    },
    Pack(Arc<Edition>),
    /// The world's files have caught up with the pack that an operator pushed.
    Adopt,
    /// The world's files are somewhere else now.
    Home(Home),
    Event(Box<EventRecord>),
    /// A character's act that the world would not commit.
    Refusal {
        character: Id,
        number: u64,
        act: Term,
        reason: String,
    },
    Grant {
        character: Id,
        epoch: Epoch,
        host: HostId,
        host_name: String,
        /// The host plays it with a mind of its own.
        #[serde(default, skip_serializing_if = "is_default")]
        is_outside: bool,
    },
    /// A player's line or a director's words that the world would not act on.
    #[serde(rename = "rebuff")]
    InputRefusal {
        who: Id,
        /// For a direction, whom it was for.
        #[serde(default, skip_serializing_if = "is_default")]
        character: Option<Id>,
        text: String,
        reason: String,
    },
    /// The outside minds of these characters let this tick's deadline pass.
    Missed {
        characters: Vec<Id>,
    },
    /// A lockstep run's timed input, from here on.
    Script(Script),
    /// A player's line had an effect, or changed what `it` means.
    Line {
        player: Id,
        number: u64,
        #[serde(rename = "conversation")]
        parser_context: ParserContext,
    },
    /// A player has joined with another claim than the last that was made to their name.
    Seat {
        player: Id,
        holder: SeatHolder,
    },
    /// What an engine has done, with its sender and number. The facts that it changes follow as an
    /// event, but for a load, which puts back those of its slot.
    #[serde(rename = "decree")]
    EngineRequest {
        #[serde(rename = "decree")]
        request: EngineRequest,
        numbered: Option<(Id, u64)>,
    },
    Slot {
        name: Name,
        slot: Arc<Slot>,
        numbered: Option<(Id, u64)>,
    },
    /// What an operator has done, and the id of their token.
    Intervention {
        what: Intervention,
        by: String,
    },
    /// Time has reached this entry's tick. In lockstep, these questions are answered as it opens.
    Tick {
        asked: Vec<(Id, Question)>,
        /// In lockstep, the position at which minds had their turn in the tick before.
        #[serde(default, skip_serializing_if = "is_default")]
        turn: Option<Position>,
    },
}

/// An event, with everything that it changed and everyone whom it reached.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EventRecord {
    pub event: Arc<Event>,
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Changes,
    pub audience: Vec<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub sights: Vec<Sight>,
    /// What players read, where that is not the onlooker's text. Empty text is not sent.
    #[serde(skip_serializing_if = "is_default")]
    pub tellings: Vec<(Id, String)>,
    #[serde(skip_serializing_if = "is_default")]
    pub own: Option<OwnCommand>,
    /// The lease under which a character did it.
    #[serde(skip_serializing_if = "is_default")]
    pub epoch: Epoch,
    #[serde(skip_serializing_if = "is_default")]
    pub duration_ms: u32,
    /// For a direction, who gave it and their number for it.
    #[serde(skip_serializing_if = "is_default")]
    pub director: Option<(Id, u64)>,
    /// For the beginning of an attempt, the number of its command.
    #[serde(skip_serializing_if = "is_default")]
    pub attempt: Option<u64>,
}

impl Entry {
    pub fn event_record(&self) -> Option<&EventRecord> {
        if let Record::Event(record) = &self.record { Some(record) } else { None }
    }

    /// The answer to a character's numbered act, if it is one.
    pub fn receipt(&self) -> Option<(&Id, Receipt)> {
        let (character, number, verdict) = match &self.record {
            Record::Event(done) => (
                done.event.actor.as_ref()?,
                done.own.as_ref()?.number,
                Verdict::Done { duration_ms: done.duration_ms },
            ),
            Record::Refusal { character, number, reason, .. } => {
                (character, *number, Verdict::Refused(reason.clone()))
            }
            _ => return None,
        };
        Some((character, Receipt { number, position: self.position, tick: self.tick, verdict }))
    }

    /// Its event, if that is part of the story.
    pub fn story(&self) -> Option<&Arc<Event>> {
        Some(&self.event_record()?.event).filter(|event| event.is_story())
    }
}

/// What a bridge is shown of one of the world's facts. Of the world's private facts, it has a use only for the clock's timers.
pub(crate) fn shown_fact(fact: &Fact) -> Option<Fact> {
    match fact.term().parts() {
        (TIMER, [due, Term::Atom(action), _]) => {
            Some(Fact::new(clock::ENDS, [Term::atom(DaySpec::part_ended_by(action)?.name()), due.clone()]))
        }
        (name, _) => (!name.starts_with('$')).then(|| fact.clone()),
    }
}

impl EventRecord {
    /// What `player` read of it, if anything. The audience and the tellings are sorted by id.
    pub fn told_to(&self, player: &Id) -> Option<&str> {
        let own = self
            .tellings
            .binary_search_by_key(&player, |(reader, _)| reader)
            .ok()
            .map(|at| &self.tellings[at].1);
        Some(own.unwrap_or(&self.event.text).as_str())
            .filter(|text| !text.is_empty() && self.audience.binary_search(player).is_ok())
    }

    /// What a bridge is shown of it, if anything. `state` says who is a player.
    pub fn shown(&self, state: &State) -> Vec<Shown> {
        let public = |facts: &[Fact]| facts.iter().filter_map(shown_fact).collect();
        let mut changes =
            Changes { removed: public(&self.changes.removed), added: public(&self.changes.added) };
        for sight in &self.sights {
            for player in sight.who.iter().filter(|id| state.is_player(id)) {
                let perceives = |id: &Id| Fact::new(PERCEIVES, [player.into(), id.into()]);
                changes.removed.extend(sight.vanished.iter().map(perceives));
                changes.added.extend(sight.appeared.iter().map(perceives));
            }
        }
        let blank =
            Arc::new(Event { position: self.event.position, tick: self.event.tick, ..Event::default() });
        let mut parts = Self::parts(changes, blank);
        if let Some(last) = parts.last_mut().filter(|_| self.event.actor.is_some() || self.event.is_story()) {
            (last.event, last.duration_ms) = (self.event.clone(), self.duration_ms);
            let players = self.audience.iter().filter(|id| state.is_player(id));
            last.readers = players.map(|id| (id.clone(), String::new())).collect();
            last.readers.extend(self.tellings.iter().cloned());
        } else {
            parts.retain(|part| !part.changes.is_empty());
        }
        parts
    }

    /// `changes` in at least one part, each small enough for a message.
    pub(crate) fn parts(changes: Changes, event: Arc<Event>) -> Vec<Shown> {
        let parts = if changes.iter().count() > FACTS_IN_A_PART {
            let removed = changes
                .removed
                .chunks(FACTS_IN_A_PART)
                .map(|part| Changes { removed: part.into(), added: Vec::new() });
            removed
                .chain(
                    changes
                        .added
                        .chunks(FACTS_IN_A_PART)
                        .map(|part| Changes { removed: Vec::new(), added: part.into() }),
                )
                .collect()
        } else {
            vec![changes]
        };
        let part =
            |changes| Shown { event: event.clone(), changes, duration_ms: 0, readers: BTreeMap::new() };
        parts.into_iter().map(part).collect()
    }

    /// The share of it that the `held` characters may know, if there is any.
    ///
    /// A first load shows a whole world to its cast, which can be too much for one message. Then
    /// sights go ahead in parts, at the position before, so that no checkpoint made between parts
    /// can claim the event. Seeing a sight twice does no harm.
    pub fn witnessed_by(&self, held: impl Fn(&Id) -> bool) -> Vec<Witnessed> {
        let Event { position, tick, .. } = *self.event;
        let blank = |position| Arc::new(Event { position, tick, ..Event::default() });
        let (mut parts, mut sights, mut facts) = (Vec::new(), Vec::new(), 0);
        for sight in self.sights.iter().filter(|sight| sight.who.iter().any(&held)) {
            if facts > FACTS_IN_A_PART {
                let event = blank(Position(position.0.saturating_sub(1)));
                parts.push(Witnessed {
                    event,
                    audience: Vec::new(),
                    sights: std::mem::take(&mut sights),
                    own: None,
                });
                facts = 0;
            }
            facts += sight.changes.iter().count() + sight.appeared.len() + sight.who.len();
            sights.push(Sight {
                who: sight.who.iter().filter(|id| held(id)).cloned().collect(),
                ..sight.clone()
            });
        }
        let audience: Vec<Id> = self.audience.iter().filter(|id| held(id)).cloned().collect();
        if !(audience.is_empty() && sights.is_empty()) {
            let (event, own) = if audience.is_empty() {
                (blank(position), None)
            } else if self.event.actor.as_ref().is_some_and(&held) {
                (self.event.clone(), self.own.clone())
            } else {
                (self.event.without_reasons(), None)
            };
            parts.push(Witnessed { event, audience, sights, own });
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_actors_own_host_is_sent_its_reason_and_behaviour() {
        let (actor, behaviour) = (Some("fox".into()), vec!["steal".into()]);
        let event = Arc::new(Event { actor, behaviour, reason: "hunger".into(), ..Event::default() });
        let record =
            EventRecord { event, audience: vec!["fox".into(), "hen".into()], ..EventRecord::default() };
        let sent = ["fox", "hen"].map(|held| record.witnessed_by(|id| id == held).remove(0).event);
        assert_eq!(sent[0], record.event);
        assert_eq!(*sent[1], Event { actor: Some("fox".into()), ..Event::default() });
    }

    #[test]
    fn bounded_a_vast_sight_goes_in_parts_and_only_the_last_reaches_its_position() {
        let appeared = vec![Id::from("thing"); FACTS_IN_A_PART];
        let sights = ["a", "b", "c"].map(|who| Sight {
            who: vec![who.into()],
            appeared: appeared.clone(),
            ..Sight::default()
        });
        let event = Arc::new(Event { position: Position(9), ..Event::default() });
        let record = EventRecord { event, sights: sights.into(), ..EventRecord::default() };
        let parts = record.witnessed_by(|id| id != "b");
        let outline: Vec<_> = parts
            .iter()
            .map(|part| (part.event.position.0, part.sights[0].who[0].as_str(), part.sights.len()))
            .collect();
        assert_eq!(outline, [(8, "a", 1), (9, "c", 1)]);
    }
}
