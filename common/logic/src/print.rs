//! Prints a term so that it parses back to itself.

use std::fmt::{self, Write};

use crate::parser::{ARGUMENT, CLAUSE, NOT, precedence};
use crate::{Name, Term};

/// The words that SWI-Prolog takes for prefix operators.
const PREFIXES: &[&str] = &[
    "discontiguous",
    "dynamic",
    "initialization",
    "meta_predicate",
    "module_transparent",
    "multifile",
    "public",
    "table",
    "thread_initialization",
    "thread_local",
    "volatile",
];

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Troupe,
    Prolog,
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        term(f, self, CLAUSE, Reader::Troupe)
    }
}

impl Term {
    /// Prints this so that SWI-Prolog reads it too, with `\+` for `not`.
    pub fn portable(&self) -> impl fmt::Display {
        fmt::from_fn(|f| term(f, self, CLAUSE, Reader::Prolog))
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn term(f: &mut fmt::Formatter<'_>, value: &Term, loosest: u32, reader: Reader) -> fmt::Result {
    let (name, args) = match value {
        Term::Var(name) => return f.write_str(name),
        Term::Int(number) => return write!(f, "{number}"),
        Term::Text(text) => return quoted(f, text, '"'),
        Term::Atom(name) => (name, &[][..]),
        Term::Compound(compound) => (&compound.name, &compound.args[..]),
    };
    let level = match (name.as_str(), args.len()) {
        ("not", 1) => Some(NOT),
        ("," | ";", 2..) | (_, 2) => precedence(name),
        _ => None,
    };
    match level {
        Some(level) if level > loosest => bracketed(f, '(', std::slice::from_ref(value), CLAUSE, ')', reader),
        Some(NOT) => f
            .write_str(if reader == Reader::Prolog { "\\+ " } else { "not " })
            .and_then(|()| operand(f, &args[0], NOT, reader)),
        Some(level) => {
            let separator = if name == "," { ", ".into() } else { format!(" {name} ") };
            // Only arithmetic groups to the left without brackets.
            operand(f, &args[0], if level <= 500 { level } else { level - 1 }, reader)?;
            args[1..]
                .iter()
                .try_for_each(|arg| f.write_str(&separator).and_then(|()| operand(f, arg, level - 1, reader)))
        }
        None if name == "[]" => bracketed(f, '[', args, ARGUMENT, ']', reader),
        None if args.is_empty() => atom(f, name),
        None => atom(f, name).and_then(|()| bracketed(f, '(', args, ARGUMENT, ')', reader)),
    }
}

/// SWI-Prolog cannot read `X = table, p` unless `table` is in brackets.
fn operand(f: &mut fmt::Formatter<'_>, value: &Term, loosest: u32, reader: Reader) -> fmt::Result {
    match value {
        Term::Atom(name) if reader == Reader::Prolog && PREFIXES.contains(&name.as_str()) => {
            write!(f, "({name})")
        }
        _ => term(f, value, loosest, reader),
    }
}

fn bracketed(
    f: &mut fmt::Formatter<'_>,
    open: char,
    items: &[Term],
    loosest: u32,
    close: char,
    reader: Reader,
) -> fmt::Result {
    f.write_char(open)?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        term(f, item, loosest, reader)?;
    }
    f.write_char(close)
}

fn atom(f: &mut fmt::Formatter<'_>, name: &Name) -> fmt::Result {
    if name.is_plain() && name != "not" { f.write_str(name) } else { quoted(f, name, '\'') }
}

fn quoted(f: &mut fmt::Formatter<'_>, text: &str, quote: char) -> fmt::Result {
    f.write_char(quote)?;
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| [b'\n', b'\t', b'\\', quote as u8].contains(&byte)) {
        f.write_str(&rest[..at])?;
        f.write_char('\\')?;
        f.write_char(match rest.as_bytes()[at] {
            b'\n' => 'n',
            b'\t' => 't',
            other => other.into(),
        })?;
        rest = &rest[at + 1..];
    }
    f.write_str(rest)?;
    f.write_char(quote)
}
