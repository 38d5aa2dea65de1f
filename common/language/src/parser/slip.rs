//! Finds the one slip of typing that keeps a line from being a command.

use std::collections::BTreeSet;

use super::PlayerResolver;
use crate::spelling::is_one_slip;
use crate::{Part, compass_points, words};

/// A longer line is taken to be no mistyped command.
const LONGEST_COMMAND: usize = 8;

/// The most corrections that are offered for one line.
const MAX_CORRECTIONS: usize = 24;

/// A line with one word changed.
#[derive(Debug, Clone, PartialEq)]
pub struct Correction {
    /// The word that was typed, and the word or two that replace it.
    pub word: String,
    pub meant: String,
    pub is_first_word: bool,
    /// Whether `meant` is a word of something's name.
    pub is_name: bool,
    pub line: String,
}

/// The lines that are one slip from `line`, and are made of words that commands have. Some are no commands.
pub fn corrections(resolver: &impl PlayerResolver, line: &str) -> Vec<Correction> {
    let typed = words(line);
    let Some(first) = typed.first().filter(|_| typed.len() <= LONGEST_COMMAND) else { return Vec::new() };
    let wordings = || resolver.syntaxes().chain(resolver.last_resorts()).map(|syntax| syntax.wording);
    let own: Vec<_> =
        wordings().filter(|wording| wording.verb().is_some_and(|verb| *verb == *first.text)).collect();
    let mut known: Vec<&str> = compass_points().collect();
    let mut names = BTreeSet::new();
    // A line that has no verb can be mended only by giving it one.
    let suspects = if own.is_empty() { &typed[..1] } else { &typed[1..] };
    if own.is_empty() {
        known.extend(wordings().filter_map(|wording| Some(wording.verb()?.as_str())));
    } else {
        let parts = own.iter().flat_map(|wording| &wording.0[1..]);
        known.extend(
            parts.filter_map(|part| if let Part::Word(word) = part { Some(word.as_str()) } else { None }),
        );
        known.extend(["the", "all"]);
        names.extend(
            resolver.in_view().flat_map(|id| resolver.names(id).concat()).chain(resolver.way_words()),
        );
        known.extend(names.iter().map(String::as_str));
    }
    let mut found: Vec<Correction> = Vec::new();
    for word in suspects.iter().filter(|word| !known.contains(&word.text.as_str())) {
        let respelt = known.iter().filter(|known| is_one_slip(&word.text, known)).map(ToString::to_string);
        let parted =
            known.iter().filter_map(|known| Some(format!("{known} {}", word.text.strip_prefix(known)?)));
        for meant in respelt.chain(parted) {
            let line = [&line[..word.at.start], &meant, &line[word.at.end..]].concat();
            if found.len() < MAX_CORRECTIONS && found.iter().all(|other| other.line != line) {
                let (is_first_word, is_name) = (own.is_empty(), names.contains(&meant));
                found.push(Correction { word: word.text.clone(), meant, is_first_word, is_name, line });
            }
        }
    }
    found
}
