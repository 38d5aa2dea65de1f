//! Noun phrases that stand for several things: "coins", "two coins", "all but the lamp", "everything in the bag".

use std::ops::Range;

use troupe_logic::{Name, Term};

use super::arguments::is_position;
use super::{Failure, Fit, Parser, Resolver};
use crate::noun::number;
use crate::{ParamKind, singulars};

pub(super) struct Quantity {
    /// All that the phrase could cover.
    pub things: Vec<Name>,
    /// How many of them it asks for, unless it asks for all.
    pub count: Option<usize>,
    /// Whether it says what kind of thing it covers, as "all" does not.
    pub has_noun: bool,
}

impl<'a, R: Resolver> Parser<'a, R> {
    /// `None` for a phrase that stands for one thing, or for nothing.
    pub(super) fn quantity(
        &self,
        kind: &'a ParamKind,
        range: &Range<usize>,
    ) -> Result<Option<Quantity>, Failure<'a>> {
        let excepts = |at: &usize| matches!(self.words[*at].text.as_str(), "but" | "except");
        let end = (range.start + 1..range.end - 1).find(excepts).unwrap_or(range.end);
        let Some(mut quantity) = self.counted(kind, &self.phrase(&(range.start..end))) else {
            return Ok(None);
        };
        let spared = end + 1 + usize::from(self.words.get(end + 1).is_some_and(|word| word.text == "for"));
        for item in self.list(kind, spared..range.end) {
            let phrase = self.phrase(&item);
            let named = [self.ids(kind, &phrase), self.plural_referents(kind, &phrase)].concat();
            if named.is_empty() {
                return Err(Failure::Unknown { understood: 1, kind, words: item });
            }
            quantity.things.retain(|id| !named.contains(id));
        }
        Ok(Some(quantity))
    }

    fn counted(&self, kind: &ParamKind, phrase: &[String]) -> Option<Quantity> {
        let is_name = |(_, fit): &(Name, Fit)| *fit > Fit::Abbreviation;
        if self.resolver.named(phrase).iter().any(is_name) {
            return None;
        }
        let (count, noun) = without_quantifiers(phrase);
        let has_quantifier = noun.len() < phrase.len();
        let everything = || self.resolver.everything();
        let mut things = match noun {
            [] if has_quantifier && count.is_none() => {
                return Some(Quantity { things: everything(), count, has_noun: false });
            }
            [word] if ["them", "these", "those"].contains(&word.as_str()) => self.group.to_vec(),
            [position, holder @ ..] if has_quantifier && is_position(position) => {
                let holders = self.holders_named(holder);
                let things = everything().into_iter().filter(|id| self.is_within(id, &holders)).collect();
                return (!holders.is_empty()).then_some(Quantity { things, count, has_noun: false });
            }
            _ => match self.plural_referents(kind, noun) {
                none if none.is_empty() && has_quantifier => self.ids(kind, noun),
                things => things,
            },
        };
        if !things.is_empty() {
            let everything = everything();
            things.retain(|id| everything.contains(id));
        }
        (!things.is_empty()).then_some(Quantity { things, count, has_noun: true })
    }

    /// What a phrase names once its plural is made singular: "loaf of bread" for "loaves of bread".
    fn plural_referents(&self, kind: &ParamKind, phrase: &[String]) -> Vec<Name> {
        let is_known = |word: &String| {
            self.resolver.named(std::slice::from_ref(word)).iter().any(|(_, fit)| *fit > Fit::Abbreviation)
        };
        let singular = phrase.iter().enumerate().find_map(|(at, word)| {
            Some((at, singulars(word).into_iter().skip(1).find(is_known).filter(|_| !is_known(word))?))
        });
        let Some((at, singular)) = singular else { return Vec::new() };
        self.ids(kind, &[&phrase[..at], &[singular], &phrase[at + 1..]].concat())
    }

    pub(super) fn ids(&self, kind: &ParamKind, phrase: &[String]) -> Vec<Name> {
        let values = self.referents(kind, phrase).values;
        values.iter().map(|(value, _)| value).filter_map(Term::as_atom).cloned().collect()
    }
}

/// The number in a phrase, and what is left of it without words such as "all", "two" and "both of".
fn without_quantifiers(phrase: &[String]) -> (Option<usize>, &[String]) {
    let (mut count, mut rest) = (None, phrase);
    while let [first, after @ ..] = rest {
        match first.as_str() {
            "all" | "everything" | "every" | "each" | "both" => {}
            "of" if rest.len() < phrase.len() => {}
            "any" | "either" => count = Some(1),
            "couple" | "pair" => count = Some(2),
            word if let Some(number) = number(word).filter(|number| *number > 0) => count = Some(number),
            _ => break,
        }
        rest = after;
    }
    match rest {
        [them, all] if them == "them" && ["all", "both"].contains(&all.as_str()) => (count, &rest[..1]),
        _ => (count, rest),
    }
}
