//! What the words that fill one parameter could stand for.

use std::ops::Range;

use troupe_logic::{Name, Term};

use super::{Fit, Parser, Resolver};
use crate::words::ordinal_index;
use crate::{MAX_WORD_BYTES, ParamKind, Pronoun};

/// The values that a phrase could have, and which of them an ordinal picked.
pub(super) struct Candidates {
    pub values: Vec<(Term, Fit)>,
    pub ordinal: Option<usize>,
}

impl Candidates {
    fn only(value: Option<impl Into<Term>>) -> Self {
        Self { values: value.map(|value| (value.into(), Fit::Name)).into_iter().collect(), ordinal: None }
    }
}

impl<R: Resolver> Parser<'_, R> {
    /// The words in `range` as they were written.
    pub(super) fn written(&self, range: &Range<usize>) -> &str {
        &self.line[self.words[range.start].at.start..self.words[range.end - 1].at.end]
    }

    /// The words in `range` that count in a noun phrase.
    pub(super) fn phrase(&self, range: &Range<usize>) -> Vec<String> {
        (self.noun_words)(self.written(range))
    }

    pub(super) fn candidates(&self, kind: &ParamKind, range: &Range<usize>) -> Candidates {
        let word = &self.words[range.start].text;
        Candidates::only(match kind {
            ParamKind::Text | ParamKind::Gesture => {
                Some(Term::text(unquoted(self.written(range), self.line)))
            }
            ParamKind::Number => word.parse().ok().map(Term::Int),
            ParamKind::Choice(choices) => choices.iter().find(|choice| **choice == **word).map(Term::from),
            ParamKind::Way => {
                let phrase = self.phrase(range);
                let leads =
                    phrase.first().is_some_and(|word| ["to", "into", "through"].contains(&word.as_str()));
                self.resolver.way(&phrase[usize::from(leads)..]).map(Term::Atom)
            }
            ParamKind::Word => {
                let word = Name::from(self.phrase(range).join("_"));
                (word.is_plain() && word != "not" && word.len() <= MAX_WORD_BYTES).then_some(Term::Atom(word))
            }
            ParamKind::Payload => None,
            ParamKind::Thing(_) | ParamKind::Any => {
                match self.chosen.iter().rfind(|(start, _)| *start == range.start) {
                    Some((_, id)) => {
                        (*kind == ParamKind::Any || self.resolver.can_refer_to(id)).then(|| id.into())
                    }
                    None => return self.referents(kind, &self.phrase(range)),
                }
            }
        })
    }

    /// What a noun phrase could refer to: by a name, a pronoun or an ordinal.
    pub(super) fn referents(&self, kind: &ParamKind, phrase: &[String]) -> Candidates {
        let resolver = self.resolver;
        let it = || self.it.filter(|id| resolver.can_refer_to(id));
        let (mut found, mut ordinal) = (resolver.named(phrase), None);
        if *kind == ParamKind::Any {
            found.extend(resolver.named_elsewhere(phrase));
        }
        match phrase.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["me" | "myself" | "self"] => return Candidates::only(Some(resolver.speaker())),
            ["you"] if resolver.listener().is_some() => return Candidates::only(resolver.listener()),
            ["here" | "room"] if found.is_empty() => return Candidates::only(resolver.place()),
            ["it" | "this" | "that"] => return Candidates::only(it()),
            ["them"] if it().is_some() && *kind != ParamKind::Thing("person".into()) => {
                return Candidates::only(it());
            }
            [word] if let Some(pronoun) = personal_pronoun(word) => {
                let people = resolver.people(pronoun);
                if let Some(last) = self.them.filter(|last| people.contains(last)) {
                    return Candidates::only(Some(last));
                }
                found = people.into_iter().map(|id| (id, Fit::Name)).collect();
            }
            [first, _, ..] if let Some(index) = ordinal_index(first).filter(|_| found.is_empty()) => {
                (found, ordinal) = (resolver.named(&phrase[1..]), Some(index));
                if index >= found.len() {
                    found.clear();
                }
            }
            _ => {}
        }
        Candidates { values: found.into_iter().map(|(id, fit)| (Term::Atom(id), fit)).collect(), ordinal }
    }
}

/// The pronoun of which `word` is the object form, if it can stand for a person.
pub(super) fn personal_pronoun(word: &str) -> Option<Pronoun> {
    [Pronoun::He, Pronoun::She, Pronoun::They].into_iter().find(|pronoun| pronoun.forms().object == word)
}

/// Speech without the quotes that somebody put round it.
fn unquoted<'a>(text: &'a str, line: &str) -> &'a str {
    let inside = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|t| !t.is_empty() && !t.contains(close))
    };
    let opened = if line.starts_with('"') { "" } else { "\"" };
    [(opened, "\""), ("“", "”")].into_iter().find_map(inside).unwrap_or(text)
}
