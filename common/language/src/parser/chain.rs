//! Finds where one command may end and the next begin: `take lamp. w`, or `go north and then west`.

/// Abbreviations whose full stop ends nothing.
const TITLES: [&str; 6] = ["mr", "mrs", "ms", "dr", "st", "prof"];

/// A place at which a line could be cut in two.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub kind: JointKind,
}

/// What stands between two commands. Later is surer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JointKind {
    /// A comma alone, which may also follow a name or join a list.
    Comma,
    /// "And", which may also join a list.
    And,
    /// A full stop, a semicolon, an exclamation mark or "then".
    Stop,
}

/// Each joint that has something on both sides, from the left.
pub fn joints(line: &str) -> impl Iterator<Item = Joint<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < line.len() {
            let (start, mut kind) = (at, None);
            while let Some((length, found)) = separator(line, at) {
                (at, kind) = (at + length, kind.max(found));
            }
            match kind {
                Some(kind) if start > 0 && at < line.len() => {
                    return Some(Joint { before: &line[..start], after: &line[at..], kind });
                }
                _ if at == start => at += line[at..].chars().next().map_or(1, char::len_utf8),
                _ => {}
            }
        }
        None
    })
}

/// `command` without the punctuation that ends it.
pub fn without_stop(command: &str) -> &str {
    command.trim_end_matches(['.', '!', ';', ' '])
}

/// The length of the separator at this byte, and its kind unless it is only a space.
fn separator(line: &str, at: usize) -> Option<(usize, Option<JointKind>)> {
    let (before, rest) = line.split_at(at);
    let is_word = |word: &str| {
        before.ends_with([' ', ',', '.', ';'])
            && rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            && rest[word.len()..].starts_with([' ', ','])
    };
    let is_within_name = || {
        let last = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        TITLES.iter().any(|title| title.eq_ignore_ascii_case(last))
            || (before.ends_with(|c: char| c.is_ascii_digit())
                && rest[1..].starts_with(|c: char| c.is_ascii_digit()))
    };
    match rest.chars().next()? {
        ' ' => Some((1, None)),
        ',' => Some((1, Some(JointKind::Comma))),
        '.' if is_within_name() => None,
        '.' | ';' | '!' => Some((1, Some(JointKind::Stop))),
        _ if is_word("then") => Some((4, Some(JointKind::Stop))),
        _ if is_word("and") => Some((3, Some(JointKind::And))),
        _ => None,
    }
}
