//! Splits standard Prolog into tokens.

use std::ops::Range;

use crate::name::{continues_word, starts_atom, starts_variable};
use crate::{Name, SyntaxError, Term};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    /// A name without quotes, which may be an operator.
    Word(Name),
    Quoted(Name),
    /// A variable or a text.
    Value(Term),
    /// Wider than a term's numbers, because the sign is a token of its own.
    Int(i128),
    /// A constant that no term can hold, as a message names it.
    Unsupported(&'static str),
    Punctuation(char),
    FullStop,
    End,
}

pub(super) const LARGE_NUMBER: &str = "a number that does not fit in 64 bits";

/// The rule language needs no space between one of these and a `-` or a `\+`.
const SEPARABLE: [&str; 14] =
    [":-", "=", "\\=", "==", "\\==", ">", "=<", ">=", "=:=", "=\\=", "+", "*", "/", "//"];

pub(super) fn is_symbol(c: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(c)
}

fn run(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|c| !keep(c)).unwrap_or(text.len())
}

/// The last token is [`Token::End`].
pub(super) fn tokens(source: &str) -> Result<Vec<(Token, Range<usize>)>, SyntaxError> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let length = if first.is_whitespace() {
            first.len_utf8()
        } else if first == '%' || (at == 0 && rest.starts_with("#!")) {
            run(rest, |c| c != '\n')
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or_else(|| SyntaxError::new(at..at + 2, "this comment never ends"))? + 4
        } else {
            let (token, length) = token(rest, first)
                .map_err(|error| SyntaxError { at: at + error.at.start..at + error.at.end, ..error })?;
            tokens.push((token, at..at + length));
            length
        };
        at += length;
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// The token at the start of `rest`, and its length.
fn token(rest: &str, first: char) -> Result<(Token, usize), SyntaxError> {
    let word = &rest[..run(rest, continues_word)];
    Ok(match first {
        '0'..='9' => number(rest),
        _ if starts_atom(first) => (Token::Word(word.into()), word.len()),
        _ if starts_variable(first) => (Token::Value(Term::var(word)), word.len()),
        '\'' | '"' | '`' => {
            let (text, length) = quoted(rest, first)?;
            let token = match first {
                _ if text.contains(char::REPLACEMENT_CHARACTER) => {
                    Token::Unsupported("text that is not UTF-8")
                }
                '\'' => Token::Quoted(text.into()),
                '"' => Token::Value(Term::text(text)),
                _ => Token::Unsupported("text in back quotes"),
            };
            (token, length)
        }
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | '|' => (Token::Punctuation(first), 1),
        '!' | ';' => (Token::Word(rest[..1].into()), 1),
        _ if is_symbol(first) => {
            let whole = &rest[..run(rest, is_symbol)];
            let whole = whole.find("/*").map_or(whole, |comment| &whole[..comment]);
            let mut shorter = ["-", "\\+"].into_iter().filter_map(|prefix| whole.strip_suffix(prefix));
            let sign = shorter.find(|sign| SEPARABLE.contains(sign)).unwrap_or(whole);
            (if sign == "." { Token::FullStop } else { Token::Word(sign.into()) }, sign.len())
        }
        char::REPLACEMENT_CHARACTER => {
            let error = SyntaxError::new(0..first.len_utf8(), "this is not UTF-8 text");
            return Err(error.help("save the file as UTF-8"));
        }
        _ => {
            let message = format!("`{}` means nothing here", first.escape_debug());
            return Err(SyntaxError::new(0..first.len_utf8(), message));
        }
    })
}

fn number(rest: &str) -> (Token, usize) {
    let digits = |from: usize, radix: u32| {
        let length = run(&rest[from..], |c| c.is_digit(radix) || c == '_');
        let value = i128::from_str_radix(&rest[from..from + length].replace('_', ""), radix);
        (length > 0).then(|| (value.map_or(Token::Unsupported(LARGE_NUMBER), Token::Int), from + length))
    };
    let code = rest.strip_prefix("0'").and_then(|after| match after.chars().next()? {
        '\\' => escape(&after[1..]).and_then(|(code, length)| Some((code?, length + 1))),
        '\'' if after.starts_with("''") => Some(('\'', 2)),
        code => Some((code, code.len_utf8())),
    });
    if let Some((code, length)) = code {
        return (Token::Int(u32::from(code).into()), 2 + length);
    }
    let whole = run(rest, |c| c.is_ascii_digit());
    let after = &rest[whole..];
    let radix = match (rest[..whole].parse(), after.chars().next()) {
        (Ok(0), Some('x')) => Some(16),
        (Ok(0), Some('o')) => Some(8),
        (Ok(0), Some('b')) => Some(2),
        (Ok(radix @ 2..=36), Some('\'')) => Some(radix),
        _ => None,
    };
    // The length of one of `marks` and the digits after it, or else 0.
    let part = |text: &str, marks: &[&str]| {
        let lengths = marks.iter().filter_map(|mark| {
            let digits = run(text.strip_prefix(mark)?, |c| c.is_ascii_digit());
            (digits > 0).then_some(mark.len() + digits)
        });
        lengths.max().unwrap_or(0)
    };
    let fraction = part(after, &["."]);
    match fraction + part(&after[fraction..], &["e", "e+", "e-", "E", "E+", "E-"]) {
        0 => radix.and_then(|radix| digits(whole + 1, radix)).or_else(|| digits(0, 10)),
        more => Some((Token::Unsupported("a number that is not whole"), whole + more)),
    }
    .expect("it starts with a digit")
}

fn quoted(rest: &str, quote: char) -> Result<(String, usize), SyntaxError> {
    let (mut text, mut at) = (String::new(), 1);
    while let Some(c) = rest[at..].chars().next() {
        at += c.len_utf8();
        if c == '\\' {
            let unknown =
                || SyntaxError::new(at - 1..at, "unknown escape").help("write `\\\\` for a backslash");
            let (escaped, length) = escape(&rest[at..]).ok_or_else(unknown)?;
            text.extend(escaped);
            at += length;
        } else if c != quote {
            text.push(c);
        } else if rest[at..].starts_with(quote) {
            text.push(quote);
            at += 1;
        } else {
            return Ok((text, at));
        }
    }
    Err(SyntaxError::new(0..1, "this quote is never closed"))
}

/// What the escape after a backslash stands for, and its length. An escaped line break stands for nothing.
fn escape(rest: &str) -> Option<(Option<char>, usize)> {
    let code = |from: usize, radix: u32, most: usize| {
        let end = from + run(&rest[from..], |c| c.is_digit(radix)).min(most);
        let code = char::from_u32(u32::from_str_radix(&rest[from..end], radix).ok()?)?;
        Some((Some(code), end + usize::from(most == usize::MAX && rest[end..].starts_with('\\'))))
    };
    match rest.chars().next()? {
        '\n' | 'c' => Some((None, 1)),
        '0'..='7' => code(0, 8, usize::MAX),
        'x' => code(1, 16, usize::MAX),
        'u' => code(1, 16, 4),
        'U' => code(1, 16, 8),
        itself @ ('\\' | '\'' | '"' | '`') => Some((Some(itself), 1)),
        letter => Some(("\x07\x08\x1b\x0c\n\r \t\x0b".chars().nth("abefnrstv".find(letter)?), 1)),
    }
}
