//! What a portrait shows of a mind's memory, and the interviews that draw on it.

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;

use crate::{Answer, Id, Question, Tick};

/// A remembered claim, and how the mind came by it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Episode {
    /// As a condition would write it: `did(bo, take(key))`.
    pub claim: String,
    /// The claim in the character's own words.
    pub text: String,
    pub source: Source,
    /// How the mind came by it, as a verb phrase: "saw it at tick 12 in the yard (event 4)".
    pub grounds: String,
    pub teller: Option<Teller>,
    /// The event in which it was seen or told.
    pub seq: Option<u64>,
    /// When the mind came to know of it. `None` if that was before this story.
    pub learned: Option<Tick>,
    /// From 0 to 100. A faded episode has no strength, and is kept only as the cause of a relationship.
    pub strength: u32,
    pub credence: u8,
    pub is_believed: bool,
    pub is_secret: bool,
    /// If it is a habit, the grounds for each occasion, the oldest first.
    pub occasions: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Seen,
    Told,
    #[default]
    Given,
    WorkedOut,
    /// It is the character's own lie.
    Lie,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Teller {
    pub id: Id,
    pub name: String,
    pub is_player: bool,
}

/// What a mind thinks of one person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Relationship {
    pub who: Id,
    pub name: String,
    /// `friend`, `acquaintance` or `adversary`.
    pub relation: String,
    pub familiarity: i32,
    pub liking: i32,
    pub trust: i32,
    /// The episode that did most for them, and the one that did most against them.
    pub best: Option<Episode>,
    pub worst: Option<Episode>,
}

/// A question for a character, which is put to it outside the story.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Interview {
    pub words: String,
    /// Whom the character takes to be asking. With none, it hides nothing and tells no lie.
    pub listener: Option<Id>,
    /// The world fills in these two: what the words mean, and its answers to [`Testimony::questions`].
    pub meaning: Option<Box<Meaning>>,
    pub answers: Vec<Answer>,
}

/// What a character says in an interview.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Testimony {
    pub text: String,
    /// Whether it answers the question, and does not plead ignorance or refuse.
    pub knows: bool,
    /// Whether it amounts to yes or to no, if the question [asks for either](Interview::is_polar).
    pub yes: Option<bool>,
    /// What the question was taken to mean.
    pub understood: String,
    /// The claim of the first episode that it states.
    pub claim: Option<String>,
    /// Why it is a lie, if it is one.
    pub lie: Option<String>,
    /// What the mind must ask the world before it can answer. The world then asks again, with the answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

impl Interview {
    /// Who asks, if no listener is named. Nobody in a world has an id with a capital letter.
    pub const INTERVIEWER: Id = Id::fixed("Interviewer");

    /// The most questions that the world answers for one interview.
    pub const MAX_ANSWERS: usize = 8;

    /// Whether a question can be answered with yes or no.
    pub fn is_polar(question: &Meaning) -> bool {
        const POLAR: [&str; 7] =
            ["whether", "coming", "lies", "habit", "acquaintance", "standing", "if_real"];
        let intent = question.intent.as_str();
        intent.starts_with(Meaning::REQUEST)
            || intent == Meaning::OFFER
            || intent.strip_prefix("ask_").is_some_and(|asked| POLAR.contains(&asked))
    }

    pub fn asker(&self) -> Id {
        self.listener.clone().unwrap_or(Self::INTERVIEWER)
    }
}
