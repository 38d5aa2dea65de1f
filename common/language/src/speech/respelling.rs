//! Mends small slips of typing.
//!
//! Troupe has no dictionary, so a word that it does not know may well be right. The shorter the word, the fewer
//! kinds of slip are believed of it.

const SHORTEST_SWAPPED: usize = 3;
const SHORTEST_WITH_LETTER_DROPPED: usize = 4;
const SHORTEST_WITH_WRONG_LETTER: usize = 6;
const LONGEST: usize = 16;

/// The known word that `word` is one slip from. `is_common` words are believed to have lost a letter more readily.
pub(super) fn respelt(
    word: &str,
    is_known: &dyn Fn(&str) -> bool,
    is_common: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let length = word.len();
    if !(SHORTEST_SWAPPED..=LONGEST).contains(&length) || !word.bytes().all(|byte| byte.is_ascii_lowercase())
    {
        return None;
    }
    let mut guess = String::new();
    let mut attempt = |at: usize, cut: usize, put: &[u8], test: &dyn Fn(&str) -> bool| {
        guess.clear();
        guess.push_str(&word[..at]);
        guess.extend(put.iter().map(|byte| char::from(*byte)));
        guess.push_str(&word[at + cut..]);
        test(&guess).then(|| guess.clone())
    };
    let bytes = word.as_bytes();
    let swapped = (0..length - 1).find_map(|at| attempt(at, 2, &[bytes[at + 1], bytes[at]], is_known));
    if swapped.is_some() || length < SHORTEST_WITH_LETTER_DROPPED {
        return swapped;
    }
    let is_long = length >= SHORTEST_WITH_WRONG_LETTER;
    let doubled = (1..length).find_map(|at| {
        let extra = if is_long || bytes[at] == bytes[at - 1] { attempt(at, 1, &[], is_known) } else { None };
        extra.or_else(|| attempt(at, 0, &[bytes[at]], is_known))
    });
    // The first letter is seldom wrong.
    let mut places = (1..=length).flat_map(|at| (b'a'..=b'z').map(move |letter| (at, letter)));
    doubled.or_else(|| {
        places.find_map(|(at, letter)| match is_long {
            true => attempt(at, 0, &[letter], is_known)
                .or_else(|| attempt(at, usize::from(at < length), &[letter], is_known)),
            false => attempt(at, 0, &[letter], is_common),
        })
    })
}
