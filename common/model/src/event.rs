//! What happened, and what each witness learned from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::{Fact, Name, Term};

use crate::{Id, Mood, Position, Tick, is_default};

/// A committed act, as an onlooker knows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    pub position: Position,
    /// Counts story events from 1. It is 0 for a change that nobody is told of.
    pub seq: u64,
    pub tick: Tick,
    pub place: Id,
    #[serde(skip_serializing_if = "is_default")]
    pub actor: Option<Id>,
    pub act: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Term>,
    /// The first person among the arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub classes: Vec<Name>,
    pub text: String,
    /// [`Self::PLAYER`], [`Self::WORLD`], [`Self::DIRECTION`], or the faculty that proposed it.
    pub source: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Mood,
    #[serde(skip_serializing_if = "is_default")]
    pub manner: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub reason: String,
    /// The actor's behaviour, and the classes above it.
    #[serde(skip_serializing_if = "is_default")]
    pub behaviour: Vec<Name>,
    /// The id of the actor's line.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Name,
    /// What is meant, if something is said.
    #[serde(skip_serializing_if = "is_default")]
    pub meaning: Option<Arc<Meaning>>,
    /// The `seq` of the event that it replies to.
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Option<u64>,
    /// How deep it is in an exchange: 0 if it was unprompted, 1 in a reply to that, and so on.
    #[serde(skip_serializing_if = "is_default")]
    pub depth: u8,
    /// How long a character's body takes over its words.
    #[serde(skip_serializing_if = "is_default")]
    pub speech_ms: u32,
    /// Whether a driver performs those words. They then last until an [`Event::finished`] of the speaker.
    #[serde(skip_serializing_if = "is_default")]
    pub is_driven: bool,
    /// How it would move a typical witness.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// How it would also move a typical target.
    #[serde(skip_serializing_if = "is_default")]
    pub target_feels: Mood,
    #[serde(skip_serializing_if = "is_default")]
    pub trace: Trace,
}

impl Event {
    pub const PLAYER: Name = Name::fixed("player");
    pub const WORLD: Name = Name::fixed("world");
    pub const DIRECTION: Name = Name::fixed("direction");
    pub const HINT: Name = Name::fixed("hint");
    /// The only class of an event that is the beginning of an act, which may yet fail.
    pub const ATTEMPT: Name = Name::fixed("attempt");
    /// An event that moves a puzzle on from a state has the class `advances.PUZZLE.STATE`, or `solves.PUZZLE.STATE`.
    pub const ADVANCES: &str = "advances";
    pub const SOLVES: &str = "solves";
    /// The most ticks for which driven speech holds the floor.
    pub const MAX_DRIVEN_TICKS: u64 = 600;
    /// A player and a character are no longer talking after this many ticks without a word between them.
    pub const EXCHANGE_TICKS: u64 = 120;

    const FLOOR: Name = Name::fixed("floor");

    /// The event that ends `speaker`'s driven speech. It is no part of the story.
    pub fn finished(speaker: &Id) -> Self {
        Self { act: "finished".into(), args: vec![speaker.into()], source: Self::FLOOR, ..Self::default() }
    }

    /// Whose driven speech it ends, if it is an [`Event::finished`].
    pub fn finished_speaker(&self) -> Option<&Id> {
        self.args.first().filter(|_| self.actor.is_none() && self.source == Self::FLOOR)?.as_atom()
    }

    pub fn is_attempt(&self) -> bool {
        !self.is_story() && self.classes == [Self::ATTEMPT]
    }

    pub fn is_story(&self) -> bool {
        self.seq > 0
    }

    /// The event for somebody who may not read its actor's mind. One with no actor is unchanged.
    pub fn without_reasons(self: &Arc<Self>) -> Arc<Self> {
        if self.actor.is_none() || (self.reason.is_empty() && self.behaviour.is_empty()) {
            return self.clone();
        }
        Arc::new(Self { reason: String::new(), behaviour: Vec::new(), ..(**self).clone() })
    }

    /// Whether it came from outside the minds, and so starts a chain of reactions.
    pub fn is_stimulus(&self) -> bool {
        self.source == Self::PLAYER || self.source == Self::WORLD
    }

    /// Its arguments as text, without words and payloads.
    pub fn ids(&self) -> Vec<String> {
        let ids = self.args.iter().filter(|arg| arg.as_text().is_none() && !crate::payload::is_payload(arg));
        ids.map(|arg| arg.as_atom().map_or_else(|| arg.to_string(), Name::to_string)).collect()
    }

    #[inline]
    pub fn is(&self, class: &str) -> bool {
        self.classes.iter().any(|own| own == class)
    }

    /// The ticks until a listener may answer: the speaker's time, and one more in which to hear if it goes on.
    /// For an act that no body has timed, it is an estimate.
    pub fn speaking_ticks(&self) -> u64 {
        match self.speech_ms {
            0 => 2 + self.words().map_or(0, |words| words.split_whitespace().count() as u64 / 5),
            ms => u64::from(ms).div_ceil(Tick::MS) + 1,
        }
    }

    /// What was said, if this is speech, a question, or an act that is done by speaking.
    pub fn words(&self) -> Option<&Name> {
        Self::words_of(&self.classes, &self.args)
    }

    /// What an act of these classes would say, with these arguments.
    pub fn words_of<'a>(classes: &[Name], args: impl IntoIterator<Item = &'a Term>) -> Option<&'a Name> {
        let is_spoken = |class: &Name| matches!(class.as_str(), "speech" | "question" | "voiced");
        args.into_iter().find_map(Term::as_text).filter(|_| classes.iter().any(is_spoken))
    }

    /// Whether it is a player's, and says or asks something to which she expects a reply.
    pub fn expects_answer(&self) -> bool {
        self.source == Self::PLAYER
            && ["speech", "question", "request", "plea", "greeting", "gratitude"]
                .iter()
                .any(|class| self.is(class))
    }

    /// Whether a player has said it to nobody in particular, so that just one character is to answer.
    /// A greeting is for everybody, unless a question or a request comes with it.
    pub fn wants_one_answer(&self) -> bool {
        let asks = |meaning: &Arc<Meaning>| meaning.is_question() || meaning.intent == Meaning::REQUEST;
        self.expects_answer()
            && self.addressee().is_none()
            && (!self.is("greeting") || self.meaning.as_ref().is_some_and(asks))
    }

    /// Its target, or else whoever its words address, or else the only person who is there to hear them.
    pub fn addressee(&self) -> Option<&Id> {
        self.target.as_ref().or_else(|| self.meaning.as_ref()?.to.as_ref())
    }
}

/// A W3C `traceparent`, with its `tracestate` after a space if it has one. Cores carry it along and never read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub Option<Arc<str>>);

impl From<Option<String>> for Trace {
    fn from(context: Option<String>) -> Self {
        Self(context.map(Arc::from))
    }
}

impl Trace {
    pub fn new(parent: &str, state: &str) -> Self {
        let parent = parent.trim();
        Self((!parent.is_empty()).then(|| format!("{parent} {state}").trim_end().into()))
    }

    /// Its `traceparent`, or an empty text.
    pub fn parent(&self) -> &str {
        self.get().and_then(|both| both.split(' ').next()).unwrap_or_default()
    }

    /// Its `tracestate`, or an empty text.
    pub fn state(&self) -> &str {
        self.get().and_then(|both| both.split_once(' ')).map_or("", |(_, state)| state)
    }

    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Moves on to a new span. A service that records none passes the context through.
    pub fn advance(&mut self, context: Option<String>) {
        self.0 = context.map(Arc::from).or(self.0.take());
    }
}

/// Removals apply first.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    #[serde(skip_serializing_if = "is_default")]
    pub removed: Vec<Fact>,
    #[serde(skip_serializing_if = "is_default")]
    pub added: Vec<Fact>,
}

impl Changes {
    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.removed.iter().chain(&self.added)
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }
}

/// How one event changed what some people perceive.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sight {
    pub who: Vec<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub appeared: Vec<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub vanished: Vec<Id>,
    /// The changes to what they perceived, and every fact about what appeared.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Changes,
}

/// An event as one host is sent it: only its own characters' share.
#[derive(Debug, Clone, PartialEq)]
pub struct Witnessed {
    pub event: Arc<Event>,
    pub audience: Vec<Id>,
    pub sights: Vec<Sight>,
    /// Present when the actor is one of the host's characters.
    pub own: Option<OwnCommand>,
}

/// An event as a bridge that shows the world is sent it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shown {
    pub event: Arc<Event>,
    pub changes: Changes,
    pub duration_ms: u32,
    /// The players who witnessed it, each with what they read, or empty if that is the event's text.
    pub readers: BTreeMap<Id, String>,
}

/// What the actor's mind sent along with its command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnCommand {
    pub number: u64,
    pub note: Arc<str>,
}
