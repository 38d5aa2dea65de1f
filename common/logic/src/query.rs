//! A condition, made ready to prove, and the bindings that satisfy it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::name::Head;
use crate::recall::RECALL;
use crate::{Name, SyntaxError, Term, is_operation};

/// A condition. Cloning one is cheap.
#[derive(Clone)]
pub struct Query(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    term: Term,
    pub goal: Pattern,
    pub variables: Vec<Name>,
    /// Whether it only asks that each of its variables has a value, as most lines' conditions do.
    pub is_trivial: bool,
}

impl Query {
    pub fn new(term: Term) -> Self {
        let mut variables = Vec::new();
        let goal = Pattern::new(&term, &mut variables);
        let asks_for_value =
            |goal: &Term| matches!(goal.parts(), ("nonvar", [Term::Var(name)]) if name != "_");
        let is_trivial = term.conjuncts().iter().all(asks_for_value);
        Self(Arc::new(Compiled { term, goal, variables, is_trivial }))
    }

    pub fn term(&self) -> &Term {
        &self.0.term
    }

    /// Whether this is the empty condition, which always holds.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_trivial && self.0.variables.is_empty()
    }

    /// Whether one is a clone of the other.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Default for Query {
    fn default() -> Self {
        Self::new(Term::TRUE)
    }
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        self.term() == other.term()
    }
}

impl FromStr for Query {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Self, SyntaxError> {
        source.parse().map(Self::new)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term().fmt(f)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term().fmt(f)
    }
}

crate::serde_as_text!(Query);

/// A term whose variables are numbered, so that a proof needs no renaming and copies no rule.
#[derive(Debug, Clone)]
pub(crate) enum Pattern {
    /// A variable, and whether it is `_`.
    Slot(usize, bool),
    /// A number, an atom or a text.
    Constant(Term),
    Compound(Name, Box<[Pattern]>),
}

impl Pattern {
    pub fn new(term: &Term, variables: &mut Vec<Name>) -> Self {
        match term {
            Term::Var(name) => {
                let is_anonymous = name == "_";
                let known = variables.iter().position(|other| other == name).filter(|_| !is_anonymous);
                let slot = known.unwrap_or_else(|| {
                    variables.push(name.clone());
                    variables.len() - 1
                });
                Pattern::Slot(slot, is_anonymous)
            }
            Term::Compound(c) => Pattern::Compound(
                c.name.clone(),
                c.args.iter().map(|arg| Pattern::new(arg, variables)).collect(),
            ),
            _ => Pattern::Constant(term.clone()),
        }
    }

    /// The name and arguments together, for matching. Numbers, text and variables have no name.
    pub fn parts(&self) -> (&str, &[Pattern]) {
        match self {
            Pattern::Compound(name, args) => (name, args),
            Pattern::Constant(term) => (term.parts().0, &[]),
            Pattern::Slot(..) => ("", &[]),
        }
    }

    /// Visits this pattern and every pattern within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern)) {
        visit(self);
        self.parts().1.iter().for_each(|arg| arg.walk(visit));
    }
}

/// Ground values for variables.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bindings(Vec<(Name, Term)>);

impl Bindings {
    #[inline]
    pub fn get(&self, variable: &str) -> Option<&Term> {
        let head = Head::of(variable);
        self.0
            .iter()
            .find(|(name, _)| name.head() == head && (head.is_whole() || name == variable))
            .map(|(_, value)| value)
    }

    pub fn set(&mut self, variable: impl Into<Name>, value: Term) {
        let variable = variable.into();
        match self.0.iter_mut().find(|(name, _)| *name == variable) {
            Some((_, old)) => *old = value,
            None => self.0.push((variable, value)),
        }
    }

    #[must_use]
    pub fn with(mut self, variable: impl Into<Name>, value: impl Into<Term>) -> Self {
        self.set(variable, value.into());
        self
    }

    /// Binds `variable` if it is free, and says whether it now has `value`.
    pub fn agree(&mut self, variable: &Name, value: &Term) -> bool {
        self.get(variable).map(|old| old == value).unwrap_or_else(|| {
            self.0.push((variable.clone(), value.clone()));
            true
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Name, Term)> {
        self.0.iter()
    }
}

/// Something outside itself that a condition relies on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Use<'a> {
    /// A goal that facts or rules must answer.
    Goal(&'a Term),
    /// The class in a `type/2`.
    Class(&'a Name),
    Gauge(&'a Name),
}

/// What `condition` relies on, in the order written, looking through the built-in goals.
pub fn uses(condition: &Term) -> Vec<Use<'_>> {
    fn number<'a>(term: &'a Term, found: &mut Vec<Use<'a>>) {
        match term {
            Term::Atom(name) => found.push(Use::Gauge(name)),
            _ if is_operation(term) => term.args().iter().for_each(|arg| number(arg, found)),
            _ => {}
        }
    }
    fn goal<'a>(term: &'a Term, found: &mut Vec<Use<'a>>) {
        match term.parts() {
            ("," | ";", goals @ [_, ..]) | ("not", goals @ [_]) => goals.iter().for_each(|g| goal(g, found)),
            ("count", [counted, _]) => goal(counted, found),
            ("is", [_, value]) => number(value, found),
            ("<" | ">" | "=<" | ">=" | "=:=" | "=\\=", sides @ [_, _]) => {
                sides.iter().for_each(|side| number(side, found));
            }
            ("type", [_, class]) => found.extend(class.as_atom().map(Use::Class)),
            ("true" | "false", [])
            | ("var" | "nonvar" | RECALL, [_])
            | ("=" | "\\=" | "==" | "\\==" | "member", [_, _]) => {}
            _ => found.push(Use::Goal(term)),
        }
    }
    let mut found = Vec::new();
    goal(condition, &mut found);
    found
}
