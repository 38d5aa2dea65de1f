//! Noun phrases: a name, its article and its number.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::Name;

use crate::inflection::has_added_s;
use crate::{Pronoun, listed, plural};

/// Common things that are measured and not counted. A pack states the article for any other.
const UNCOUNTED: &[&str] = &[
    "bread", "butter", "chalk", "cheese", "coal", "coffee", "dough", "dust", "flour", "gold", "grain", "hay",
    "honey", "ice", "ink", "litter", "mail", "meat", "milk", "money", "mud", "oil", "paper", "rice",
    "rubble", "salt", "sand", "soup", "straw", "sugar", "tea", "water", "wine", "wood", "wool", "yeast",
];

/// Words that end in "s" without being plural, beyond those that end in "ss", "us" and "is".
const SINGULAR: &[&str] = &["atlas", "canvas", "gas", "lens", "thermos"];

/// Beginnings that sound as a vowel, whatever the other lists say.
const SOUNDED_AS_VOWEL: &[&str] =
    &["heir", "honest", "honor", "honour", "hour", "oner", "unid", "unim", "unin"];
const SOUNDED_AS_CONSONANT: &[&str] =
    &["eu", "ewe", "once", "one", "uku", "uni", "ura", "uri", "use", "usu", "ute", "uti"];

/// The letters whose names start with a vowel: "eff", "aitch" and so on.
const NAMED_WITH_VOWEL: &str = "aefhilmnorsx";

const NUMBERS_FROM_TWO: [&str; 11] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// What something is called.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Noun {
    pub name: String,
    pub article: Article,
    pub plural: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Article {
    A,
    An,
    Some,
    The,
    None,
}

/// Says what to call the things that ids stand for.
pub trait Nouns {
    /// `None` for an atom that is only a value, such as `south`.
    fn noun(&self, id: &Name) -> Option<Noun>;

    fn pronoun(&self, id: &Name) -> Pronoun;
}

impl Noun {
    /// Spelling decides whatever is not stated.
    pub fn new(name: &str, article: Option<Article>, plural: Option<bool>) -> Self {
        let stated =
            [("a ", Article::A), ("an ", Article::An), ("some ", Article::Some), ("the ", Article::The)];
        let (name, article) =
            match stated.iter().find_map(|(word, article)| Some((name.strip_prefix(word)?, *article))) {
                Some((rest, written)) => (rest, article.or(Some(written))),
                None => (name, article),
            };
        let proper = name.starts_with(char::is_uppercase);
        let head = name[..head_end(name)].rsplit(' ').next().unwrap_or(name).to_lowercase();
        let counted_singly = matches!(article, Some(Article::A | Article::An));
        let plural = plural.unwrap_or(
            has_added_s(&head) && !proper && !counted_singly && !SINGULAR.contains(&head.as_str()),
        );
        let article = article.unwrap_or(match () {
            () if proper => Article::None,
            () if plural || UNCOUNTED.contains(&head.as_str()) => Article::Some,
            () => Article::a_or_an(name),
        });
        Self { name: name.into(), article, plural }
    }

    /// A name that takes no article.
    pub fn proper(name: &str) -> Self {
        Self { name: name.into(), article: Article::None, plural: false }
    }

    /// A name that takes "the".
    pub fn particular(name: &str) -> Self {
        Self { name: name.into(), article: Article::The, plural: false }
    }

    pub fn definite(&self) -> String {
        if self.article == Article::None { self.name.clone() } else { Article::The.before(&self.name) }
    }

    pub fn indefinite(&self) -> String {
        self.article.before(&self.name)
    }

    pub(crate) fn possessive(&self) -> String {
        self.definite() + if self.plural && self.name.ends_with('s') { "'" } else { "'s" }
    }

    /// Whether `count` of them are spoken of as several.
    fn is_several(&self, count: usize) -> bool {
        count > 1 && matches!(self.article, Article::A | Article::An)
    }

    /// `count` of them: "a loaf of bread", or "three loaves of bread".
    fn counted(&self, count: usize) -> String {
        if !self.is_several(count) {
            return self.indefinite();
        }
        let (head, tail) = self.name.split_at(head_end(&self.name));
        format!("{} {}{tail}", in_words(count), plural(head))
    }
}

impl Article {
    fn a_or_an(words: &str) -> Self {
        if starts_with_vowel_sound(words) { Self::An } else { Self::A }
    }

    fn before(self, words: &str) -> String {
        let article = match self {
            Self::A => "a ",
            Self::An => "an ",
            Self::Some => "some ",
            Self::The => "the ",
            Self::None => "",
        };
        [article, words].concat()
    }
}

/// `words` after "a" or "an", as their first sound asks.
pub fn indefinite(words: &str) -> String {
    Article::a_or_an(words).before(words)
}

/// "A party" for "the party". A proper name stays as it is.
pub fn unspecific(definite: &str) -> String {
    definite.strip_prefix("the ").map_or_else(|| definite.into(), indefinite)
}

/// Lists nouns, counting those that are alike: "an apple and two coins". Also says whether a verb
/// after the list is plural.
pub fn enumerate(nouns: impl IntoIterator<Item = Noun>) -> (String, bool) {
    let mut groups = std::collections::BTreeMap::<Noun, (usize, usize)>::new();
    for (index, noun) in nouns.into_iter().enumerate() {
        let (_first_seen, count) = groups.entry(noun).or_insert((index, 0));
        *count += 1;
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (first_seen, _))| *first_seen);
    let is_plural =
        groups.len() > 1 || groups.iter().any(|(noun, (_, count))| noun.plural || noun.is_several(*count));
    let phrases: Vec<String> = groups.iter().map(|(noun, (_, count))| noun.counted(*count)).collect();
    (listed(&phrases, "and"), is_plural)
}

/// The number that a word or its figures stand for.
pub(crate) fn number(word: &str) -> Option<usize> {
    let spelt = ["one"].iter().chain(&NUMBERS_FROM_TWO).position(|number| *number == word);
    spelt.map(|index| index + 1).or_else(|| word.parse().ok())
}

/// `count` in words, if it is small.
pub(crate) fn in_words(count: usize) -> String {
    let spelt = ["none", "one"].iter().chain(&NUMBERS_FROM_TWO).nth(count);
    spelt.map_or_else(|| count.to_string(), |word| (*word).into())
}

/// Where the word that carries the number ends: "key" in "key to the cellar".
fn head_end(name: &str) -> usize {
    [" of ", " to ", " for ", " with ", " in ", " on ", " from "]
        .iter()
        .filter_map(|word| name.find(word))
        .min()
        .unwrap_or(name.len())
}

fn starts_with_vowel_sound(words: &str) -> bool {
    let first = words.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let lower = first.to_lowercase();
    let starts = |beginnings: &[&str]| beginnings.iter().any(|beginning| lower.starts_with(beginning));
    if first.starts_with(|c: char| c.is_ascii_digit()) {
        let number = first.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        number.starts_with('8') || ["11", "18"].contains(&number)
    } else if is_spelt_out(first) {
        lower.starts_with(|c| NAMED_WITH_VOWEL.contains(c))
    } else {
        starts(SOUNDED_AS_VOWEL)
            || (lower.starts_with(|c| "aeiouàâäéèêëíîïóôöúü".contains(c)) && !starts(SOUNDED_AS_CONSONANT))
    }
}

/// Whether a word is read letter by letter, as in "x-ray" and "MP". Longer capitals, such as "NATO", are
/// more often read as a word.
fn is_spelt_out(word: &str) -> bool {
    word.len() == 1 || (word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_decides_the_article_unless_the_pack_states_it() {
        let names = [
            "The Blue Ledger",
            "apple",
            "hourglass",
            "water",
            "scissors",
            "unicorn",
            "box of pins",
            "the sun",
        ];
        assert_eq!(
            names.map(|name| Noun::new(name, None, None).indefinite()).join(", "),
            "The Blue Ledger, an apple, an hourglass, some water, some scissors, a unicorn, a box of pins, the sun"
        );
        assert_eq!(Noun::new("X-ray", Some(Article::An), None).indefinite(), "an X-ray");
        assert_eq!(Noun::new("loaf of bread", None, None).counted(3), "three loaves of bread");
    }

    #[test]
    fn the_first_sound_decides_between_a_and_an() {
        let expected = "an heir, a house, a uniform, an uninvited guest, a one-off, an onerous task, an x-ray, \
                        a u-bend, an MP, an 11-year-old, a 110 bus, an 80s coat, an éclair";
        for phrase in expected.split(", ") {
            assert_eq!(indefinite(phrase.split_once(' ').unwrap().1), phrase);
        }
    }
}
