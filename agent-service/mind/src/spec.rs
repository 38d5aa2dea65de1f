//! What an author writes about a character's mind. These definitions are the TOML schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::{Mood, is_default};
use troupe_schema::{Short, Shorthand};
use troupe_vocabulary::BehaviourSpec;

/// A character's mind. Whatever it leaves out comes from the pack's `[stock]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MindSpec {
    /// The mood that it drifts back to. A dimension that is left out has the norm 0.
    #[serde(skip_serializing_if = "is_default")]
    pub norm: Mood,
    /// The ticks in which half of a feeling fades.
    #[serde(skip_serializing_if = "is_default")]
    pub settles: Option<u32>,
    /// The usual number of ticks between the things that it does unprompted.
    #[serde(skip_serializing_if = "is_default")]
    pub pace: Option<u32>,
    /// What it calls players, in place of their names.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<String>,
    /// How well it plays games, from 1 to 5.
    #[serde(skip_serializing_if = "is_default")]
    pub skill: Option<u8>,
    /// How it plays games. The default is `cautious` when it is afraid, and else `bold`.
    #[serde(skip_serializing_if = "is_default")]
    pub style: Option<Style>,
    /// Its lines, by class. A class replaces the stock one of that name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub voice: IndexMap<Name, Short<Lines>>,
    /// Things that it can do.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub behaviour: IndexMap<Name, BehaviourSpec>,
    /// How it answers events.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub response: IndexMap<Name, BehaviourSpec>,
    /// Things that it gets on with by itself, wherever it is.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub thread: IndexMap<Name, BehaviourSpec>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Bold,
    Cautious,
}

/// Lines by the temper in which they are typical. A list alone suits any.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Lines(pub IndexMap<Name, Vec<String>>);

impl Shorthand for Lines {
    fn from_text(text: String) -> Self {
        Self(IndexMap::from([("any".into(), vec![text])]))
    }

    fn from_texts(texts: Vec<String>) -> Option<Self> {
        Some(Self(IndexMap::from([("any".into(), texts)])))
    }
}
