//! What somebody could do and say, as data, and how one of those choices is handed back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::Term;

/// One thing that a player or a character could do or say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// A printed term, such as `push(eye)` or `ask_where(harker, map)`. It is the same at every tick, under
    /// every seed and for every chooser.
    pub id: String,
    /// For a menu: "push the eye". Each blank is in capitals.
    pub label: String,
    pub kind: ChoiceKind,
    /// The names of the values that the chooser must make up, in the order of the label.
    pub blanks: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChoiceKind {
    Do,
    Say,
}

impl ChoiceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Do => "do",
            Self::Say => "say",
        }
    }
}

/// A choice as it is handed back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Picked {
    pub id: String,
    /// One value for each of its blanks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fill: Vec<String>,
}

/// What a choice stands for: the fields of the same names in a [`Command`](crate::Command).
#[derive(Debug, Clone, PartialEq)]
pub struct Chosen {
    pub act: Term,
    pub meaning: Option<Arc<Meaning>>,
}

/// What a player hands in as one line.
#[derive(Debug, Clone, PartialEq)]
pub enum LineContent {
    Typed(String),
    Picked(Picked),
}
