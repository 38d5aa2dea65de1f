//! The ways to type an action, such as `give {Thing} to {Whom}`.

use std::fmt;
use std::ops::Range;

use troupe_logic::Name;

/// The most words that can name one thing or a list of things.
const MAX_SLOT_WORDS: usize = 32;

/// The most ways of splitting one line that are tried against one wording.
const MAX_SPLITS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Wording(pub Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Word(Name),
    /// The index of a parameter.
    Slot(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: Name,
    pub slot: Slot,
}

/// What can fill a parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    /// Something of this class that the actor perceives.
    Thing(Name),
    Text,
    /// A wording for the narrator, such as `mops {their} brow`.
    Gesture,
    /// An exit's name.
    Way,
    Number,
    Choice(Vec<Name>),
    /// Any id, perceived or not. A player can name what is in sight, and what is `known` about.
    Any,
    /// A name that stands for nothing in the world, such as a role's. Several words are joined by `_`.
    Word,
    /// A [payload](crate::payload), which only a mind can give.
    Payload,
}

/// One typed word in lower case, and where it stood in the line.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub at: Range<usize>,
}

/// For each slot of a wording, its parameter and the words that fill it.
pub type Split = Vec<(usize, Range<usize>)>;

/// Splits a typed line into words. A comma is a word, and so is an opening `'`, `"` or `:`.
pub fn words(line: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut push = |at: Range<usize>| {
        let typed = line[at.clone()].to_lowercase().replace('’', "'");
        let bare = typed.trim_end_matches(['.', '!', '?']);
        if !typed.is_empty() {
            words.push(Word { text: if bare.is_empty() { &typed } else { bare }.into(), at });
        }
    };
    let mut start = 0;
    for (at, c) in line.char_indices() {
        let alone = c == ',' || (at == 0 && matches!(c, '\'' | '"' | ':'));
        if alone || c.is_whitespace() {
            push(start..at);
            start = at + c.len_utf8();
        }
        if alone {
            push(at..start);
        }
    }
    push(start..line.len());
    words
}

impl Wording {
    /// The word that it starts with, unless it starts with a slot.
    pub fn verb(&self) -> Option<&Name> {
        if let Some(Part::Word(word)) = self.0.first() { Some(word) } else { None }
    }

    /// How many of its parts are fixed words. More make it the more specific wording.
    pub fn fixed_words(&self) -> usize {
        self.0.iter().filter(|part| matches!(part, Part::Word(_))).count()
    }

    /// The ways in which `words` fit, those with the longer first slot first.
    pub fn splits(&self, params: &[Param], words: &[Word]) -> Vec<Split> {
        let mut found = Vec::new();
        split(&self.0, params, words, 0, &mut Vec::new(), &mut found);
        found
    }

    /// The wording as text, with each slot shown by `slot`.
    pub fn show(&self, mut slot: impl FnMut(usize) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Word(word) => word.to_string(),
            Part::Slot(param) => slot(*param),
        });
        parts.collect::<Vec<_>>().join(" ").replace(" ,", ",")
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
            } else if at > 0 && matches!(words[at].text.as_str(), "the" | "a" | "an" | "some") {
                split(parts, params, words, at + 1, so_far, found);
            }
        }
        [Part::Slot(param), rest @ ..] => {
            let most = match params[*param].slot {
                Slot::Text | Slot::Gesture => left,
                Slot::Number | Slot::Choice(_) | Slot::Payload => 1,
                Slot::Thing(_) | Slot::Way | Slot::Any | Slot::Word => left.min(MAX_SLOT_WORDS),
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

impl From<&str> for Slot {
    fn from(text: &str) -> Self {
        match text {
            "text" => Slot::Text,
            "gesture" => Slot::Gesture,
            "way" => Slot::Way,
            "number" => Slot::Number,
            "any" => Slot::Any,
            "word" => Slot::Word,
            "payload" => Slot::Payload,
            _ if text.contains('|') => Slot::Choice(text.split('|').map(|word| word.trim().into()).collect()),
            _ => Slot::Thing(text.into()),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Slot::Text => "text".into(),
            Slot::Gesture => "gesture".into(),
            Slot::Way => "way".into(),
            Slot::Number => "number".into(),
            Slot::Any => "any".into(),
            Slot::Word => "word".into(),
            Slot::Payload => "payload".into(),
            Slot::Choice(words) => words.join("|"),
            Slot::Thing(class) => class.to_string(),
        })
    }
}
