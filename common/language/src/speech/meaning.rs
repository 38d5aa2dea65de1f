//! What a sentence means, apart from its words.

use std::fmt;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

/// The meaning of something that is said. `docs/author/talk.md` lists the intents, and the content of each.
///
/// Content is a noun or a claim. A noun is an id, or else one of:
/// - `_`, which is what a question asks for;
/// - `pronoun(P)`, where `P` is `he`, `she`, `it`, `they` or `you`, for the listener to resolve;
/// - `either([Id, ..])`, for words that name several things equally well;
/// - `unknown("words")`, for words that name nothing in the world;
/// - `of(Owner, "words")`, for such words after a possessive: "your sister".
///
/// What has happened is asked of a noun, or of `during(Noun, "yesterday evening")`.
///
/// A claim is `in(X, Holder)`, `has(Who, X)`, `is(X, "words")`, `likes(Who, X)`, `trusts(Who, X)`, `knows(Who, X)`,
/// `wants(Who, X)` or `does(Who, Act, Tense)`. `Act` is an act of the world or `go_to(X)`, and `Tense` is
/// `past`, `present`, `future`, `can` or `must`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Meaning {
    pub intent: Name,
    /// Whom it is for, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Name>,
    /// The ids that it concerns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Term>,
    /// Whether the content is denied, or for a request, forbidden.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_denied: bool,
    /// The other sentences of the same line, in the order in which they were said.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Meaning>,
    /// Whether the speaker's mind gave it. Otherwise it was read from the words, and may be wrong.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_given: bool,
    /// It is there if the claim is told as news, for the listener to remember.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

/// What a teller says of a piece of news, besides its claim. None of it need be true.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// When and where it happened. If there is no place, neither is known, and the tick is when it was first told.
    pub tick: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Name>,
    /// From whom the speaker has it, unless it is first-hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teller: Option<Name>,
    /// Whom it was done to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Name>,
    /// From 0 to 100.
    pub importance: u8,
    /// From -100 for a cruel or shameful act, to 100 for a kind one.
    pub merit: i8,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
    /// What the speaker calls each id, for a listener who has never seen it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<(Name, Name)>,
}

impl Meaning {
    /// Nothing could be made of it.
    pub const UNKNOWN: &str = "unknown";
    /// A question about things that the world has no word for.
    pub const ASK: &str = "ask";
    /// News, or any other statement.
    pub const TELL: &str = "tell";
    pub const REQUEST: &str = "request";
    pub const OFFER: &str = "offer";
    /// A noun phrase alone, which may answer a question.
    pub const MENTION: &str = "mention";

    pub fn new(intent: impl Into<Name>, content: Option<Term>) -> Self {
        Self { intent: intent.into(), content, ..Self::default() }
    }

    /// The sentence that asks about `subject`, as the command `ask about` does.
    pub fn inquiry(subject: &str) -> String {
        format!("tell me about {subject}")
    }

    pub fn is_question(&self) -> bool {
        self.intent == Self::ASK || self.intent.starts_with("ask_")
    }

    /// This meaning, and then those of the line's other sentences.
    pub fn sentences(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.also)
    }
}

/// As `why` shows it: `ask_where martha`, or `tell not in(martha, inn)`.
impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.intent, if self.is_denied { " not" } else { "" })?;
        if let Some(content) = &self.content {
            write!(f, " {content}")?;
        }
        self.also.iter().try_for_each(|other| write!(f, ", and {other}"))
    }
}

/// The ids among the nouns of `content`, in order.
pub(super) fn ids(content: &Term) -> Vec<Name> {
    match content.parts() {
        _ if let Term::Atom(id) = content => vec![id.clone()],
        ("pronoun", _) => Vec::new(),
        ("does", [who, act, _]) => [who].into_iter().chain(act.args()).flat_map(ids).collect(),
        (_, args) => args.iter().flat_map(ids).collect(),
    }
}

/// Whether `content` has a part with this name.
pub(super) fn has_part(content: &Term, name: &str) -> bool {
    matches!(content, Term::Compound(_))
        && (content.parts().0 == name || content.args().iter().any(|arg| has_part(arg, name)))
}
