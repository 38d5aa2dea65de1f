//! The renderer protocol. `render.proto` says what each field means.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_logic::Name;

use crate::choice::{Choice, Picked};
use crate::portrait::{Inquiry, Portrait};
use crate::{Autonomy, EngineRequest, Id, Mood, Offers, Secret, Tempo, Tick, Timeline, Trace};

pub const PROTOCOL: u32 = 1;

/// A body's named numbers.
pub type Params = crate::ByName<i32>;

#[derive(Debug, Clone, PartialEq)]
pub enum RendererToBridge {
    Hello(Hello),
    Report(Report),
    Request { number: u32, request: Request },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hello {
    pub name: String,
    pub performs: Vec<Name>,
    pub drives: Vec<Id>,
    pub engine: bool,
    pub max_message_bytes: usize,
    pub session: Name,
    pub viewpoint: Viewpoint,
    /// The only characters whose reasons it may read, or `None` for all. Its token decides that, so it
    /// is not on the wire.
    pub minds: Option<Vec<Id>>,
    /// Its token is limited to certain names, which proves its players' claims to them. It is not on the wire.
    pub is_vouched: bool,
}

/// How much of the story a renderer is sent.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Viewpoint {
    #[default]
    Whole,
    /// What its seated player perceives.
    Player,
}

impl Hello {
    pub fn reads_mind_of(&self, character: &Id) -> bool {
        self.viewpoint == Viewpoint::Whole && self.minds.as_ref().is_none_or(|only| only.contains(character))
    }
}

/// What a driver says of the bodies that it drives.
#[derive(Debug, Clone, PartialEq)]
pub enum Report {
    Progress { id: String },
    Finished { id: String, failure: Option<String> },
    Warning(Warning),
    Sense { poses: Vec<Pose>, readings: Vec<Reading> },
}

/// Sensor data are in thousandths, so that a core has only integers.
#[derive(Debug, Clone, PartialEq)]
pub struct Pose {
    pub id: Id,
    pub at: (i64, i64),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub character: Id,
    pub sensor: Name,
    pub other: Id,
    pub value: i64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Take { character: Id, autonomy: Option<Autonomy> },
    Release { character: Id },
    Direct { character: Id, text: String },
    Join { player: Id, secret: Option<Secret> },
    Line { player: Id, text: String },
    ListChoices { player: Id },
    Choose { player: Id, picked: Picked },
    Leave { player: Id },
    EngineRequest(EngineRequest),
    Inspect(Inquiry),
    View(Viewpoint),
    History,
}

#[derive(Debug, Clone, PartialEq)]
pub enum BridgeToRenderer {
    Welcome {
        moods: Mood,
        tick_ms: u32,
        start: Id,
        viewpoint: Viewpoint,
        /// A short digest, from which the story's seed cannot be worked out.
        seed: u16,
    },
    /// Whole. It is cut into parts on its way out.
    Snapshot {
        entities: Vec<Arc<Entity>>,
        paused: bool,
    },
    Update {
        entities: Vec<Arc<Entity>>,
        removed: Vec<Id>,
    },
    Perform(Box<Perform>),
    Cancel {
        id: String,
        reason: &'static str,
    },
    Warning(Warning),
    Answer {
        number: u32,
        refusal: Option<String>,
    },
    Offers {
        character: Id,
        offers: Box<Offers>,
    },
    GaveUp {
        number: u32,
        reason: String,
    },
    Told {
        player: Id,
        text: Arc<str>,
    },
    /// Whole. It is cut into parts on its way out.
    Choices {
        number: u32,
        player: Id,
        choices: Vec<Choice>,
    },
    Paused(bool),
    Tempo(Tempo),
    Timeline(Timeline),
    Inspected {
        number: u32,
        portrait: Box<Portrait>,
    },
    Time(Time),
    /// Whole. It is cut into parts on its way out.
    History {
        number: u32,
        performs: Vec<Perform>,
    },
}

impl BridgeToRenderer {
    /// Whether a later snapshot makes up for missing it.
    pub fn is_scene_data(&self) -> bool {
        matches!(
            self,
            Self::Snapshot { .. }
                | Self::Update { .. }
                | Self::Perform(_)
                | Self::Cancel { .. }
                | Self::Paused(_)
                | Self::Tempo(_)
                | Self::Timeline(_)
                | Self::Time(_)
        )
    }

    pub fn warning(code: &str, message: impl Into<String>, id: &str) -> Self {
        Self::Warning(Warning { code: code.into(), message: message.into(), id: id.into() })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Warning {
    pub code: String,
    pub message: String,
    pub id: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Time {
    pub tick: Tick,
    pub day: u32,
    /// Since midnight. `None` in a world without a clock.
    pub minute: Option<u16>,
    pub part: &'static str,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entity {
    pub id: Id,
    pub kind: &'static str,
    pub name: String,
    pub look: String,
    pub holder: Id,
    pub spot: Id,
    pub at: (i32, i32),
    pub classes: Vec<Name>,
    pub facts: Vec<String>,
    pub exits: BTreeMap<Name, Id>,
    pub doors: BTreeMap<Name, Id>,
    pub icon: String,
    pub colour: String,
    pub picture: String,
    pub bearing: Option<Bearing>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bearing {
    pub body: Name,
    pub shape: Name,
    pub mood: Mood,
    /// In per cent.
    pub face: Params,
    pub params: Params,
    pub appearance: BTreeMap<Name, Name>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Perform {
    pub id: String,
    pub character: Id,
    pub place: Id,
    pub tick: Tick,
    pub act: Name,
    pub args: Vec<String>,
    pub text: String,
    pub instructions: Vec<Instruction>,
    pub duration_ms: u32,
    pub elapsed_ms: u32,
    pub drive: bool,
    pub attempt: bool,
    pub manner: Name,
    pub source: Name,
    pub reason: String,
    pub trace: Trace,
    pub interest: u8,
    pub headline: String,
    pub to: Id,
    pub about: Vec<Id>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Instruction {
    pub name: Name,
    pub wanted: Name,
    pub duration_ms: u32,
    pub target: Id,
    pub text: String,
    pub line: Name,
    pub mood: Mood,
    pub params: Params,
}

/// The facts by which a world tells a bridge how things look. No rule or mind sees them.
pub mod appearance {
    /// `(Id, Key, Text)`, where the key is `look`, `icon`, `colour`, `picture` or `body`.
    pub const SHOWN: &str = "$shown";
    /// The same for the things of a class.
    pub const CLASS: &str = "$class";
    /// `(Id, Param, Number)`.
    pub const BUILD: &str = "$build";
    /// `(Id, Key, Text)`, for each key of a character's `[appearance]`.
    pub const FEATURE: &str = "$feature";
    /// `(Name, Base64)`, both as text.
    pub const PICTURE: &str = "$picture";
    /// `(Place)`.
    pub const START: &str = "$start";
}

/// The facts by which a world tells a bridge the time. No rule or mind sees them.
pub mod clock {
    /// `(Tick)`. Only a whole scene has this.
    pub const NOW: &str = "$now";
    /// `(Part, Ticks)`, for each part of the day.
    pub const LASTS: &str = "$lasts";
    /// `(Part, Tick)`, for the present part.
    pub const ENDS: &str = "$ends";
}

/// The facts by which a world tells a bridge what players know. No rule or mind sees them.
pub mod perception {
    /// `(Player, Id)`, by the pack's `perceives` rule.
    pub const PERCEIVES: &str = "$perceives";
    /// `(Player, Place)`, for a place that has gone out of the player's sight. Only a whole scene has these.
    pub const VISITED: &str = "$visited";
}
