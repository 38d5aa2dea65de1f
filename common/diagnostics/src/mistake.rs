//! An author's mistake: a code, a place and a way out.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use troupe_language::closest;

use crate::{KeyPath, suggestion};

/// Suggesting a name compares it with every known one, so only this many mistakes get a suggestion.
/// A report shows half as many.
const MAX_HELPED: usize = 200;

/// The same limit, for names that are not known to be mistakes.
const MAX_GUESSES: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    pub code: Code,
    pub path: KeyPath,
    /// Whether the fault is in the last key of `path`, and not in its value.
    pub in_key: bool,
    /// The bytes at fault within a text value.
    pub within: Option<Range<usize>>,
    pub message: String,
    pub help: Option<String>,
}

/// A code keeps its meaning for good. `docs/author/mistakes.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    Unreadable = 1,
    Toml = 2,
    Format = 3,
    DefinedTwice = 4,
    UnknownKey = 5,
    WrongType = 6,
    Missing = 7,
    OutOfRange = 8,
    Override = 9,
    BadId = 101,
    UnknownName = 102,
    Cycle = 103,
    Clash = 104,
    RuleSyntax = 201,
    UnknownPredicate = 202,
    Unbound = 203,
    Endless = 204,

    Wording = 301,
    UnknownAct = 302,
    Script = 401,
    Direction = 402,
    Unreachable = 501,
    NeverTrue = 502,
    NeverAccepted = 503,
    Unusable = 504,
    Unmapped = 505,
    Unlearnable = 506,
    Collision = 507,
    Pddl = 601,
    Unsupported = 602,
    NeverHappened = 701,
    OnlyFidgets = 702,
    OftenRefused = 703,
    WentWrong = 704,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T{:04}", *self as u16)
    }
}

impl Mistake {
    pub fn new(code: Code, path: &KeyPath, message: impl Into<String>) -> Self {
        Self { code, path: path.clone(), in_key: false, within: None, message: message.into(), help: None }
    }

    pub fn refused(code: Code, path: &KeyPath, why: &str) -> Self {
        let (message, help) =
            why.split_once(". ").map_or((why, None), |(first, rest)| (first, Some(rest.into())));
        Self { help, ..Self::new(code, path, message.trim_end_matches('.')) }
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn within(&mut self, bytes: Range<usize>) -> &mut Self {
        self.within = Some(bytes);
        self
    }

    /// Points at the first place where `word` stands alone in `text`, the value at fault.
    pub fn at_word(&mut self, text: &str, word: &str) -> &mut Self {
        let joins = |c: char| c.is_alphanumeric() || c == '_';
        self.within = text
            .match_indices(word)
            .map(|(start, _)| start..start + word.len())
            .find(|at| !text[..at.start].ends_with(joins) && !text[at.end..].starts_with(joins));
        self
    }

    pub fn in_key(&mut self) -> &mut Self {
        self.in_key = true;
        self
    }
}

/// Collects mistakes, so that one pass reports them all.
#[derive(Debug, Default)]
pub struct Mistakes {
    found: Vec<Mistake>,
    guesses: usize,
}

impl Mistakes {
    pub fn add(&mut self, code: Code, path: &KeyPath, message: impl Into<String>) -> &mut Mistake {
        self.found.push_mut(Mistake::new(code, path, message))
    }

    /// Reports that no `what` has this name, and suggests one that does.
    pub fn unknown<'a>(
        &mut self,
        path: &KeyPath,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> &mut Mistake {
        self.add_with_help(Code::UnknownName, path, format!("no {what} is named \"{name}\""), || {
            suggestion(name, known)
        })
    }

    /// For a way out that takes a search. It is not worked out for a mistake that will not be shown.
    pub fn add_with_help(
        &mut self,
        code: Code,
        path: &KeyPath,
        message: String,
        help: impl FnOnce() -> String,
    ) -> &mut Mistake {
        let help = (!self.is_full()).then(help);
        self.found.push_mut(Mistake { help, ..Mistake::new(code, path, message) })
    }

    /// The known name that `typed` may be a slip for, where `typed` may also be right. Past the limit
    /// on guesses, there is none.
    pub fn slip<'a>(&mut self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        self.guesses += 1;
        if self.guesses > MAX_GUESSES { None } else { closest(typed, known) }
    }

    /// Whether more mistakes would not be shown.
    pub fn is_full(&self) -> bool {
        self.len() >= MAX_HELPED
    }

    /// Reports what a director would be told: its first sentence, with the rest as the way out.
    pub fn refused(&mut self, code: Code, path: &KeyPath, why: &str) -> &mut Mistake {
        self.found.push_mut(Mistake::refused(code, path, why))
    }

    pub fn check_range(&mut self, path: &KeyPath, value: impl Into<i64>, range: RangeInclusive<i64>) {
        let value = value.into();
        if !range.contains(&value) {
            self.add(Code::OutOfRange, path, format!("{value} is out of range")).help(format!(
                "use a number from {} to {}",
                range.start(),
                range.end()
            ));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn len(&self) -> usize {
        self.found.len()
    }

    /// `value` if there were no mistakes.
    pub fn or<T>(self, value: T) -> Result<T, Mistakes> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl Extend<Mistake> for Mistakes {
    fn extend<I: IntoIterator<Item = Mistake>>(&mut self, mistakes: I) {
        self.found.extend(mistakes);
    }
}

impl IntoIterator for Mistakes {
    type Item = Mistake;
    type IntoIter = std::vec::IntoIter<Mistake>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.into_iter()
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<String> = self.found.iter().map(|m| format!("{}: {}", m.path, m.message)).collect();
        f.write_str(&each.join("; "))
    }
}

impl std::error::Error for Mistakes {}
