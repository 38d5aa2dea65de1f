//! Splits rule text into tokens.

use std::ops::Range;

use crate::name::{continues_word, starts_atom, starts_variable};
use crate::{Name, SyntaxError};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Token {
    Word(Name),
    Quoted(Name),
    Var(Name),
    /// Wider than a term's numbers, because the sign is a token of its own.
    Int(i128),
    Text(Name),
    Sign(&'static str),
    End,
}

/// What the wire allows, and room for the quotes round one.
const MAX_NAME_BYTES: usize = 256 + 2;

/// Longer signs come before those that they start with.
const SIGNS: &[&str] = &[
    "=\\=", "=:=", "\\==", ":-", "\\+", "\\=", "==", "=<", ">=", "//", "=", "<", ">", "+", "-", "*", "/",
    "(", ")", "[", "]", ",", ";", ".",
];

/// Habits from other languages, and what to write here.
const STRAYS: &[(&str, &str)] = &[
    ("<=", "write `=<` for \"at most\""),
    ("!=", "write `\\=` for \"is not\""),
    ("&", "write `,` for \"and\""),
    ("||", "write `;` for \"or\""),
    ("|", "lists have no tails here; use `member(X, List)`"),
    ("!", "write `not` before a goal; there is no cut"),
    ("->", "there is no if-then-else; write two rules, or use `;`"),
];

pub(crate) fn tokens(source: &str) -> Result<Vec<(Token, Range<usize>)>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let run = |keep: fn(char) -> bool| rest.find(|c| !keep(c)).unwrap_or(rest.len());
        let (token, length) = if first.is_whitespace() {
            (None, first.len_utf8())
        } else if first == '%' {
            (None, run(|c| c != '\n'))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let end =
                comment.find("*/").ok_or_else(|| SyntaxError::new(at..at + 2, "this comment never ends"))?;
            (None, end + 4)
        } else if first.is_ascii_digit() {
            let length = run(|c| c.is_ascii_digit());
            (Some(Token::Int(number(rest, length, at)?)), length)
        } else if starts_atom(first) || starts_variable(first) {
            let length = run(continues_word);
            let word = rest[..length].into();
            (Some(if starts_atom(first) { Token::Word(word) } else { Token::Var(word) }), length)
        } else if first == '"' || first == '\'' {
            let (text, length) = quoted(rest, first, at)?;
            (Some(if first == '"' { Token::Text(text) } else { Token::Quoted(text) }), length)
        } else if let Some((stray, help)) = STRAYS.iter().find(|(stray, _)| rest.starts_with(stray)) {
            return Err(
                SyntaxError::new(at..at + stray.len(), format!("`{stray}` means nothing here")).help(help)
            );
        } else if let Some(sign) = SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
            (Some(Token::Sign(sign)), sign.len())
        } else {
            let message = format!("`{}` means nothing here", first.escape_debug());
            return Err(SyntaxError::new(at..at + first.len_utf8(), message));
        };
        if matches!(token, Some(Token::Word(_) | Token::Quoted(_) | Token::Var(_))) && length > MAX_NAME_BYTES
        {
            return Err(SyntaxError::new(
                at..at + length,
                format!("a name may have at most {MAX_NAME_BYTES} bytes"),
            ));
        }
        tokens.extend(token.map(|token| (token, at..at + length)));
        at += length;
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

fn number(rest: &str, length: usize, at: usize) -> Result<i128, SyntaxError> {
    if rest[length..].strip_prefix('.').is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
        return Err(
            SyntaxError::new(at..at + length + 2, "numbers here are whole").help("use a smaller unit")
        );
    }
    rest[..length].parse().map_err(|_| SyntaxError::new(at..at + length, "this number is too large"))
}

fn quoted(rest: &str, quote: char, at: usize) -> Result<(Name, usize), SyntaxError> {
    let mut text = String::new();
    let mut chars = rest.char_indices().skip(1);
    while let Some((offset, c)) = chars.next() {
        match c {
            _ if c == quote => return Ok((text.into(), offset + 1)),
            '\\' => match chars.next() {
                Some((_, 'n')) => text.push('\n'),
                Some((_, 't')) => text.push('\t'),
                Some((_, c @ ('\\' | '"' | '\''))) => text.push(c),
                _ => {
                    let error = SyntaxError::new(at + offset..at + offset + 1, "unknown escape");
                    return Err(error.help("the escapes are \\n, \\t, \\\\, \\' and \\\""));
                }
            },
            _ => text.push(c),
        }
    }
    Err(SyntaxError::new(at..at + 1, "this quote is never closed"))
}
