//! Personal pronouns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pronoun {
    He,
    She,
    It,
    #[default]
    They,
}

/// The forms that one personal pronoun takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PronounForms {
    pub subject: &'static str,
    pub object: &'static str,
    pub possessive: &'static str,
    pub reflexive: &'static str,
}

impl PronounForms {
    pub const I: Self = Self::new("I", "me", "my", "myself");
    pub const YOU: Self = Self::new("you", "you", "your", "yourself");

    const fn new(
        subject: &'static str,
        object: &'static str,
        possessive: &'static str,
        reflexive: &'static str,
    ) -> Self {
        Self { subject, object, possessive, reflexive }
    }

    /// Whether a verb takes an "s" after it.
    pub(crate) fn is_third_singular(self) -> bool {
        matches!(self.subject, "he" | "she" | "it")
    }
}

impl Pronoun {
    /// The pronoun whose subject form is `word`. Any other word stands for "they".
    pub fn of(word: &str) -> Self {
        [Self::He, Self::She, Self::It]
            .into_iter()
            .find(|one| one.forms().subject == word)
            .unwrap_or_default()
    }

    pub const fn forms(self) -> PronounForms {
        match self {
            Self::He => PronounForms::new("he", "him", "his", "himself"),
            Self::She => PronounForms::new("she", "her", "her", "herself"),
            Self::It => PronounForms::new("it", "it", "its", "itself"),
            Self::They => PronounForms::new("they", "them", "their", "themselves"),
        }
    }
}
