//! What the words that fill one parameter could stand for.

use std::ops::Range;

use troupe_logic::{Name, Term};

use super::{Fit, Parser, Resolver};
use crate::words::{loose_compass_point, ordinal_index};
use crate::{MAX_WORD_BYTES, ParamKind, Pronoun};

const PERSONAL: [Pronoun; 3] = [Pronoun::He, Pronoun::She, Pronoun::They];

/// The values that a phrase could have, and which of them an ordinal picked.
pub(super) struct Candidates {
    pub values: Vec<(Term, Fit)>,
    pub ordinal: Option<usize>,
}

impl Candidates {
    fn only(value: Option<impl Into<Term>>) -> Self {
        Self { values: value.map(|value| (value.into(), Fit::Name)).into_iter().collect(), ordinal: None }
    }

    fn of_kind(mut self, kind: &ParamKind, resolver: &impl Resolver) -> Self {
        for (value, _) in &mut self.values {
            if let (ParamKind::Thing(class), Term::Atom(id)) = (kind, value) {
                *id = resolver.as_class(id.clone(), class);
            }
        }
        self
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
            ParamKind::Way => self.way(range).map(Term::Atom),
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
                    None => return self.referents(kind, &self.phrase(range)).of_kind(kind, self.resolver),
                }
            }
        })
    }

    fn way(&self, range: &Range<usize>) -> Option<Name> {
        let (resolver, phrase) = (self.resolver, self.phrase(range));
        let goal = without_leads(&phrase, range.start > 0);
        let point = match &phrase[..] {
            // "Up the ladder" is "up", if there is a ladder.
            [first, _, ..]
                if ["up", "down"].contains(&first.as_str()) && !resolver.named(goal).is_empty() =>
            {
                Some(first.as_str())
            }
            _ => goal.first().filter(|_| goal.len() == 1).and_then(|word| loose_compass_point(word)),
        };
        let whole = if goal.len() < phrase.len() { resolver.way(&phrase) } else { None };
        resolver.way(goal).or(whole).or_else(|| resolver.way(&[point?.into()]))
    }

    /// The exits to somewhere that no one exit is named for. A place's name alone is no wish to travel there.
    pub(super) fn route(&self, range: &Range<usize>) -> Vec<Name> {
        match &self.phrase(range)[..] {
            [word] if word == "back" => self.resolver.route_back(),
            phrase if range.start > 0 => self.resolver.route(without_leads(phrase, true)),
            _ => Vec::new(),
        }
    }

    /// The things, people or place that a phrase after "in" or "on" names.
    pub(super) fn holders_named(&self, phrase: &[String]) -> Vec<Name> {
        let is_floor = matches!(phrase, [word] if ["floor", "ground"].contains(&word.as_str()));
        let mut holders = self.ids(&ParamKind::Thing("entity".into()), phrase);
        holders.extend(self.resolver.place().filter(|_| is_floor).cloned());
        holders
    }

    /// Only what nothing else holds counts as within the place.
    pub(super) fn is_within(&self, id: &Name, holders: &[Name]) -> bool {
        let mut around = self.resolver.holders(id);
        around.truncate(around.len().saturating_sub(1).max(1));
        around.iter().any(|holder| holders.contains(holder))
    }

    /// What a phrase names by saying where it is, or whose: "apple in bag", "Bo's key" or "her key".
    fn located(&self, phrase: &[String]) -> Option<Vec<(Name, Fit)>> {
        let resolver = self.resolver;
        let (mut found, holders) = if let Some(at) = phrase.iter().position(|word| is_position(word)) {
            let found = Some(resolver.named(&phrase[..at])).filter(|found| !found.is_empty())?;
            (found, self.holders_named(&phrase[at + 1..]))
        } else if let Some(at) = phrase.iter().position(|word| word.ends_with("'s")) {
            let mut owner = phrase[..=at].to_vec();
            owner[at].truncate(phrase[at].len() - "'s".len());
            (
                resolver.named(&phrase[at + 1..]),
                resolver.named(&owner).into_iter().map(|(id, _)| id).collect(),
            )
        } else {
            let (first, rest) = phrase.split_first()?;
            let pronoun = PERSONAL.into_iter().find(|pronoun| pronoun.forms().possessive == first)?;
            (resolver.named(rest), resolver.people(pronoun))
        };
        found.retain(|(id, _)| self.is_within(id, &holders));
        Some(found)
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
            [_, _, ..] if found.is_empty() => found = self.located(phrase).unwrap_or_default(),
            _ => {}
        }
        Candidates { values: found.into_iter().map(|(id, fit)| (Term::Atom(id), fit)).collect(), ordinal }
    }
}

/// The pronoun of which `word` is the object form, if it can stand for a person.
pub(super) fn personal_pronoun(word: &str) -> Option<Pronoun> {
    PERSONAL.into_iter().find(|pronoun| pronoun.forms().object == word)
}

/// Whether `word` says where a thing is, as in "the apple in the bag".
pub(super) fn is_position(word: &str) -> bool {
    ["in", "inside", "on", "from"].contains(&word)
}

/// A way's name without the words that lead up to it. With no verb, "in the inn" is more likely an answer.
fn without_leads(mut phrase: &[String], has_verb: bool) -> &[String] {
    let leads = |word: &str| {
        ["to", "into", "through"].contains(&word)
            || (has_verb
                && ["in", "out", "up", "down", "back", "over", "toward", "towards", "for"].contains(&word))
    };
    while phrase.len() > 1 && leads(&phrase[0]) {
        phrase = &phrase[1..];
    }
    phrase
}

/// Speech without the quotes that somebody put round it.
fn unquoted<'a>(text: &'a str, line: &str) -> &'a str {
    let inside = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|t| !t.is_empty() && !t.contains(close))
    };
    let opened = if line.starts_with('"') { "" } else { "\"" };
    [(opened, "\""), ("“", "”")].into_iter().find_map(inside).unwrap_or(text)
}
