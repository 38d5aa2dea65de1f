//! What an author writes about the choices that players and outside minds are offered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::Shorthand;
use troupe_logic::Name;
use troupe_model::is_default;

/// When an action is offered as a choice. Text alone is its `when`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChoiceSpec {
    /// What must hold besides the action's `needs`, of `Actor` and the arguments that the wording has. `false`
    /// leaves the action out. It can still be typed.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// Ignores `when` in a world that has given the action a case or a `[response]`.
    #[serde(skip_serializing_if = "is_default")]
    pub unless_extended: bool,
    /// Whether the standard library supplied it.
    #[serde(skip)]
    pub is_fallback: bool,
}

impl Shorthand for ChoiceSpec {
    fn from_text(text: String) -> Self {
        Self { when: Some(text), ..Self::default() }
    }
}

/// Something to say that is offered as a choice. Its texts and its condition may use `Actor`, `Whom` for the
/// listener, and `Thing` for what it is `about`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SayingSpec {
    /// What a menu shows, such as `ask {Whom} where {Thing} {be}`. The default quotes its `words`.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// What is said. The default is the first example of its intent.
    #[serde(skip_serializing_if = "is_default")]
    pub words: Option<String>,
    /// An act that is done in place of saying `words`, such as `greet(Whom)`.
    #[serde(skip_serializing_if = "is_default")]
    pub act: Option<String>,
    /// The intent or the topic that it means. The default is its own name.
    #[serde(skip_serializing_if = "is_default")]
    pub intent: Option<Name>,
    /// What it can be about. It is offered once for each such subject that the speaker perceives or knows of.
    #[serde(skip_serializing_if = "is_default")]
    pub about: Vec<Subject>,
    /// Offers it only as a reply to what the listener has just said.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<Heard>,
    /// Offers it for everybody who is there, and not only for those whom the speaker is talking with.
    #[serde(skip_serializing_if = "is_default")]
    pub opens: bool,
    /// The condition under which it is offered. `false` leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// Whether the standard library supplied it.
    #[serde(skip)]
    pub is_fallback: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// The listener.
    Listener,
    /// Anybody else.
    Person,
    Thing,
    /// A person or a thing that is out of sight.
    Missing,
    /// A thing that is always offstage, and has a `known`.
    Topic,
    /// Another place in the streets of a world that has a `[day]`.
    Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Heard {
    Question,
    Remark,
}
