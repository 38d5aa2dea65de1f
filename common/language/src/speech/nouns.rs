//! What the noun phrases of speech refer to.

use troupe_logic::{Name, Term};

use super::Reader;
use super::vocabulary::{DETERMINERS, is_function_word, is_in};
use crate::Fit;

/// The word that stands in a question's clause for what is asked.
pub(super) const GAP: &str = "_";

/// The most words that name one thing.
const LONGEST_NAME: usize = 6;
/// The most things that a listener is given to choose among.
const MOST_OPTIONS: usize = 8;

pub(super) fn gap() -> Term {
    Term::var(GAP)
}

fn pronoun(word: &str) -> Term {
    Term::new("pronoun", [Term::atom(word)])
}

impl Reader<'_> {
    pub(super) fn you(&self) -> Term {
        self.listener.as_ref().map_or_else(|| pronoun("you"), Term::from)
    }

    pub(super) fn me(&self) -> Term {
        self.setting.speaker().into()
    }

    /// The noun that `words` are, if they can be one. Of several things, those of `class` are meant.
    pub(super) fn noun(&self, words: &[String], class: &str) -> Option<Term> {
        if let Some(known) = self.pronoun(words).or_else(|| self.named(words, class)) {
            return Some(known);
        }
        if let Some(at) = words.iter().position(|word| word == "and") {
            let both = [self.named(&words[..at], class)?, self.named(&words[at + 1..], class)?];
            return Some(Term::new("both", both));
        }
        let (owner, rest) = self.owner(words).map_or((None, words), |(owner, rest)| (Some(owner), rest));
        if let Some(known) = owner.as_ref().and_then(|_| self.named(rest, class)) {
            return Some(known);
        }
        let rest = without_determiners(rest);
        let is_name = |word: &String| !is_function_word(word) || word == "of";
        if rest.is_empty() || rest.len() > LONGEST_NAME || !rest.iter().all(is_name) || rest[0] == "of" {
            return None;
        }
        let text = Term::text(rest.join(" "));
        Some(owner.map_or_else(
            || Term::new("unknown", [text.clone()]),
            |owner| Term::new("of", [owner, text.clone()]),
        ))
    }

    fn pronoun(&self, words: &[String]) -> Option<Term> {
        Some(match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [GAP | "anyone" | "anybody" | "anything" | "someone" | "somebody" | "something"] => gap(),
            ["i" | "me" | "myself" | "we" | "us"] => self.me(),
            ["you" | "yourself"] => self.you(),
            ["he" | "him"] => pronoun("he"),
            ["she" | "her"] => pronoun("she"),
            ["they" | "them" | "those" | "these"] => pronoun("they"),
            ["it" | "that" | "this" | "there" | "one"] | ["that" | "this", "one" | "thing"] => pronoun("it"),
            ["here"] | ["this", "place" | "room"] => self.setting.place()?.into(),
            _ => return None,
        })
    }

    /// The owner in "your cart" or "Martha's cart", and the rest.
    fn owner<'w>(&self, words: &'w [String]) -> Option<(Term, &'w [String])> {
        if let Some(at) = words.iter().position(|word| word == "'s") {
            return Some((self.named(&words[..at], "person")?, &words[at + 1..]));
        }
        let owner = match words.first()?.as_str() {
            "my" | "our" => self.me(),
            "your" => self.you(),
            "his" => pronoun("he"),
            "her" => pronoun("she"),
            "their" => pronoun("they"),
            _ => return None,
        };
        Some((owner, &words[1..]))
    }

    /// The thing, or `either` of the things, that `words` name best.
    pub(super) fn named(&self, words: &[String], class: &str) -> Option<Term> {
        let mut found = self.candidates(words);
        if found.iter().any(|(id, _)| self.setting.is_a(id, class)) {
            found.retain(|(id, _)| self.setting.is_a(id, class));
        }
        // A full name beats a part of one, and then what is here beats what is not.
        let rank = |(id, fit): &(Name, Fit)| (*fit > Fit::Part, self.setting.is_in_view(id), *fit);
        let best = found.iter().map(rank).max()?;
        let mut ids: Vec<Term> = found
            .iter()
            .filter(|one| rank(one) == best)
            .take(MOST_OPTIONS)
            .map(|(id, _)| id.into())
            .collect();
        if ids.len() == 1 { ids.pop() } else { Some(Term::new("either", [Term::list(ids)])) }
    }

    /// In speech a name may be plural, and is never abbreviated.
    fn candidates(&self, words: &[String]) -> Vec<(Name, Fit)> {
        let words = without_determiners(words);
        let words = words
            .split_last()
            .filter(|(last, rest)| *last == "one" && !rest.is_empty())
            .map_or(words, |(_, rest)| rest);
        if words.len() > LONGEST_NAME || words.iter().all(|word| is_function_word(word)) {
            return Vec::new();
        }
        // Names keep their apostrophes, and lose their determiners.
        let joined = words.join(" ").replace(" 's", "'s");
        let spelt =
            joined.split(' ').filter(|word| !is_in(DETERMINERS, word)).map(|word| self.name_word(word));
        let Some(spelt) = spelt.collect::<Option<Vec<String>>>() else { return Vec::new() };
        let mut found = self.setting.named(&spelt);
        found.retain(|(_, fit)| *fit > Fit::Abbreviation);
        found
    }

    /// `word` or its singular, whichever is part of a name.
    pub(super) fn name_word(&self, word: &str) -> Option<String> {
        let singulars = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")];
        let singulars =
            singulars.iter().filter_map(|(many, one)| Some(format!("{}{one}", word.strip_suffix(many)?)));
        [word.to_string()].into_iter().chain(singulars).find(|word| self.setting.is_name_word(word))
    }

    /// Each run of `words` that names something, the longest at each place, with where it lies.
    pub(super) fn mentions(&self, words: &[String]) -> Vec<(std::ops::Range<usize>, Term)> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < words.len() {
            let may_start = !is_function_word(&words[start]) && self.name_word(&words[start]).is_some();
            let ends = (start + 1..=words.len().min(start + LONGEST_NAME))
                .rev()
                .filter(|end| may_start && !is_function_word(&words[end - 1]));
            match ends
                .into_iter()
                .find_map(|end| Some((start..end, self.named(&words[start..end], "entity")?)))
            {
                Some((range, noun)) => {
                    start = range.end;
                    found.push((range, noun));
                }
                None => start += 1,
            }
        }
        found
    }
}

pub(super) fn without_determiners(words: &[String]) -> &[String] {
    &words[words.iter().take_while(|word| is_in(DETERMINERS, word)).count()..]
}
