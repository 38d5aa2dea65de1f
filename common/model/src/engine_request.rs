//! What a game engine may do to a world. `render.proto` says what each field means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;

use crate::{Id, Tick};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EngineRequest {
    Change(Change),
    Pause(bool),
    Save(Name),
    Load(Name),
    /// Lets a paused story go on for one tick.
    Step,
    /// In per cent of the world's own speed.
    Speed(u32),
    /// Takes a replay to a tick.
    Seek(Tick),
}

/// How fast a story goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tempo {
    pub percent: u32,
    pub tick_ms: u32,
}

/// How far a replay has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timeline {
    pub tick: Tick,
    pub first: Tick,
    pub last: Tick,
}

impl Tempo {
    pub const USUAL: u32 = 100;

    /// The error is a sentence.
    pub fn new(percent: u32, usual_tick_ms: u32) -> Result<Self, String> {
        match percent {
            10..=1600 => Ok(Self { percent, tick_ms: (usual_tick_ms.saturating_mul(100) / percent).max(1) }),
            _ => Err("A speed is from 10 to 1,600 per cent.".into()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub remove: Vec<Id>,
    pub add: Vec<Addition>,
    pub unset: Vec<String>,
    pub set: Vec<String>,
    pub bodies: BTreeMap<Id, Name>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Addition {
    pub id: Id,
    pub kind: Name,
    pub name: Option<String>,
    pub look: Option<String>,
    pub holder: Option<Id>,
    pub spot: Option<Id>,
    pub at: (i32, i32),
    pub classes: Vec<Name>,
    pub exits: BTreeMap<Name, Id>,
    /// By the place that each leads from.
    pub ways_in: BTreeMap<Id, Name>,
    pub like: Option<Id>,
    pub body: Option<Name>,
    pub icon: Option<String>,
    pub colour: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub appearance: BTreeMap<Name, String>,
}
