//! The one kind of value: facts, conditions, acts and steps are all terms.

use std::fmt;
use std::sync::Arc;

use crate::{Bindings, Name};

/// How deeply a term may nest. It keeps every walk over a term off the end of the stack, and a
/// behaviour's conditions within the nesting that protobuf decoders accept.
pub const MAX_DEPTH: usize = 24;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Var(Name),
    Int(i64),
    Atom(Name),
    Text(Name),
    /// Conjunctions (`,`), disjunctions (`;`) and lists (`[]`) are compounds of any length, so
    /// that length never becomes depth.
    Compound(Arc<Compound>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Compound {
    pub name: Name,
    pub args: Box<[Term]>,
}

/// A name and a number of arguments, such as `in/2`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Predicate {
    pub name: Name,
    pub arity: usize,
}

impl Term {
    pub const TRUE: Term = Term::Atom(Name::fixed("true"));

    pub fn atom(name: impl Into<Name>) -> Self {
        Term::Atom(name.into())
    }

    pub fn var(name: impl Into<Name>) -> Self {
        Term::Var(name.into())
    }

    pub fn text(text: impl Into<Name>) -> Self {
        Term::Text(text.into())
    }

    /// `name(args...)`, or the atom `name` if there are no arguments.
    pub fn new(name: impl Into<Name>, args: impl IntoIterator<Item = Term>) -> Self {
        let (name, args): (Name, Box<[Term]>) = (name.into(), args.into_iter().collect());
        if args.is_empty() { Term::Atom(name) } else { Term::Compound(Arc::new(Compound { name, args })) }
    }

    pub fn list(items: impl IntoIterator<Item = Term>) -> Self {
        Term::new("[]", items)
    }

    /// The conjunction of `goals`.
    pub fn all(goals: impl IntoIterator<Item = Term>) -> Self {
        let mut flat: Vec<Term> = goals.into_iter().flat_map(|goal| goal.conjuncts().to_vec()).collect();
        match flat.len() {
            0 => Term::TRUE,
            1 => flat.remove(0),
            _ => Term::new(",", flat),
        }
    }

    /// The name of an atom or a compound.
    #[inline]
    pub fn name(&self) -> Option<&Name> {
        match self {
            Term::Atom(name) => Some(name),
            Term::Compound(compound) => Some(&compound.name),
            _ => None,
        }
    }

    #[inline]
    pub fn args(&self) -> &[Term] {
        match self {
            Term::Compound(compound) => &compound.args,
            _ => &[],
        }
    }

    /// The name and arguments together, for matching. Numbers, text and variables have no name.
    #[inline]
    pub fn parts(&self) -> (&str, &[Term]) {
        (self.name().map_or("", Name::as_str), self.args())
    }

    pub fn predicate(&self) -> Option<Predicate> {
        Some(Predicate::new(self.name()?, self.args().len()))
    }

    #[inline]
    pub fn as_atom(&self) -> Option<&Name> {
        if let Term::Atom(name) = self { Some(name) } else { None }
    }

    #[inline]
    pub fn as_text(&self) -> Option<&Name> {
        if let Term::Text(text) = self { Some(text) } else { None }
    }

    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Term::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Term]> {
        (self.parts().0 == "[]").then(|| self.args())
    }

    pub fn conjuncts(&self) -> &[Term] {
        match self.parts() {
            (",", goals) if !goals.is_empty() => goals,
            ("true", []) => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_ground(&self) -> bool {
        !matches!(self, Term::Var(_)) && self.args().iter().all(Term::is_ground)
    }

    pub fn depth(&self) -> usize {
        self.args().iter().map(|arg| arg.depth() + 1).max().unwrap_or(0)
    }

    /// The named variables, each once, in the order in which they appear.
    pub fn variables(&self) -> Vec<Name> {
        let mut found = Vec::new();
        self.walk(&mut |term| match term {
            Term::Var(name) if name != "_" && !found.contains(name) => found.push(name.clone()),
            _ => {}
        });
        found
    }

    /// Visits this term and every term within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        self.args().iter().for_each(|arg| arg.walk(visit));
    }

    /// This term with its bound variables replaced.
    pub fn bound(&self, bindings: &Bindings) -> Term {
        match self {
            Term::Var(name) => bindings.get(name).unwrap_or(self).clone(),
            Term::Compound(c) if !self.is_ground() => {
                Term::new(&c.name, c.args.iter().map(|a| a.bound(bindings)))
            }
            _ => self.clone(),
        }
    }

    /// This term with each part for which `change` has a replacement replaced, the outermost first.
    pub fn replaced(&self, change: &impl Fn(&Term) -> Option<Term>) -> Term {
        change(self).unwrap_or_else(|| match self {
            Term::Compound(c) => Term::new(&c.name, c.args.iter().map(|arg| arg.replaced(change))),
            _ => self.clone(),
        })
    }

    /// Whether this pattern fits a ground term. On success `bindings` gains its variables; on
    /// failure it may have gained some of them.
    pub fn fits(&self, ground: &Term, bindings: &mut Bindings) -> bool {
        match (self, ground) {
            (Term::Var(name), _) if name == "_" => true,
            (Term::Var(name), _) => bindings.agree(name, ground),
            (Term::Compound(a), Term::Compound(b)) => {
                a.name == b.name
                    && a.args.len() == b.args.len()
                    && a.args.iter().zip(&b.args).all(|(a, b)| a.fits(b, bindings))
            }
            _ => self == ground,
        }
    }
}

impl From<&Name> for Term {
    #[inline]
    fn from(name: &Name) -> Self {
        Term::Atom(name.clone())
    }
}

impl Predicate {
    pub fn new(name: impl Into<Name>, arity: usize) -> Self {
        Self { name: name.into(), arity }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.name, self.arity)
    }
}

crate::serde_as_text!(Term);
