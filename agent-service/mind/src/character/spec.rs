//! What an author writes about a character's mind. These definitions are the TOML schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Short, Shorthand};
use troupe_logic::Name;
use troupe_model::{Autonomy, Id, Mood, is_default};
use troupe_planner::Stance;
use troupe_vocabulary::{BehaviourSpec, StepSpec};

pub use crate::character::interaction::{InteractionSpec, PhaseSpec, TransitionSpec};
pub use crate::faculty::duty::{DutySpec, Taught};
pub use crate::faculty::plan::social::{GoalSpec, Relation, SocialRuleSpec, TowardSpec};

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
    /// How well it plays games, from 1 to 5.
    #[serde(skip_serializing_if = "is_default")]
    pub skill: Option<u8>,
    /// How it plays games. The default is `cautious` when it is afraid, and else `bold`.
    #[serde(skip_serializing_if = "is_default")]
    pub style: Option<Style>,
    /// Its lines, by class. A class replaces the stock one of that name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub voice: IndexMap<Name, Short<Lines>>,
    /// Classes of behaviours and of lines. Only one that has something to say of itself needs a table.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub class: IndexMap<Name, KindSpec>,
    /// Things that it can do.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub behaviour: IndexMap<Name, BehaviourSpec>,
    /// How it answers events.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub response: IndexMap<Name, BehaviourSpec>,
    /// Things that it gets on with by itself, wherever it is.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub thread: IndexMap<Name, BehaviourSpec>,
    /// Greetings, games and the like, as state machines.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub interaction: IndexMap<Name, InteractionSpec>,
    /// The ways in which a director can ask it to act.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub manner: IndexMap<Name, MannerSpec>,
    /// What it makes of what others do. The first that fits counts.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub reading: IndexMap<Name, ReadingSpec>,
    /// How much it cares for each thing that a lesson may appeal to, in points of status.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<Name, i32>,
    /// What it can learn rules in terms of, such as `"torn/1"`, besides colour, spatial relations and type.
    #[serde(skip_serializing_if = "is_default")]
    pub operational: Vec<String>,
    /// What stands in this world for each place, thing, class or value that its duties name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub map: IndexMap<Name, Name>,
    /// Its own definitions of roles: the duties that it does, and can teach.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub duty: IndexMap<Name, DutySpec>,
    /// How it treats others' plans when it makes its own. The default is `fair`.
    #[serde(skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// Whether it notices that others are in trouble, and volunteers help. The default is `true`.
    #[serde(skip_serializing_if = "is_default")]
    pub etiquette: Option<bool>,
    /// Whether it refuses to rely on another's steps. The default is `false`.
    #[serde(skip_serializing_if = "is_default")]
    pub independence: Option<bool>,
    /// The social control program that it follows.
    #[serde(skip_serializing_if = "is_default")]
    pub program: Option<Name>,
    /// How it stands toward particular people.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub toward: IndexMap<Id, TowardSpec>,
    /// What it wants, and plans for.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub goal: IndexMap<Name, GoalSpec>,
    /// Social rules, in the order in which they are tried.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub social: IndexMap<Name, SocialRuleSpec>,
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

/// A guess about whoever does something, `Who`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadingSpec {
    /// What they are seen to do, written as in a response.
    pub on: Vec<String>,
    /// The condition under which the guess is made.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The disposition that they are then taken to have, for `seems(Who, It)`.
    #[serde(skip_serializing_if = "is_default")]
    pub seems: Option<Name>,
    /// The behaviour that they are then taken to be set on, for `intends(Who, It)`.
    #[serde(skip_serializing_if = "is_default")]
    pub intends: Option<Name>,
    /// Steps that show it, for when this changes the character's mind.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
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
