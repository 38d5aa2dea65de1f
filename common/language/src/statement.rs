//! Reads sentences that say what or where something is, such as "it is a plant, and not in the shed".

use crate::words::folded;
use crate::{plain_words, spoken_words};

/// Other ways to say "is", with the spaces around them.
const FORMS_OF_IS: [(&str, &str); 4] =
    [(" it's ", " it is "), (" its ", " it is "), (" isn't ", " is not "), (" are ", " is ")];

/// One clause whose verb is "is".
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    /// The noun phrase before "is". `None` if the clause goes on about the last subject.
    pub subject: Option<String>,
    pub is_denied: bool,
    /// What the subject is said to be. Several are alternatives, which "or" joined.
    pub complements: Vec<Complement>,
}

/// What follows "is": "yellow", "a plant" or "in the shed".
#[derive(Debug, Clone, PartialEq)]
pub struct Complement {
    pub preposition: Option<Preposition>,
    /// Whether its noun phrase starts with "the".
    pub is_definite: bool,
    /// The [`spoken_words`] of its noun phrase.
    pub words: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Preposition {
    In,
    On,
}

/// The clauses of `said`, which commas or "and" join. `None` unless there are some, and all are statements.
pub fn statements(said: &str) -> Option<Vec<Statement>> {
    let said = format!(" {} ", folded(said).replace(',', " and "));
    let said = FORMS_OF_IS.iter().fold(said, |said, (form, plain)| said.replace(form, plain));
    let clauses = said.split(" and ").map(plain_words).filter(|words| !words.is_empty());
    let all: Vec<Statement> = clauses.map(|clause| statement(&clause)).collect::<Option<_>>()?;
    all.first()?.subject.is_some().then_some(all)
}

fn statement(clause: &[String]) -> Option<Statement> {
    let (subject, rest) = match clause.iter().position(|word| word == "is") {
        Some(at) => (Some(clause[..at].join(" ")), &clause[at + 1..]),
        None => (None, clause),
    };
    let is_denied = rest.first().is_some_and(|word| word == "not");
    let complements = rest[usize::from(is_denied)..].split(|word| word == "or").map(complement);
    Some(Statement { subject, is_denied, complements: complements.collect::<Option<_>>()? })
}

fn complement(words: &[String]) -> Option<Complement> {
    let preposition = match words.first()?.as_str() {
        "in" | "inside" => Some(Preposition::In),
        "on" | "above" => Some(Preposition::On),
        _ => None,
    };
    let phrase = &words[usize::from(preposition.is_some())..];
    let is_definite = phrase.first().is_some_and(|word| word == "the");
    Some(Complement { preposition, is_definite, words: spoken_words(&phrase.join(" ")) })
}
