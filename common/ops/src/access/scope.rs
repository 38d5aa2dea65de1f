//! What each kind of token may do. This table is the only place that says so.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Watcher,
    Player,
    Renderer,
    Engine,
    Director,
    Agent,
    Bridge,
    Operator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Right {
    /// Read the story.
    Watch,
    /// Ask about anything, and read the status and the metrics.
    Inspect,
    /// Be shown the scene, if only as a player perceives it.
    Look,
    /// Be shown the whole scene, with what is hidden and what is in other places.
    SeeEverything,
    /// Ask what a character believes, and why it acts as it does.
    ReadMinds,
    Play,
    Direct,
    /// Say when a body has finished, and what it senses.
    Drive,
    /// Change, pause, save or load the world.
    EngineRequest,
    HostMinds,
    HostBodies,
    Operate,
}

impl Scope {
    pub const ALL: [Self; 8] = [
        Self::Watcher,
        Self::Player,
        Self::Renderer,
        Self::Engine,
        Self::Director,
        Self::Agent,
        Self::Bridge,
        Self::Operator,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Watcher => "watcher",
            Self::Player => "player",
            Self::Renderer => "renderer",
            Self::Engine => "engine",
            Self::Director => "director",
            Self::Agent => "agent",
            Self::Bridge => "bridge",
            Self::Operator => "operator",
        }
    }

    /// A bridge and an operator work on the whole world, so a limit on them could not be kept.
    pub fn can_be_limited(self) -> bool {
        !matches!(self, Self::Bridge | Self::Operator)
    }

    pub(super) fn allows(self, right: Right, is_limited: bool) -> bool {
        let needs_whole_world = match right {
            Right::Inspect | Right::EngineRequest | Right::HostBodies | Right::Operate => true,
            Right::Look | Right::SeeEverything => self == Self::Watcher,
            _ => false,
        };
        right.scopes().contains(&self) && !(is_limited && needs_whole_world)
    }
}

impl Right {
    pub(super) fn scopes(self) -> &'static [Scope] {
        use Scope::*;
        match self {
            Self::Watch | Self::Inspect => &[Watcher, Operator],
            Self::Look => &[Watcher, Player, Renderer, Engine, Director, Operator],
            Self::SeeEverything => &[Watcher, Renderer, Engine, Director, Operator],
            // A bridge plays for the players that its renderers seat.
            Self::Play => &[Player, Engine, Bridge, Operator],
            Self::ReadMinds => &[Watcher, Director, Engine, Operator],
            Self::Direct => &[Director, Engine, Operator],
            Self::Drive => &[Renderer, Engine, Operator],
            Self::EngineRequest => &[Engine, Operator],
            Self::HostMinds => &[Agent],
            Self::HostBodies => &[Bridge],
            Self::Operate => &[Operator],
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
