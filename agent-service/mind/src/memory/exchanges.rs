//! What each person has lately asked a character and told it, so that a follow-up makes sense.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::{Name, Term};
use troupe_model::{Id, Tick, is_default};

/// Past this many people, the one who spoke longest ago is forgotten.
const MAX_PEOPLE: usize = 16;
const MAX_SUBJECTS: usize = 6;
const MAX_LINES: usize = 4;
const MAX_TOLD: usize = 12;

/// After this long a silence, nothing follows up what was said before.
const THREAD_TICKS: u64 = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exchanges(BTreeMap<Id, Exchange>);

/// A character's talk with one person. It changes only on committed events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    pub(crate) spoke: Tick,
    /// Their latest lines, the oldest first.
    pub(crate) lines: Vec<HeardLine>,
    /// The sentence that "why?" or "and Bo?" would follow up.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) topic: Option<Meaning>,
    /// What a pronoun may stand for, the latest first.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) subjects: Vec<Id>,
    /// The last words that they heard the character say.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) said: Option<Name>,
    /// The claims of the last news that they heard it tell, each with whether it was denied, until the topic changes.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) stated: Vec<(Term, bool)>,
    /// What they have said of themselves, the oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) told: Vec<Meaning>,
}

/// A line, with its pronouns and follow-ups resolved as they stood when it was said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeardLine {
    pub seq: u64,
    pub sentences: Vec<Meaning>,
    /// The topic before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows: Option<Meaning>,
}

fn push_bounded<T>(items: &mut Vec<T>, item: T, most: usize) {
    items.drain(..items.len().saturating_sub(most - 1));
    items.push(item);
}

impl Exchange {
    /// After a long silence, forgets all that only a follow-up would need.
    fn lapse(&mut self, now: Tick) {
        if now.since(self.spoke) > THREAD_TICKS {
            let (said, told) = (self.said.take(), std::mem::take(&mut self.told));
            *self = Self { spoke: self.spoke, said, told, ..Self::default() };
        }
    }

    pub(crate) fn hear(&mut self, line: HeardLine) {
        push_bounded(&mut self.lines, line, MAX_LINES);
    }

    /// Makes these the latest subjects, in this order.
    pub(crate) fn mention(&mut self, ids: &[Id]) {
        self.subjects.retain(|id| !ids.contains(id));
        self.subjects.splice(0..0, ids.iter().cloned());
        self.subjects.truncate(MAX_SUBJECTS);
    }

    /// Keeps a statement, in place of any that it repeats or contradicts. A name outlasts other statements.
    pub(crate) fn learn(&mut self, statement: Meaning) {
        let is_claim = |told: &Meaning| told.intent == Meaning::TELL;
        self.told.retain(|old| {
            old.intent != statement.intent || (is_claim(old) && old.content != statement.content)
        });
        if self.told.len() >= MAX_TOLD {
            self.told.remove(self.told.iter().position(is_claim).unwrap_or(0));
        }
        self.told.push(statement);
    }
}

impl Exchanges {
    pub fn with(&self, who: &Id) -> Option<&Exchange> {
        self.0.get(who)
    }

    /// A copy of the talk with `who`, to go on from.
    pub fn resumed(&self, who: &Id, now: Tick) -> Exchange {
        let mut exchange = self.with(who).cloned().unwrap_or_default();
        exchange.lapse(now);
        exchange
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Exchange)> {
        self.0.iter()
    }

    pub fn replace(&mut self, who: Id, exchange: Exchange, now: Tick) {
        self.0.values_mut().for_each(|other| other.lapse(now));
        self.0.insert(who, exchange);
        if self.0.len() > MAX_PEOPLE
            && let Some((stalest, _)) = self.0.iter().min_by_key(|(_, exchange)| exchange.spoke)
        {
            self.0.remove(&stalest.clone());
        }
    }
}
