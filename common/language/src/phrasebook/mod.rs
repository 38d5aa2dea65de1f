//! The sentences that Troupe words itself, as one world has them.

mod keys;

use std::collections::BTreeMap;

use troupe_logic::Name;

use crate::{capitalised, fill};

/// A world's text for each phrase, by id. There is a method for each phrase, which fills it in.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Phrasebook(pub BTreeMap<Name, String>);

/// What an author needs to know of one phrase.
#[derive(Debug, Clone, Copy)]
pub struct PhraseKey {
    pub id: &'static str,
    /// When it is used.
    pub doc: &'static str,
    params: &'static [&'static str],
}

/// Whether a phrase stands alone, or goes inside another. That decides whether a placeholder at its
/// start gets a capital.
#[derive(PartialEq)]
enum Scope {
    Sentence,
    Fragment,
}

impl PhraseKey {
    /// The names that its text may have in braces.
    pub fn placeholders(&self) -> Vec<Name> {
        self.params.iter().map(|param| capitalised(param).into()).collect()
    }
}

impl Phrasebook {
    /// A checked pack has sound text for every phrase. Without that, the phrase shows as its id.
    fn say(&self, id: &str, scope: Scope, values: &[(&str, &str)]) -> String {
        let value = |name: &str| {
            values.iter().find(|(param, _)| param.eq_ignore_ascii_case(name)).map(|(_, value)| *value)
        };
        self.0
            .get(id)
            .and_then(|text| fill(text, scope == Scope::Sentence, value))
            .unwrap_or_else(|| id.into())
    }
}
