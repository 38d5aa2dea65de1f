//! The ways to type an action, such as `give {Thing} to {Whom}`.

use std::fmt;
use std::ops::Range;

use troupe_logic::Name;

use crate::{Word, is_article};

/// The most words that can name one thing or a list of things.
const MAX_ARGUMENT_WORDS: usize = 32;

/// The most ways of splitting one line that are tried against one wording.
const MAX_SPLITS: usize = 64;

/// One way to type an action: fixed words, and places for its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Wording(pub Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Word(Name),
    /// The index of a parameter.
    Param(usize),
}

/// A parameter of an action.
#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
}

/// What can fill a parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum ParamKind {
    /// Something of this class that the actor perceives.
    Thing(Name),
    Text,
    /// A template for the narrator, such as `mops {their} brow`.
    Gesture,
    /// An exit's name.
    Way,
    Number,
    Choice(Vec<Name>),
    /// Any id, perceived or not. A player can name what is in sight, and what is `known` about.
    Any,
    /// A name that stands for nothing in the world, such as a role's. Several words are joined by `_`.
    Word,
    /// Data for another mind, which only a mind can give.
    Payload,
}

/// For each parameter in a wording, its index and the words that fill it.
pub type Split = Vec<(usize, Range<usize>)>;

impl Wording {
    /// The word that it starts with, unless it starts with a parameter.
    pub fn verb(&self) -> Option<&Name> {
        if let Some(Part::Word(word)) = self.0.first() { Some(word) } else { None }
    }

    /// The indices of the parameters that it has, in its own order.
    pub fn params(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().filter_map(|part| if let Part::Param(param) = part { Some(*param) } else { None })
    }

    /// How many of its parts are fixed words. More make it the more specific wording.
    pub fn fixed_words(&self) -> usize {
        self.0.iter().filter(|part| matches!(part, Part::Word(_))).count()
    }

    /// The ways in which `words` fit, those with the longer first argument first.
    pub fn splits(&self, params: &[Param], words: &[Word]) -> Vec<Split> {
        let mut found = Vec::new();
        split(&self.0, params, words, 0, &mut Vec::new(), &mut found);
        found
    }

    /// The wording as text, with each parameter shown by `argument`.
    pub fn show(&self, mut argument: impl FnMut(usize) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Word(word) => word.to_string(),
            Part::Param(param) => argument(*param),
        });
        parts.collect::<Vec<_>>().join(" ").replace(" ,", ",")
    }

    /// The wording as help shows it: `give THING to PERSON`.
    pub fn usage(&self, params: &[Param]) -> String {
        self.show(|param| match &params[param].kind {
            ParamKind::Choice(choices) => choices.join("|"),
            ParamKind::Thing(class) if class == "person" || class == "character" => "PERSON".into(),
            ParamKind::Thing(_) => "THING".into(),
            _ => params[param].name.to_uppercase(),
        })
    }
}

fn split(
    parts: &[Part],
    params: &[Param],
    words: &[Word],
    at: usize,
    so_far: &mut Split,
    found: &mut Vec<Split>,
) {
    let left = words.len() - at;
    match parts {
        _ if found.len() >= MAX_SPLITS || parts.len() > left => {}
        [] if left == 0 => found.push(so_far.clone()),
        [] => {}
        [Part::Word(word), rest @ ..] => {
            if *word == *words[at].text {
                split(rest, params, words, at + 1, so_far, found);
            } else if at > 0 && is_article(&words[at].text) {
                split(parts, params, words, at + 1, so_far, found);
            }
        }
        [Part::Param(param), rest @ ..] => {
            let most = match params[*param].kind {
                ParamKind::Text | ParamKind::Gesture => left,
                ParamKind::Number | ParamKind::Choice(_) | ParamKind::Payload => 1,
                ParamKind::Thing(_) | ParamKind::Way | ParamKind::Any | ParamKind::Word => {
                    left.min(MAX_ARGUMENT_WORDS)
                }
            };
            let least = if rest.is_empty() { left } else { 1 };
            for count in (least..=most).rev() {
                so_far.push((*param, at..at + count));
                split(rest, params, words, at + count, so_far, found);
                so_far.pop();
            }
        }
    }
}

impl From<&str> for ParamKind {
    fn from(text: &str) -> Self {
        match text {
            "text" => ParamKind::Text,
            "gesture" => ParamKind::Gesture,
            "way" => ParamKind::Way,
            "number" => ParamKind::Number,
            "any" => ParamKind::Any,
            "word" => ParamKind::Word,
            "payload" => ParamKind::Payload,
            _ if text.contains('|') => {
                ParamKind::Choice(text.split('|').map(|word| word.trim().into()).collect())
            }
            _ => ParamKind::Thing(text.into()),
        }
    }
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            ParamKind::Text => "text".into(),
            ParamKind::Gesture => "gesture".into(),
            ParamKind::Way => "way".into(),
            ParamKind::Number => "number".into(),
            ParamKind::Any => "any".into(),
            ParamKind::Word => "word".into(),
            ParamKind::Payload => "payload".into(),
            ParamKind::Choice(words) => words.join("|"),
            ParamKind::Thing(class) => class.to_string(),
        })
    }
}
