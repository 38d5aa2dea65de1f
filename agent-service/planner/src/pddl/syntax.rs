//! Reads text into nested lists of words, each of which knows where it was written.

use std::ops::Range;

use troupe_diagnostics::{Code, KeyPath, Mistake};

/// Whatever walks the lists may then recurse freely.
const MAX_DEPTH: usize = 200;
const MAX_PARTS: usize = 10_000_000;
/// One more than a report shows, so that it can say that it stopped.
const MAX_MISTAKES: usize = 101;

pub type Read<T> = Result<T, Box<Mistake>>;

pub struct Expr {
    pub at: Range<usize>,
    form: Form,
}

enum Form {
    Word(Box<str>),
    List(Box<[Expr]>),
}

/// The mistakes in one file so far.
#[derive(Default)]
pub struct Found(Vec<Mistake>);

impl Found {
    /// Does `read` unless there are too many mistakes already, and notes its mistake.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Option<T> {
        if self.0.len() >= MAX_MISTAKES {
            return None;
        }
        read(self).map_err(|mistake| self.0.push(*mistake)).ok()
    }

    pub fn or<T>(self, value: T) -> Result<T, Vec<Mistake>> {
        if self.0.is_empty() { Ok(value) } else { Err(self.0) }
    }
}

pub fn mistake(
    code: Code,
    at: Range<usize>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Box<Mistake> {
    let mistake = Mistake::new(code, &KeyPath::default(), message);
    Box::new(Mistake { within: Some(at), help: Some(help.into()), ..mistake })
}

impl Expr {
    pub fn word(&self) -> Option<&str> {
        if let Form::Word(word) = &self.form { Some(word) } else { None }
    }

    pub fn list(&self) -> Option<&[Expr]> {
        if let Form::List(items) = &self.form { Some(items) } else { None }
    }

    /// A list's first word, as text and with its place, and the rest of the list.
    pub fn call(&self) -> Option<(&str, &Expr, &[Expr])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.word()?, head, rest))
    }

    /// A word that is neither a variable nor a keyword.
    pub fn name(&self) -> Read<&str> {
        let name = self.word().filter(|word| !word.starts_with(['?', ':', '-']));
        name.ok_or_else(|| self.expected("a name", "truck-1"))
    }

    pub fn variable(&self) -> Read<&str> {
        let variable = self.word().filter(|word| word.starts_with('?') && word.len() > 1);
        variable.ok_or_else(|| self.expected("a variable", "?truck"))
    }

    pub fn mistake(&self, code: Code, message: impl Into<String>, help: impl Into<String>) -> Box<Mistake> {
        mistake(code, self.at.clone(), message, help)
    }

    pub fn expected(&self, what: &str, example: &str) -> Box<Mistake> {
        self.mistake(Code::Pddl, format!("expected {what}"), format!("such as `{example}`"))
    }

    pub fn twice(&self, name: &str) -> Box<Mistake> {
        self.mistake(
            Code::DefinedTwice,
            format!("`{name}` is given twice"),
            "rename one of them, or keep only one",
        )
    }

    pub fn unsupported(&self, feature: &str) -> Box<Mistake> {
        let help = "Troupe reads classical PDDL: STRIPS, ADL, derived predicates and action costs";
        self.mistake(Code::Unsupported, format!("{feature} are not supported"), help)
    }
}

/// The name and the sections of a text that is one `(define (KIND NAME) SECTION ...)`.
pub fn definition(text: &str, kind: &str) -> Read<(Expr, Vec<Expr>)> {
    let example = format!("(define ({kind} NAME) ...)");
    let mut top = read(text)?.into_iter();
    let Some(first) = top.next() else {
        return Err(mistake(
            Code::Pddl,
            0..0,
            format!("there is no {kind} here"),
            format!("write `{example}`"),
        ));
    };
    let (Some(("define", _, [header, ..])), extra) = (first.call(), top.next()) else {
        return Err(first.expected(&format!("a {kind}"), &example));
    };
    match header.call() {
        Some((word, _, [name])) if word == kind => drop(name.name()?),
        Some((word @ ("domain" | "problem"), head, [_])) => {
            let message = format!("this is a {word}, where a {kind} was expected");
            return Err(head.mistake(Code::Pddl, message, "the domain has the actions, and it comes first"));
        }
        _ => return Err(header.expected(&format!("the {kind}'s name"), &format!("({kind} NAME)"))),
    }
    if let Some(extra) = extra {
        let help = "look for a `)` too many above; a file holds one definition";
        return Err(extra.mistake(Code::Pddl, format!("this comes after the end of the {kind}"), help));
    }
    let items = |expr: Expr| if let Form::List(items) = expr.form { items.into_vec() } else { Vec::new() };
    let mut sections = items(first);
    let header = sections.drain(..2).nth(1).and_then(|header| items(header).pop());
    Ok((header.expect("its shape was checked above"), sections))
}

fn read(text: &str) -> Read<Vec<Expr>> {
    // Each open list's first byte, and where its items start among the others.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut items, mut parts, mut at) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next() {
        let mut end = at + first.len_utf8();
        let refuse = |code, message: String, help| Err(mistake(code, at..at + 1, message, help));
        match first {
            ';' => end = text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length),
            _ if is_space(first) => {}
            _ if parts == MAX_PARTS => {
                let message = format!("a file may have at most {MAX_PARTS} words and lists");
                return refuse(Code::OutOfRange, message, "make it smaller");
            }
            '(' if open.len() == MAX_DEPTH => {
                let message = format!("brackets nest more than {MAX_DEPTH} deep");
                return refuse(Code::OutOfRange, message, "one `and` can hold any number of parts");
            }
            '(' => open.push((at, items.len())),
            ')' => {
                let Some((start, from)) = open.pop() else {
                    return refuse(
                        Code::Pddl,
                        "this `)` closes nothing".into(),
                        "remove it, or one above it",
                    );
                };
                let form = Form::List(items.drain(from..).collect());
                items.push(Expr { at: start..end, form });
                parts += 1;
            }
            // Published files have both `(aircraft?a)` and `?a -aircraft`.
            _ => {
                if !(first == '-' && text[end..].starts_with(char::is_alphabetic)) {
                    let ends = |c| is_space(c) || matches!(c, '(' | ')' | ';' | '?');
                    end = text[end..].find(ends).map_or(text.len(), |length| end + length);
                }
                if text[at..end].contains(char::REPLACEMENT_CHARACTER) {
                    let help = "save the file as UTF-8; only a comment may be in another encoding";
                    return Err(mistake(Code::Pddl, at..end, "this word is not UTF-8 text", help));
                }
                items.push(Expr { at: at..end, form: Form::Word(text[at..end].to_lowercase().into()) });
                parts += 1;
            }
        }
        at = end;
    }
    match open.last() {
        None => Ok(items),
        Some(&(start, from)) => {
            // A section that lacks its `)` swallows the next, and then takes the last `)` of all.
            let start =
                items[from..].iter().find(|item| holds_section(item)).map_or(start, |item| item.at.start);
            Err(mistake(
                Code::Pddl,
                start..start + 1,
                "this `(` is never closed",
                "add a `)` where it should end",
            ))
        }
    }
}

fn holds_section(expr: &Expr) -> bool {
    let is_section = |item: &Expr| item.call().is_some_and(|(word, ..)| word.starts_with(':'));
    expr.list().is_some_and(|items| items.iter().any(|item| is_section(item) || holds_section(item)))
}

/// Control-Z ends a text file from DOS.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}')
}

/// `a b - t c - (either u v) d`, as each item with its types. An item with none is any `object`.
pub fn typed(mut items: &[Expr]) -> Read<Vec<(&Expr, &[Expr])>> {
    let mut pairs = Vec::new();
    while let Some(dash) = items.iter().position(|item| item.word() == Some("-")) {
        let Some(kind) = items.get(dash + 1) else {
            return Err(items[dash].expected("a type after `-`", "- truck"));
        };
        let types = match kind.call() {
            Some(("either", _, types @ [_, ..])) => types,
            _ if kind.word().is_some() => std::slice::from_ref(kind),
            _ => return Err(kind.expected("a type", "truck` or `(either truck van)")),
        };
        pairs.extend(items[..dash].iter().map(|item| (item, types)));
        items = &items[dash + 2..];
    }
    pairs.extend(items.iter().map(|item| (item, &[][..])));
    Ok(pairs)
}

/// A whole number that fits a cost.
pub fn amount(expr: &Expr) -> Read<u32> {
    match expr.word().and_then(|word| word.parse::<f64>().ok()).filter(|number| number.is_finite()) {
        None => Err(expr.expected("a number", "5")),
        Some(number) if number < 0.0 => Err(expr.unsupported("negative costs")),
        Some(number) if number.fract() != 0.0 => Err(expr.unsupported("fractional costs")),
        Some(number) if number > f64::from(u32::MAX) => {
            Err(expr.mistake(Code::OutOfRange, "this cost is too large", format!("the most is {}", u32::MAX)))
        }
        Some(number) => Ok(number as u32),
    }
}
