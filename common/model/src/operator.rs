//! What an operator can see of a running world, and do to it.

use serde::{Deserialize, Serialize};

use crate::{Epoch, Id, Position, Tick};

/// `operator.proto` says what each does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intervention {
    RollBack,
    Kick(Id),
    Mute(Id),
    Unmute(Id),
    Reset(Id),
    Drain(String),
    Revoke(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct WorldStatus {
    pub position: Position,
    pub tick: Tick,
    pub cast: Vec<CharacterStatus>,
    /// The players who are connected.
    pub players: Vec<Id>,
    /// Whom lockstep is waiting for, in words.
    pub waiting_for: Vec<String>,
    pub hosts: Vec<HostStatus>,
    pub bridges: Vec<String>,
    pub muted: Vec<Id>,
    /// The pack is an operator's, and not the one that the world was started with.
    pub is_pushed: bool,
    /// The core knows nothing of this, and leaves it empty.
    pub store: StoreStatus,
}

/// Who plays one character.
#[derive(Debug, Clone, PartialEq)]
pub struct CharacterStatus {
    pub character: Id,
    pub epoch: Epoch,
    pub host: Option<String>,
    /// The error that it was parked with.
    pub parked: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HostStatus {
    pub name: String,
    pub bridge: String,
    /// `None` until it has said how far it is, which it never does in lockstep.
    pub ticks_behind: Option<u64>,
    pub is_draining: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StoreStatus {
    /// The world process that writes to it.
    pub writer: String,
    pub epoch: u64,
    /// Entries up to here have been trimmed.
    pub start: Position,
    pub snapshot: Position,
}
