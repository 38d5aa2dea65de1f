//! What a game engine may do to a world. `render.proto` says what each field means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;

use crate::Id;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decree {
    Change(Change),
    Pause(bool),
    Save(Name),
    Load(Name),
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
}
