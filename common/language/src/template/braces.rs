//! Text with `{placeholders}`, and filling them in.

use troupe_logic::{Bindings, Name, Term};

use crate::capitalised;
use crate::sentence::ends_sentence;

/// A run of plain text, or what stands between a pair of braces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Plain(&'a str),
    Braced(&'a str),
}

/// Splits text at its braces, each piece with its offset. `{{` and `}}` stand for one brace.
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

/// `text` with its braces doubled, so that filling it in gives it back unchanged.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// What stands between each pair of braces. There are none if a brace has no partner.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).unwrap_or_default().into_iter().filter_map(|(_, piece)| match piece {
        Piece::Braced(inside) => Some(inside),
        Piece::Plain(_) => None,
    })
}

/// The variables that a line or a gesture mentions, as in `{Who}`, `{Who's}` or `{a Thing}`.
pub fn mentioned_variables(text: &str) -> Vec<Name> {
    placeholders(text).filter_map(variable).collect()
}

fn variable(placeholder: &str) -> Option<Name> {
    let last = placeholder.rsplit(' ').next()?;
    Some(Name::from(last.strip_suffix("'s").or(last.strip_suffix("’s")).unwrap_or(last)))
        .filter(Name::is_variable)
}

/// `text` with each placeholder replaced by its `value`, or `None` if one has no value.
///
/// A value that starts a sentence gets a capital. Unless `is_sentence`, the text is to go inside another,
/// so its own beginning starts none. Braces in a value stay as they are.
pub fn fill<V: AsRef<str>>(
    text: &str,
    is_sentence: bool,
    value: impl Fn(&str) -> Option<V>,
) -> Option<String> {
    let mut filled = String::new();
    for (_, piece) in pieces(text).ok()? {
        match piece {
            Piece::Plain(plain) => filled += plain,
            Piece::Braced(name) if ends_sentence(&filled) && (is_sentence || !filled.is_empty()) => {
                filled += &capitalised(value(name)?.as_ref());
            }
            Piece::Braced(name) => filled += value(name)?.as_ref(),
        }
    }
    Some(filled)
}

/// `text` with `{1}`, `{2}` and so on replaced by `values`. Any other brace is plain text.
pub fn fill_numbered(text: &str, values: impl IntoIterator<Item = String>) -> String {
    (1..)
        .zip(values)
        .fold(text.into(), |text, (number, value)| text.replace(&format!("{{{number}}}"), &value))
}

/// A gesture with ids in place of its variables, or `None` if one has no value. It is still a
/// [`Template`](crate::Template), so that the narrator can call its reader "you".
pub fn bind_gesture(text: &str, bindings: &Bindings) -> Option<String> {
    let bound = pieces(text).ok()?.into_iter().map(|(_, piece)| match piece {
        Piece::Plain(plain) => Some(escaped(plain)),
        Piece::Braced(inside) => {
            let Some(name) = variable(inside) else { return Some(format!("{{{inside}}}")) };
            Some(match bindings.get(&name)? {
                Term::Atom(id) => format!("{{{}}}", inside.replace(name.as_str(), &format!("#{id}"))),
                Term::Text(text) => escaped(text),
                other => escaped(&other.to_string()),
            })
        }
    });
    bound.collect()
}
