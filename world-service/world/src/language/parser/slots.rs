//! What the words in one slot of a wording could stand for.

use std::ops::Range;

use troupe_diagnostics::listed;
use troupe_logic::Term;
use troupe_model::{Id, Slot};

use super::Parser;
use crate::language::phrase::{Fit, ORDINALS, tokens};

const MAX_WORD_BYTES: usize = 80;

/// The values that a phrase could have, and which of them an ordinal picked.
pub(super) struct Candidates {
    pub values: Vec<(Term, Fit)>,
    pub ordinal: Option<usize>,
}

impl Parser<'_> {
    fn written(&self, range: &Range<usize>) -> &str {
        &self.line[self.words[range.start].at.start..self.words[range.end - 1].at.end]
    }

    pub(super) fn phrase(&self, range: &Range<usize>) -> Vec<String> {
        tokens(self.written(range))
    }

    pub(super) fn candidates(&self, slot: &Slot, range: &Range<usize>) -> Candidates {
        let only = |value: Option<Term>| Candidates {
            values: value.map(|v| (v, Fit::Name)).into_iter().collect(),
            ordinal: None,
        };
        let word = &self.words[range.start].text;
        match slot {
            Slot::Text | Slot::Gesture => {
                return only(Some(Term::text(unquoted(self.written(range), self.line))));
            }
            Slot::Number => return only(word.parse().ok().map(Term::Int)),
            Slot::Choice(choices) => {
                return only(choices.iter().find(|choice| **choice == **word).map(Term::from));
            }
            Slot::Way => return only(self.situation.way(self.actor, &self.phrase(range)).map(Term::Atom)),
            Slot::Word => {
                let word = Id::from(self.phrase(range).join("_"));
                return only(
                    (word.is_plain() && word != "not" && word.len() <= MAX_WORD_BYTES)
                        .then_some(Term::Atom(word)),
                );
            }
            Slot::Payload => return only(None),
            Slot::Thing(_) | Slot::Any => {}
        }
        let seen =
            |id: Option<&Id>| id.filter(|id| self.situation.state.perceives(self.actor, id)).map(Term::from);
        if let Some((_, id)) = self.chosen.iter().rev().find(|(start, _)| *start == range.start) {
            return only(seen(Some(id)).or((*slot == Slot::Any).then(|| id.into())));
        }
        let typed = self.phrase(range);
        let mut found = self.situation.named(self.actor, &typed);
        if *slot == Slot::Any {
            found.extend(self.situation.named_topics(self.actor, &typed));
        }
        let mut ordinal = None;
        match typed.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["me" | "myself" | "self"] => return only(Some(self.actor.into())),
            ["here" | "room"] if found.is_empty() => {
                return only(self.situation.place_of(self.actor).map(Term::from));
            }
            ["it" | "this" | "that"] => return only(seen(self.memory.it.as_ref())),
            [pronoun @ ("him" | "her" | "them")] => {
                let subject = if pronoun == "him" {
                    "he"
                } else if pronoun == "her" {
                    "she"
                } else {
                    "they"
                };
                let fits = |id: &&Id| {
                    *id != self.actor
                        && self.situation.is_a(id, "person")
                        && self.situation.pronoun(id) == subject
                };
                let plural = self
                    .memory
                    .it
                    .as_ref()
                    .filter(|_| pronoun == "them" && *slot != Slot::Thing("person".into()));
                if let Some(last) = seen(plural).or(seen(self.memory.them.as_ref().filter(fits))) {
                    return only(Some(last));
                }
                found = self
                    .situation
                    .state
                    .view(self.actor)
                    .filter(fits)
                    .map(|id| (id.clone(), Fit::Name))
                    .collect();
            }
            [first, _, ..] if found.is_empty() && ORDINALS.contains(&first) => {
                ordinal = ORDINALS.iter().position(|word| *word == first);
                found = self.situation.named(self.actor, &typed[1..]);
                if ordinal >= Some(found.len()) {
                    found.clear();
                }
            }
            _ => {}
        }
        Candidates { values: found.into_iter().map(|(id, fit)| (Term::Atom(id), fit)).collect(), ordinal }
    }

    pub(super) fn unknown(&self, slot: &Slot, range: &Range<usize>) -> String {
        let typed = self.phrase(range);
        match (slot, typed.join(" ").as_str()) {
            (Slot::Way, _) => "You can't go that way.".into(),
            (Slot::Number, _) => format!("\"{}\" is not a whole number.", self.written(range)),
            (Slot::Word, _) => {
                format!("\"{}\" will not do as a name. Use a few plain words.", self.written(range))
            }
            (Slot::Choice(choices), _) => format!("Choose {}.", listed(choices, "or")),
            (_, word @ ("it" | "this" | "that" | "him" | "her" | "them")) => {
                format!("I'm not sure what \"{word}\" means here.")
            }
            (_, "") => "I didn't catch what you meant there.".into(),
            (_, phrase) => match self.situation.meant(self.actor, &typed) {
                Some(meant) => format!("You see no \"{phrase}\" here. Did you mean \"{meant}\"?"),
                None => format!("You see no \"{phrase}\" here."),
            },
        }
    }
}

/// Speech without the quotes that somebody put round it.
fn unquoted<'a>(text: &'a str, line: &str) -> &'a str {
    let inside = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|t| !t.is_empty() && !t.contains(close))
    };
    let opened = if line.starts_with('"') { "" } else { "\"" };
    [(opened, "\""), ("“", "”")].into_iter().find_map(inside).unwrap_or(text)
}
