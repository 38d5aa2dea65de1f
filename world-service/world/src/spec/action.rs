//! What an author writes about an action.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Short, Shorthand};
use troupe_logic::Name;
use troupe_model::{Id, Mood, is_default};

/// Something that can be done, or that happens by itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ActionSpec {
    /// The ways to type it, such as `give {Thing:thing} to {Whom:person}`.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: Vec<String>,
    /// Its arguments in order, where that is not the order in which `typed` first has them.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// The classes of event that it belongs to, such as `kindness`.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// Who may do it. The default is anyone.
    #[serde(skip_serializing_if = "is_default")]
    pub by: Doer,
    /// What must be true first, each with what to say if it is not.
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Vec<Short<Need>>,
    /// What changes: facts to add, `not` facts to remove, `new(Thing, class)`, `destroy(Thing)` and `forall(Condition, Changes)`.
    #[serde(skip_serializing_if = "is_default")]
    pub then: Option<String>,
    /// How it is narrated. Several wordings vary.
    #[serde(skip_serializing_if = "is_default")]
    pub tell: Vec<String>,
    /// Lets it go without a `tell`. It then changes the facts, and is no part of the story.
    #[serde(skip_serializing_if = "is_default")]
    pub quiet: bool,
    /// How it is narrated to those who see the actor only afterwards.
    #[serde(skip_serializing_if = "is_default")]
    pub arrive: Option<String>,
    /// What a player who did it then reads: a variable's description, `inventory`, `spots`, `who` or `help`.
    #[serde(skip_serializing_if = "is_default")]
    pub show: Option<Name>,
    /// Words that such a player reads in place of a `show`, such as what to type next.
    #[serde(skip_serializing_if = "is_default")]
    pub advise: Option<String>,
    /// Words that a player whom it is done to reads after it, such as how to answer.
    #[serde(skip_serializing_if = "is_default")]
    pub target_advise: Option<String>,
    /// How it moves a typical witness.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// How it also moves the person that it is done to.
    #[serde(skip_serializing_if = "is_default")]
    pub target_feels: Mood,
    /// How long it keeps a body busy. The default is 1500.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_ms: Option<u32>,
    /// With `false`, no character plans with it.
    #[serde(skip_serializing_if = "is_default")]
    pub plan: Option<bool>,
    /// Only a character who has a fragment with it, or has been told one, plans with it.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// Makes it a command that counts only where no other action understands the line. A character does it only on request.
    #[serde(skip_serializing_if = "is_default")]
    pub last_resort: bool,
    /// Special cases. The first whose condition holds adds to the action.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub case: IndexMap<Name, CaseSpec>,
    /// Makes it happen by itself, with no actor, when this becomes true.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The ticks for which `when` must first stay true.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<u32>,
    /// Makes it happen by itself this often, in ticks, for as long as `when` holds.
    #[serde(skip_serializing_if = "is_default")]
    pub every: Option<u32>,
    /// The place where it can be done, or where it happens by itself.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub place: Option<Id>,
}

/// A special case of an action.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaseSpec {
    /// The condition under which it applies.
    pub when: Option<String>,
    /// The classes of event that it belongs to besides the action's, such as `shameful`.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// What changes, besides what the action changes.
    #[serde(skip_serializing_if = "is_default")]
    pub then: Option<String>,
    /// Replaces the action's `tell`.
    #[serde(skip_serializing_if = "is_default")]
    pub tell: Vec<String>,
    /// Replaces the action's `arrive`.
    #[serde(skip_serializing_if = "is_default")]
    pub arrive: Option<String>,
    /// Replaces the action's `feels`.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// Refuses the act with these words, before its `needs` are tried.
    #[serde(skip_serializing_if = "is_default")]
    pub refuse: Option<String>,
}

/// Something that an action needs. Text alone is its `that`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Need {
    /// A condition that must hold.
    #[serde(skip_serializing_if = "is_default")]
    pub that: Option<String>,
    /// A condition that must not hold. Its variables can be used in `else`.
    #[serde(skip_serializing_if = "is_default")]
    pub not: Option<String>,
    /// What the actor is told if the need is not met.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Doer {
    #[default]
    Anyone,
    Players,
    Characters,
    /// Only the world itself starts it, as when a player joins.
    World,
}

impl Shorthand for Need {
    fn from_text(text: String) -> Self {
        Self { that: Some(text), ..Self::default() }
    }
}
