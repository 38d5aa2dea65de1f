//! From a mind's command to its one outcome.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::{Name, Term};

use crate::{Epoch, Id, LeasePass, Mood, Position, Tick, Trace};

/// What a mind tells its body to do.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    pub pass: LeasePass,
    /// Rises with each new command of a character, from 1. A resend keeps its number.
    pub number: u64,
    /// Such as `give(map, ada)`. A variable leaves an argument to the action's conditions.
    pub act: Term,
    pub source: Name,
    pub mood: Mood,
    pub reason: String,
    /// The behaviour that it is a step of, and the classes above that, nearest first.
    pub behaviour: Vec<Name>,
    /// The id of the line that it says or acts out, if any.
    pub line: Name,
    /// What its words mean. Without this, the world interprets them.
    pub meaning: Option<Arc<Meaning>>,
    /// The `seq` of the event that it replies to.
    pub answers: Option<u64>,
    /// One more than the depth of the event that its behaviour replies to, or 0.
    pub depth: u8,
    /// What the act changes in its mind. The world stores it unread.
    pub note: Arc<str>,
    /// The trace that this command belongs to.
    pub trace: Trace,
    /// An earlier trace that led to it, for a command that starts its own.
    pub follows: Trace,
    /// The event from outside the minds that it is the first answer to. The world only times reactions by it.
    pub reacts_to: Option<Position>,
}

impl Command {
    pub const MAX_NOTE_BYTES: usize = 64 << 10;
    pub const MAX_CLASSES: usize = 16;
}

/// A command as a body carries it out.
#[derive(Debug, Clone, PartialEq)]
pub struct Act {
    pub command: Command,
    pub manner: Name,
    pub duration_ms: u32,
    /// Whether a driver decides when it ends. The bridge then tells the world.
    pub is_driven: bool,
}

/// The world's answer to a numbered act. It is committed with the act, and answers any repeat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub number: u64,
    pub position: Position,
    pub tick: Tick,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Done {
        duration_ms: u32,
    },
    Refused(String),
    /// The pass is stale or not the holder's. Nothing was stored.
    Fenced,
}

// The protocol defines these texts as codes, and released bridges and stored journals contain them.
// They must not be reworded.
impl Verdict {
    /// The refusal of an attempt whose driver never said how it went. A mind may command it again at once.
    pub const UNCONFIRMED: &str = "No driver confirmed it.";

    /// The refusal of an attempt that has waited for a driver in vain. Later acts are done without one.
    pub const DRIVERLESS: &str = "Its driver has not come back.";

    /// The refusal of speech that would begin over somebody's driven speech. A mind waits, and chooses again.
    pub const FLOOR_TAKEN: &str = "Somebody else is speaking.";

    /// The refusal of an answer to a line that wants just one, and has had it. A mind chooses again.
    pub const ANSWERED: &str = "Somebody else has answered.";
}

/// How a command ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub character: Id,
    pub epoch: Epoch,
    pub number: u64,
    /// A mind must have seen the journal up to here before it is told.
    pub position: Position,
    pub ending: Ending,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    /// It was committed, but the mind's next command took the body before its time was up.
    CutShort,
    Refused(String),
    Fenced,
}

/// Something that a body has made of its sensors' data.
#[derive(Debug, Clone, PartialEq)]
pub struct Percept {
    /// Such as `near`.
    pub name: Name,
    /// Whom or what it is about.
    pub other: Id,
    /// How long it holds, unless it is told again. 0 ends it.
    pub ticks: u32,
}

impl Percept {
    /// Of the goal of an attempt that has failed.
    pub const BLOCKED: Name = Name::fixed("blocked");
}
