//! Matches words against a pattern such as `where is|are $ now?`.
//!
//! A pattern's tokens are words with `|` between alternatives. A token that ends in `?` may be left out. `$` captures
//! one or more words, and `*` passes over any number. `BE`, `DO` and `MODAL` stand for their classes.

use super::vocabulary::{BE, DO, MODALS, is_in};

/// What `$` captures, if all of `words` fit. The shortest capture wins.
pub(super) fn capture<'w>(pattern: &str, words: &'w [String]) -> Option<&'w [String]> {
    if pattern.is_empty() {
        return words.is_empty().then_some(words);
    }
    let (token, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    match token {
        "$" => (1..=words.len()).find_map(|count| capture(rest, &words[count..]).map(|_| &words[..count])),
        "*" => (0..=words.len()).find_map(|count| capture(rest, &words[count..])),
        _ => {
            let fits = words.first().is_some_and(|word| is_token(token.trim_end_matches('?'), word));
            let taken = if fits { capture(rest, &words[1..]) } else { None };
            taken.or_else(|| capture(rest, token.ends_with('?').then_some(words)?))
        }
    }
}

/// What the first of `patterns` that fits captures.
pub(super) fn capture_any<'w>(patterns: &[&str], words: &'w [String]) -> Option<&'w [String]> {
    patterns.iter().find_map(|pattern| capture(pattern, words))
}

fn is_token(token: &str, word: &str) -> bool {
    token.split('|').any(|choice| match choice {
        "BE" => is_in(BE, word),
        "DO" => is_in(DO, word),
        "MODAL" => is_in(MODALS, word),
        _ => choice == word,
    })
}
