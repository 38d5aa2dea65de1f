//! Prints a term so that it parses back to itself.

use std::fmt::{self, Write};

use crate::parser::{ARGUMENT, CLAUSE, NOT, precedence};
use crate::{Name, Term};

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        term(f, self, CLAUSE)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn term(f: &mut fmt::Formatter<'_>, value: &Term, loosest: u32) -> fmt::Result {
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
        Some(level) if level > loosest => bracketed(f, '(', std::slice::from_ref(value), CLAUSE, ')'),
        Some(NOT) => f.write_str("not ").and_then(|()| term(f, &args[0], NOT)),
        Some(level) => {
            let separator = if name == "," { ", ".into() } else { format!(" {name} ") };
            // Only arithmetic groups to the left without brackets.
            term(f, &args[0], if level <= 500 { level } else { level - 1 })?;
            args[1..]
                .iter()
                .try_for_each(|arg| f.write_str(&separator).and_then(|()| term(f, arg, level - 1)))
        }
        None if name == "[]" => bracketed(f, '[', args, ARGUMENT, ']'),
        None if args.is_empty() => atom(f, name),
        None => atom(f, name).and_then(|()| bracketed(f, '(', args, ARGUMENT, ')')),
    }
}

fn bracketed(
    f: &mut fmt::Formatter<'_>,
    open: char,
    items: &[Term],
    loosest: u32,
    close: char,
) -> fmt::Result {
    f.write_char(open)?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        term(f, item, loosest)?;
    }
    f.write_char(close)
}

fn atom(f: &mut fmt::Formatter<'_>, name: &Name) -> fmt::Result {
    if name.is_plain() && name != "not" { f.write_str(name) } else { quoted(f, name, '\'') }
}

fn quoted(f: &mut fmt::Formatter<'_>, text: &str, quote: char) -> fmt::Result {
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            _ if c == quote || c == '\\' => write!(f, "\\{c}")?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char(quote)
}
