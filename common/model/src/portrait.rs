//! A mind laid open, for whoever asks why. `docs/lab/why.md` describes it as JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;

use crate::{Autonomy, Id, Mood, Position, Tick};

/// Whom to portray, and a behaviour whose absence is to be explained.
#[derive(Debug, Clone, PartialEq)]
pub struct Inquiry {
    pub character: Id,
    pub not: Option<Name>,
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
    pub absence: Option<Absence>,
    pub beliefs: Vec<Belief>,
    pub constraints: Vec<Constraint>,
    pub threads: Vec<Thread>,
    pub annotations: Vec<Annotation>,
    pub roles: Vec<Name>,
    pub duties: Vec<Duty>,
    pub plans: Vec<Plan>,
    pub threats: Vec<Threat>,
    pub obligations: Vec<Obligation>,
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
pub struct Absence {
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Duty {
    pub role: Name,
    pub concept: Name,
    pub called: String,
    pub theory: Vec<String>,
    pub steps: Vec<String>,
    pub is_followed: bool,
    /// What it believes needs seeing to.
    pub jobs: Vec<Id>,
    /// Of the lesson's example, or else of the first job. Each goal is indented under the one that it supports.
    pub proof: Vec<String>,
    pub taught: Option<Lesson>,
    pub origin: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub by: Id,
    pub name: String,
    pub tick: Tick,
    pub example: Id,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub id: Name,
    pub author: Id,
    pub flags: Vec<Name>,
    pub aims: Vec<Aim>,
    pub steps: Vec<PlanStep>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub who: Id,
    pub words: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub actor: Id,
    pub act: String,
    pub is_awaited: bool,
}

/// From a step or the present state, to a step or the aims.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub fact: String,
}

/// A step of `plan` that could break a link of `victim`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Threat {
    pub plan: Name,
    pub step: usize,
    pub victim: Name,
    pub link: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Obligation {
    pub debtor: Id,
    pub creditor: Id,
    pub kind: Name,
    pub plan: Option<Name>,
}

impl Portrait {
    /// As JSON.
    pub const MAX_BYTES: usize = 900 << 10;

    /// Every origin that it mentions.
    pub fn origins(&self) -> impl Iterator<Item = &str> {
        let decided = self.decisions.iter().chain([&self.agenda]).flat_map(|decision| {
            decision.candidates.iter().map(|candidate| &candidate.origin).chain(&decision.calls)
        });
        let verdicts = self.absence.iter().flat_map(|absence| &absence.verdicts);
        decided
            .chain(verdicts.map(|verdict| &verdict.origin))
            .chain(self.duties.iter().map(|duty| &duty.origin))
            .map(String::as_str)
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
