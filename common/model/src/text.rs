//! Text that people type, made safe to show to others.

use troupe_logic::Name;
use unicode_normalization::UnicodeNormalization;

/// The longest line that a player may type, and the longest text in an act.
pub const MAX_LINE_BYTES: usize = 2048;

/// `text` on one line, with nothing left that could move a cursor or reorder what is around it.
/// Accents are composed, so that a word equals itself however it was typed.
pub fn clean(text: &str) -> String {
    if is_printable_ascii(text) {
        return text.trim().into();
    }
    let reorders = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}');
    let kept = text.chars().filter_map(|c| match c {
        _ if c.is_whitespace() => Some(' '),
        _ if c.is_control() || reorders(c) => None,
        _ => Some(c),
    });
    kept.nfc().collect::<String>().trim().into()
}

/// The same, with no copy of one that is clean already.
pub fn clean_name(name: &Name) -> Name {
    if is_printable_ascii(name) && name.trim_ascii().len() == name.len() {
        name.clone()
    } else {
        clean(name).into()
    }
}

fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |so_far, byte| so_far & (b' '..=b'~').contains(&byte))
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Whether the next word after `text` would start a sentence.
pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end();
    text.is_empty()
        || (text.trim_end_matches(['"', '\'']).ends_with(['.', '!', '?']) && !text.ends_with("..."))
}

/// The words of a sentence in lower case, without its punctuation.
pub fn plain_words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let words = text
        .split(|c: char| c.is_whitespace() || (c.is_ascii_punctuation() && c != '\'') || "“”…¿¡".contains(c));
    words.map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty()).map(String::from).collect()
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

/// A run of plain text, or what stands between a pair of braces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Plain(&'a str),
    Braced(&'a str),
}

/// Splits a wording at its braces, each piece with its offset. `{{` and `}}` stand for one brace.
/// The error is the offset of a brace that has no partner.
pub fn pieces(text: &str) -> Result<Vec<(usize, Piece<'_>)>, usize> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let rest = &text[at..];
        let (piece, length) = if rest.starts_with("{{") || rest.starts_with("}}") {
            (Piece::Plain(&rest[..1]), 2)
        } else if let Some(inside) = rest.strip_prefix('{') {
            let end = inside.find(['{', '}']).filter(|end| inside[*end..].starts_with('}')).ok_or(at)?;
            (Piece::Braced(inside[..end].trim()), end + 2)
        } else if rest.starts_with('}') {
            return Err(at);
        } else {
            let end = rest.find(['{', '}']).unwrap_or(rest.len());
            (Piece::Plain(&rest[..end]), end)
        };
        pieces.push((at, piece));
        at += length;
    }
    Ok(pieces)
}

/// `text` as part of a wording that shows it unchanged.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_one_line_that_moves_no_cursor() {
        assert_eq!(clean(" a\r\nb\u{1b}[2Jc\u{0}\u{9b}\u{202e}d\u{2028}e\u{8} "), "a  b[2Jcd e");
        assert_eq!(clean("cafe\u{301} 🎭"), "café 🎭");
    }
}
