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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_one_line_that_moves_no_cursor() {
        assert_eq!(clean(" a\r\nb\u{1b}[2Jc\u{0}\u{9b}\u{202e}d\u{2028}e\u{8} "), "a  b[2Jcd e");
        assert_eq!(clean("cafe\u{301} 🎭"), "café 🎭");
    }
}
