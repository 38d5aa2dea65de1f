//! The conversations that a mind follows: who takes part, who has the floor, and what is owed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::{Event, Id, Tick, is_default};

use crate::memory::absences::Absences;
use crate::memory::floor::Floor;

/// Past this many players, the one who has been silent longest is forgotten.
const MAX_EXCHANGES: usize = 8;

/// Past this many, the oldest obligation is dropped.
const MAX_OBLIGATIONS: usize = 32;

/// The ticks that each speaker leaves to the one before, which is long enough to hear them begin.
const TURN_TICKS: u64 = 2;
/// A speaker waits for at most this many others.
const MOST_AHEAD: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversations {
    /// The other party to the interaction that the character is in.
    #[serde(skip_serializing_if = "is_default")]
    pub partner: Option<Id>,
    /// Who is speaking, on any topic.
    #[serde(skip_serializing_if = "is_default")]
    pub floor: Floor,
    /// Whom each player is talking with, the latest last.
    #[serde(skip_serializing_if = "is_default")]
    exchanges: Vec<Exchange>,
    /// What is owed on each topic, and whose turn it is. A negotiation does not wait for a lesson's next step.
    #[serde(skip_serializing_if = "is_default")]
    topics: BTreeMap<Name, Conversation>,
}

/// A player's talk with a character.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Exchange {
    player: Id,
    character: Option<Id>,
    /// The `seq` of her last line. Whoever answers it first is then talking with her.
    line: Option<u64>,
    last: Tick,
}

/// The conversation on one topic, as this mind has heard it. A faculty changes a copy, and returns that in an upshot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// When anybody last took a turn, and whom they spoke to.
    pub(crate) last: Tick,
    pub(crate) addressee: Option<Id>,
    /// The floor is taken until this tick.
    pub(crate) quiet_until: Tick,
    /// When this character last spoke or was spoken to.
    pub(crate) took_part: Option<Tick>,
    /// When its own last words will have been said.
    pub(crate) own_until: Tick,
    /// When each person here last spoke.
    turns: BTreeMap<Id, Tick>,
    /// The oldest first.
    pub(crate) obligations: Vec<Obligation>,
}

/// Something that one party must say to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Obligation {
    pub debtor: Id,
    pub creditor: Id,
    /// What is owed, such as `answer`.
    pub kind: Name,
    /// The id of what it concerns.
    pub about: Option<Name>,
    /// When it lapses, if no party is absent meanwhile.
    pub due: Tick,
}

static SILENCE: Conversation = Conversation {
    last: Tick(0),
    addressee: None,
    quiet_until: Tick(0),
    took_part: None,
    own_until: Tick(0),
    turns: BTreeMap::new(),
    obligations: Vec::new(),
};

impl Conversations {
    /// Takes in anybody's act, this character's own too. `addressee` is whom it is clearly meant for.
    pub fn hear(&mut self, event: &Event, addressee: Option<&Id>, absences: &mut Absences) {
        let Some(actor) = &event.actor else { return };
        if event.source == Event::PLAYER {
            if event.expects_answer() || event.is("offer") {
                let character = addressee.or_else(|| self.talking_with(actor, event.tick)).cloned();
                self.exchanges.retain(|exchange| exchange.player != *actor);
                self.exchanges.drain(..self.exchanges.len().saturating_sub(MAX_EXCHANGES - 1));
                let line = Some(event.seq).filter(|_| addressee.is_none());
                self.exchanges.push(Exchange { player: actor.clone(), character, line, last: event.tick });
            }
            return;
        }
        self.finish(actor, event.tick, absences);
        if let Some(turn) = self.floor.hear(actor, event).filter(|turn| turn.is_held) {
            absences.begin_overtime(turn.overtime());
        }
        // Her next line is also for whoever has just asked her something.
        let is_asking = event.meaning.as_ref().is_some_and(|meaning| meaning.is_question());
        for exchange in &mut self.exchanges {
            if exchange.line.take_if(|line| Some(*line) == event.answers).is_some()
                || (is_asking && addressee == Some(&exchange.player))
            {
                (exchange.character, exchange.last) = (Some(actor.clone()), event.tick);
            }
        }
    }

    /// Ends the line that a driver holds for `speaker`, if there is one.
    pub fn finish(&mut self, speaker: &Id, now: Tick, absences: &mut Absences) {
        if let Some(since) = self.floor.finish(speaker, now) {
            absences.end_overtime(since, now);
        }
    }

    /// Ends every line that a driver holds, for a mind that may never be told of their ends.
    pub fn finish_all(&mut self, now: Tick, absences: &mut Absences) {
        let held = self.floor.turns().filter(|turn| turn.is_held).map(|turn| turn.speaker.clone());
        for speaker in held.collect::<Vec<_>>() {
            self.finish(&speaker, now, absences);
        }
    }

    /// The character whom `player` is talking with.
    pub fn talking_with(&self, player: &Id, now: Tick) -> Option<&Id> {
        self.pairs(now).find(|(other, _)| *other == player).map(|(_, character)| character)
    }

    /// Each player who is talking with a character, and that character.
    pub fn pairs(&self, now: Tick) -> impl Iterator<Item = (&Id, &Id)> {
        let fresh =
            self.exchanges.iter().filter(move |exchange| now.since(exchange.last) < Event::EXCHANGE_TICKS);
        fresh.filter_map(|exchange| Some((&exchange.player, exchange.character.as_ref()?)))
    }

    pub fn about(&self, topic: &Name) -> &Conversation {
        self.topics.get(topic).unwrap_or(&SILENCE)
    }

    pub fn replace(&mut self, topic: Name, conversation: Conversation) {
        self.topics.insert(topic, conversation);
    }
}

impl Conversation {
    /// Records that `event` was a turn by `speaker`. `me` is this character.
    pub(crate) fn record_turn(&mut self, me: &Id, speaker: &Id, addressee: Option<&Id>, event: &Event) {
        (self.last, self.addressee) = (event.tick, addressee.cloned());
        if event.speaking_ticks() > 0 {
            self.turns.insert(speaker.clone(), event.tick);
            if speaker == me {
                self.own_until = event.tick + event.speaking_ticks();
            }
        }
        if speaker == me || addressee == Some(me) {
            self.took_part = Some(event.tick);
        }
    }

    /// Keeps the floor taken until the words of `event` have been said.
    pub(crate) fn hold_floor(&mut self, event: &Event) {
        self.quiet_until = self.quiet_until.max(event.tick + event.speaking_ticks());
    }

    /// The ticks that `me` leaves to the `others` once the floor is free, so that they do not all speak at once.
    /// Whoever was spoken to goes first, and then whoever has been silent longest.
    pub(crate) fn deference<'a>(&self, me: &Id, others: impl Iterator<Item = &'a Id>) -> u64 {
        if self.addressee.as_ref() == Some(me) {
            return 0;
        }
        let is_ahead = |other: &&Id| {
            (self.turns.get(*other), *other) < (self.turns.get(me), me)
                || self.addressee.as_ref() == Some(*other)
        };
        TURN_TICKS * others.filter(is_ahead).count().min(MOST_AHEAD) as u64
    }

    /// Adds an obligation, in place of any of the same kind between the same two.
    pub(crate) fn oblige(&mut self, new: Obligation) {
        self.obligations
            .retain(|old| (&old.debtor, &old.creditor, &old.kind) != (&new.debtor, &new.creditor, &new.kind));
        self.obligations.drain(..self.obligations.len().saturating_sub(MAX_OBLIGATIONS - 1));
        self.obligations.push(new);
    }

    pub(crate) fn owes(&self, debtor: &Id, kind: &str) -> bool {
        self.obligations.iter().any(|owed| owed.debtor == *debtor && owed.kind == kind)
    }

    /// Whether `who` owes anything, or is owed anything.
    pub(crate) fn binds(&self, who: &Id) -> bool {
        self.obligations.iter().any(|owed| owed.debtor == *who || owed.creditor == *who)
    }

    /// Forgets those who have left, and removes and returns the obligations that involve them or are overdue.
    pub(crate) fn lapse(
        &mut self,
        is_here: impl Fn(&Id) -> bool,
        is_overdue: impl Fn(&Obligation) -> bool,
    ) -> Vec<Obligation> {
        self.turns.retain(|who, _| is_here(who));
        let has_lapsed =
            |owed: &mut Obligation| is_overdue(owed) || !is_here(&owed.debtor) || !is_here(&owed.creditor);
        self.obligations.extract_if(.., has_lapsed).collect()
    }
}
