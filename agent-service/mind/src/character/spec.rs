//! The keys of a character's mind that belong to no faculty. These definitions are their TOML schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Short, Shorthand};
use troupe_logic::Name;
use troupe_model::{Autonomy, Id, Mood, is_default};
use troupe_planner::Stance;
use troupe_vocabulary::BehaviourSpec;

use super::interaction::InteractionSpec;
use super::past::PastSpec;

/// A character's mind. Whatever it leaves out comes from the pack's `[stock]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct CoreSpec {
    /// The mood that it drifts back to. A dimension that is left out has the norm 0.
    #[serde(skip_serializing_if = "is_default")]
    pub norm: Mood,
    /// The ticks in which half of a feeling fades.
    #[serde(skip_serializing_if = "is_default")]
    pub settles: Option<u32>,
    /// The usual number of ticks between the things that it does unprompted.
    #[serde(skip_serializing_if = "is_default")]
    pub pace: Option<u32>,
    /// How often in 100 it says an idle remark, or the words that go with an act, although it has said them
    /// before. Otherwise it makes a gesture, or does the act in silence. The default is 100.
    #[serde(skip_serializing_if = "is_default")]
    pub repeats: Option<u32>,
    /// The most ticks between its thoughts, even while its body is busy. Without this it thinks when
    /// there is cause to, and after 30 ticks at the latest.
    #[serde(skip_serializing_if = "is_default")]
    pub wakes: Option<u32>,
    /// The paces that it will go in one journey, when it is neither peppy nor tired.
    #[serde(skip_serializing_if = "is_default")]
    pub range: Option<u32>,
    /// A `puppet` does only what is directed, a `reactive` one also answers, and an `actor` acts freely.
    #[serde(skip_serializing_if = "is_default")]
    pub autonomy: Option<Autonomy>,
    /// What it calls players, in place of their names.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<String>,
    /// Its lines, by class. A class replaces the stock one of that name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub voice: IndexMap<Name, Short<Lines>>,
    /// Classes of behaviours and of lines. Only one that has something to say of itself needs a table.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub class: IndexMap<Name, KindSpec>,
    /// Things that it can do.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub behaviour: IndexMap<Name, BehaviourSpec>,
    /// Greetings, games and the like, as state machines.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub interaction: IndexMap<Name, InteractionSpec>,
    /// The ways in which a director can ask it to act.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub manner: IndexMap<Name, MannerSpec>,
    /// How it stands toward particular people.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub toward: IndexMap<Id, TowardSpec>,
    /// What it remembers from before the story.
    #[serde(skip_serializing_if = "is_default")]
    pub past: PastSpec,
}

/// A class of behaviours or of lines.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KindSpec {
    /// The classes above it.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// The condition under which anything in it is relevant. It is given only `Me`.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// What a director is told when `when` does not hold.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Option<String>,
    /// The temper in which it is typically offered.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Option<Name>,
    /// What a director's button calls it. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// An emoji for that button.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
}

/// A bundle of moods and preferences, which a director asks for with `act`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MannerSpec {
    /// The mood that it puts the character in, and that is its norm meanwhile.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Mood,
    /// The behaviours and classes that it makes the character start, even a puppet.
    #[serde(skip_serializing_if = "is_default")]
    pub prefers: Vec<Name>,
    /// Those that it rules out.
    #[serde(skip_serializing_if = "is_default")]
    pub avoids: Vec<Name>,
    /// The manners that cannot hold together with it. The later one wins.
    #[serde(skip_serializing_if = "is_default")]
    pub ends: Vec<Name>,
    /// An emoji for a director's button.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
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

/// How a character stands toward one other.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TowardSpec {
    /// In place of its usual stance.
    #[serde(skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// The default is `acquaintance`.
    #[serde(skip_serializing_if = "is_default")]
    pub relation: Option<Relation>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Friend,
    #[default]
    Acquaintance,
    Adversary,
}

impl Relation {
    pub const NAMES: [&str; 3] = ["friend", "acquaintance", "adversary"];
}
