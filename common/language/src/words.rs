//! Splits text into words, and knows the small words of English.

use std::ops::Range;

/// The longest word that may become an atom.
pub const MAX_WORD_BYTES: usize = 80;

const ARTICLES: [&str; 4] = ["the", "a", "an", "some"];

/// The determiners that are not articles.
const POINTERS: [&str; 3] = ["my", "this", "that"];

/// Words that may stand within a name, and that name nothing by themselves.
const JOINERS: [&str; 9] = ["and", "of", "to", "for", "with", "in", "on", "from", "at"];

/// Words besides articles that speech puts around a command, and that are no part of it.
const FILLERS: [&str; 7] = ["that", "first", "next", "then", "and", "please", "will"];

/// Pronouns, and the words with which the narrator's own lines begin.
const RESERVED: &str = "you your yourself i me myself it him her them he she they we all everything everyone \
                        nobody nothing someone something there here director world player not exits commands \
                        gestures which try welcome";

pub(crate) const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

const COMPASS: [(&str, &str); 12] = [
    ("n", "north"),
    ("s", "south"),
    ("e", "east"),
    ("w", "west"),
    ("ne", "northeast"),
    ("nw", "northwest"),
    ("se", "southeast"),
    ("sw", "southwest"),
    ("u", "up"),
    ("d", "down"),
    ("in", "in"),
    ("out", "out"),
];

/// Words that make an idiom of a verb, as in "stand back" and "pay attention", and so are no names that went wrong.
const PARTICLES: &str = "up down back away aside around round about along off out on over through by here there now \
                         still clear tight firm fast well ready close closer hard lost real going care heed \
                         attention time it this that easy ahead first later again too";

/// One word of a command in lower case, and the bytes of the line that it came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    pub at: Range<usize>,
}

/// Splits a command into words. A comma is a word, and so is a `'`, `"` or `:` that opens the line,
/// because wordings may hold them.
pub fn words(line: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut push = |at: Range<usize>| {
        let typed = folded(&line[at.clone()]);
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

/// `text` in lower case, with straight apostrophes.
pub(crate) fn folded(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// The words of a sentence in lower case, without its punctuation. A hyphen separates words.
pub fn plain_words(text: &str) -> Vec<String> {
    let text = folded(text);
    let words = text.split(|c: char| {
        c.is_whitespace() || (c.is_ascii_punctuation() && c != '\'') || "“”…¿¡‐‑–".contains(c)
    });
    words.map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The [`plain_words`] of a name or a typed noun phrase, without determiners unless it has nothing else.
pub fn name_words(phrase: &str) -> Vec<String> {
    let mut words = plain_words(phrase);
    if !words.iter().all(|word| is_determiner(word)) {
        words.retain(|word| !is_determiner(word));
    }
    words
}

/// The [`plain_words`] of a spoken noun phrase, without articles, or fillers such as "please".
pub fn spoken_words(phrase: &str) -> Vec<String> {
    let mut words = plain_words(phrase);
    words.retain(|word| !is_filler(word));
    words
}

/// Whether `phrase`, which is [`plain_words`] joined by spaces, is among `words`.
pub fn mentions(words: &[String], phrase: &str) -> bool {
    let starts_here = |words: &[String]| {
        let mut words = words.iter();
        phrase.split(' ').all(|wanted| words.next().is_some_and(|word| word == wanted))
    };
    let first = phrase.as_bytes().first();
    (0..words.len()).any(|at| words[at].as_bytes().first() == first && starts_here(&words[at..]))
}

/// An id as words: "back door" for `back_door`.
pub fn spaced(id: &str) -> String {
    id.replace('_', " ")
}

pub fn is_article(word: &str) -> bool {
    ARTICLES.contains(&word)
}

fn is_determiner(word: &str) -> bool {
    is_article(word) || POINTERS.contains(&word)
}

pub(crate) fn is_joiner(word: &str) -> bool {
    JOINERS.contains(&word)
}

pub(crate) fn is_filler(word: &str) -> bool {
    is_article(word) || FILLERS.contains(&word)
}

/// Whether a person with this name could be taken for part of a sentence or a command.
pub fn is_reserved(word: &str) -> bool {
    is_determiner(word) || is_joiner(word) || RESERVED.split(' ').any(|reserved| reserved == word)
}

/// Whether `line` reads as a verb and its idiom, such as "stand back", "listen carefully" or "knock knock".
pub fn is_idiom(line: &str) -> bool {
    let words = plain_words(line);
    let is_particle = |word: &String| {
        *word == words[0]
            || (word.len() > 5 && word.ends_with("ly"))
            || PARTICLES.split(' ').any(|particle| particle == word)
    };
    let is_only_pronoun = matches!(&words[..], [_, word] if ["it", "this", "that"].contains(&word.as_str()));
    words.len() > 1 && !is_only_pronoun && words[1..].iter().all(is_particle)
}

/// The index that an ordinal stands for: 0 for "first".
pub(crate) fn ordinal_index(word: &str) -> Option<usize> {
    let figures =
        || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse::<usize>().ok());
    ORDINALS.iter().position(|ordinal| *ordinal == word).or_else(|| figures()?.checked_sub(1))
}

/// The points of the compass, in full.
pub fn compass_points<'a>() -> impl Iterator<Item = &'a str> {
    COMPASS.iter().map(|(_, long)| *long)
}

/// The direction that `words` spell or abbreviate: "northeast" for "ne" or "north east".
pub fn compass_point(words: &[String]) -> Option<&'static str> {
    let joined = words.concat();
    COMPASS.iter().find(|(short, long)| joined == *short || joined == *long).map(|(_, long)| *long)
}

/// The short form of a direction: "ne" for "northeast".
pub fn compass_abbreviation(way: &str) -> Option<&'static str> {
    COMPASS.iter().find(|(_, long)| way == *long).map(|(short, _)| *short)
}

/// The direction for which `word` is another word: "up" for "upstairs", and "north" for "northwards".
pub(crate) fn loose_compass_point(word: &str) -> Option<&'static str> {
    let stem = match word {
        "leave" | "exit" => "out",
        "enter" => "in",
        "ascend" => "up",
        "descend" => "down",
        _ => ["wards", "ward", "stairs", "side", "doors"].iter().find_map(|end| word.strip_suffix(end))?,
    };
    compass_points().find(|point| *point == stem)
}
