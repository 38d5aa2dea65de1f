//! Conditions and effects, as they have been read.

use std::ops::Range;
use std::sync::Arc;

/// The number of the predicate `=`, which every domain has.
pub const EQUALS: u32 = 0;

/// A condition in which only facts are negated. A quantifier has at least one variable.
#[derive(Debug, Clone)]
pub enum Formula {
    Literal(Literal),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Forall(Range<u32>, Box<Formula>),
    Exists(Range<u32>, Box<Formula>),
}

#[derive(Debug, Clone)]
pub struct Literal {
    pub positive: bool,
    pub predicate: u32,
    pub arguments: Vec<Argument>,
    pub at: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    /// An index into the variables of the action, derivation or goal. No two quantifiers share one.
    Variable(u32),
    /// A domain's constants are the first objects of each of its problems.
    Object(u32),
}

#[derive(Debug, Clone)]
pub struct Variable {
    /// With its `?`.
    pub name: String,
    /// It may be of any of these. With none, it may be anything.
    pub types: Vec<u32>,
    pub at: Range<usize>,
}

/// Literals that take effect for all values of `variables` that meet `conditions`.
#[derive(Debug, Clone, Default)]
pub struct Effect {
    /// Those of every `forall` around the literals.
    pub variables: Vec<u32>,
    /// Those of every `when` around the literals.
    pub conditions: Vec<Arc<Formula>>,
    pub literals: Vec<Literal>,
}

#[derive(Debug, Clone)]
pub enum Cost {
    Number(u32),
    Function(u32, Vec<Argument>),
}

impl Default for Formula {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Formula {
    /// The parts that must all hold. None of them is an `All`.
    pub fn conjuncts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// Visits this formula and every one within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Literal(_) => {}
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Forall(_, body) | Self::Exists(_, body) => body.walk(visit),
        }
    }

    pub fn literals(&self) -> Vec<&Literal> {
        let mut literals = Vec::new();
        self.walk(&mut |part| {
            if let Self::Literal(literal) = part {
                literals.push(literal);
            }
        });
        literals
    }

    /// `All` or else `Any` of the parts, with those of the same kind merged into it.
    pub(super) fn joined(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut merged = Vec::new();
        for part in parts {
            match (part, is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => merged.extend(inner),
                (part, _) => merged.push(part),
            }
        }
        match <[Self; 1]>::try_from(merged) {
            Ok([only]) => only,
            Err(parts) if is_all => Self::All(parts),
            Err(parts) => Self::Any(parts),
        }
    }
}

impl Argument {
    pub(super) fn object(self, binding: &[u32]) -> u32 {
        match self {
            Self::Variable(variable) => binding[variable as usize],
            Self::Object(object) => object,
        }
    }
}
