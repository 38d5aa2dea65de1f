//! A mind laid open, for whoever asks why. `docs/lab/why.md` describes it as JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use troupe_logic::Name;

use crate::recollection::{Episode, Interview, Relationship, Testimony};
use crate::{Autonomy, Id, Mood, Position, Tick};

/// Whom to portray, a behaviour whose absence is to be explained, and a question to be answered.
#[derive(Debug, Clone, PartialEq)]
pub struct Inquiry {
    pub character: Id,
    pub not: Option<Name>,
    pub interview: Option<Interview>,
}

impl Inquiry {
    /// Asks for the portrait alone.
    pub fn of(character: &str) -> Self {
        Self { character: character.into(), not: None, interview: None }
    }
}

/// A mind at one moment. An `origin` is the path of keys under which a pack has something.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Portrait {
    pub character: Id,
    pub name: String,
    pub tick: Tick,
    pub mood: Mood,
    pub norm: Mood,
    pub autonomy: Autonomy,
    /// The act that its body is busy with.
    pub doing: Option<String>,
    pub wakes: Option<Tick>,
    /// What it has weighed at this tick to no end, or else what it would weigh.
    pub agenda: Decision,
    /// The latest that made an act, the oldest first.
    pub decisions: Vec<Decision>,
    #[serde(rename = "absence")]
    pub why_not: Option<WhyNot>,
    /// The answer to an interview.
    pub testimony: Option<Testimony>,
    pub beliefs: Vec<Belief>,
    pub episodes: Vec<Episode>,
    pub relationships: Vec<Relationship>,
    pub constraints: Vec<Constraint>,
    pub threads: Vec<Thread>,
    pub annotations: Vec<Annotation>,
    pub roles: Vec<Name>,
    /// What faculties have added. In JSON, each section is a field of the portrait.
    #[serde(flatten)]
    pub sections: Map<String, Value>,
    /// The file and line of each origin. The world fills this in.
    pub written: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    pub tick: Tick,
    pub act: Option<String>,
    /// Those of the act's event, once the mind has seen it.
    pub position: Option<Position>,
    pub text: Option<String>,
    pub refusal: Option<String>,
    pub mood: Mood,
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`.
    pub winner: Option<usize>,
    /// The origins of what the winner called on its way to the act.
    pub calls: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub behaviour: Name,
    pub faculty: Name,
    pub rank: Rank,
    pub energy: Energy,
    pub is_running: bool,
    pub ruled_out: Option<String>,
    pub reason: String,
    /// The event or the direction behind it.
    pub cause: Option<String>,
    pub origin: String,
}

/// A higher rank always wins. Energy decides within one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    Free,
    Answering,
    Directed,
    Unbreakable,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Energy {
    /// What its faculty has built up since it last won.
    pub drive: i32,
    pub fit: i32,
    /// For a behaviour that is under way: its binding energy, and a point for each tick of neglect.
    pub binding: i32,
    pub noise: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WhyNot {
    pub asked: Name,
    /// One for each thing of that name. With none, `help` suggests other names.
    pub verdicts: Vec<Verdict>,
    pub help: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub behaviour: Name,
    pub origin: String,
    /// One or more sentences.
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Belief {
    pub fact: String,
    pub in_view: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub text: String,
    pub whence: String,
    pub since: Tick,
    pub until: Option<Tick>,
}

/// A behaviour that is under way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub behaviour: Name,
    pub faculty: Name,
    pub rank: Rank,
    pub reason: String,
    pub stepped: Tick,
    pub waits_until: Option<Tick>,
    pub next: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// It is also its origin.
    pub id: Name,
    pub what: String,
    pub feels: Mood,
    pub behaviours: Vec<Name>,
}

impl Portrait {
    /// As JSON.
    pub const MAX_BYTES: usize = 900 << 10;

    /// Adds a faculty's section. `name` must not be that of another field. If the section is a list, each item's
    /// `origin` is looked up for `written`.
    pub fn add_section(&mut self, name: &str, section: impl Serialize) {
        self.sections.insert(name.into(), serde_json::to_value(section).unwrap_or_default());
    }

    /// Reads a faculty's section. `None` if there is none of that name and form.
    pub fn section<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Option<T> {
        T::deserialize(self.sections.get(name)?).ok()
    }

    /// Every origin that it mentions.
    pub fn origins(&self) -> impl Iterator<Item = &str> {
        let decided = self.decisions.iter().chain([&self.agenda]).flat_map(|decision| {
            decision.candidates.iter().map(|candidate| &candidate.origin).chain(&decision.calls)
        });
        let verdicts = self.why_not.iter().flat_map(|why_not| &why_not.verdicts);
        let items = self.sections.values().filter_map(Value::as_array).flatten();
        decided
            .chain(verdicts.map(|verdict| &verdict.origin))
            .map(String::as_str)
            .chain(items.filter_map(|item| item["origin"].as_str()))
            .chain(self.annotations.iter().map(|annotation| annotation.id.as_str()))
    }
}

impl Decision {
    pub fn chosen(&self) -> Option<&Candidate> {
        self.candidates.get(self.winner?)
    }
}

impl Rank {
    pub fn name(self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::Answering => "answering",
            Self::Directed => "directed",
            Self::Unbreakable => "unbreakable",
        }
    }

    /// The lowest that a character may use, but for what a manner asks of it.
    pub fn lowest_for(autonomy: Autonomy) -> Self {
        match autonomy {
            Autonomy::Puppet => Rank::Directed,
            Autonomy::Reactive => Rank::Answering,
            Autonomy::Actor => Rank::Free,
        }
    }
}

impl Energy {
    pub fn total(&self) -> i32 {
        self.drive + self.fit + self.binding + self.noise
    }
}
