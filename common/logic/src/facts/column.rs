//! One predicate's facts, sorted by one of their arguments.

use std::ops::Range;

use crate::name::Head;
use crate::{Fact, Term};

/// Facts that agree on the argument at `INDEX` are in their usual order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Column<const INDEX: usize> {
    /// That argument of each fact, as a number. A search reads these, and follows no pointer.
    heads: Vec<Head>,
    facts: Vec<Fact>,
}

/// It sorts as terms do.
#[inline]
fn head(term: Option<&Term>) -> Head {
    match term {
        None | Some(Term::Var(_) | Term::Int(_)) => Head::LOWEST,
        Some(Term::Atom(name)) => name.head(),
        Some(Term::Text(_) | Term::Compound(_)) => Head::HIGHEST,
    }
}

impl<const INDEX: usize> Column<INDEX> {
    /// `sorted` is in the usual order.
    pub fn of(sorted: &[Fact]) -> Self {
        let mut facts = sorted.to_vec();
        facts.sort_by(|a, b| a.args().get(INDEX).cmp(&b.args().get(INDEX)));
        Self { heads: facts.iter().map(|fact| head(fact.args().get(INDEX))).collect(), facts }
    }

    #[inline]
    pub fn all(&self) -> &[Fact] {
        &self.facts
    }

    /// Those whose argument is `key`.
    pub fn with(&self, key: &Term) -> &[Fact] {
        let head = head(Some(key));
        let near = &self.facts[self.near(head)];
        if head.is_whole() && head != Head::LOWEST {
            return near;
        }
        let near = &near[near.partition_point(|fact| fact.args()[INDEX] < *key)..];
        &near[..leading(near, |fact| fact.args()[INDEX] == *key)]
    }

    /// Where the fact with these arguments is, or else where it would go.
    pub fn find(&self, args: &[Term]) -> Result<usize, usize> {
        let Range { start, end } = self.near(head(args.get(INDEX)));
        self.facts[start..end]
            .binary_search_by(|fact| (fact.args().get(INDEX), fact.args()).cmp(&(args.get(INDEX), args)))
            .map(|index| start + index)
            .map_err(|index| start + index)
    }

    pub fn insert(&mut self, fact: &Fact) -> bool {
        let Err(index) = self.find(fact.args()) else { return false };
        self.heads.insert(index, head(fact.args().get(INDEX)));
        self.facts.insert(index, fact.clone());
        true
    }

    pub fn remove(&mut self, fact: &Fact) -> bool {
        let Ok(index) = self.find(fact.args()) else { return false };
        self.heads.remove(index);
        self.facts.remove(index);
        true
    }

    pub fn shrink(&mut self) {
        exact(&mut self.heads);
        exact(&mut self.facts);
    }

    #[inline]
    fn near(&self, head: Head) -> Range<usize> {
        let start = self.heads.partition_point(|other| *other < head);
        start..start + leading(&self.heads[start..], |other| *other == head)
    }
}

/// How many at the start are such. It is usually one or none.
#[inline]
fn leading<T>(items: &[T], is_such: impl Fn(&T) -> bool) -> usize {
    match items {
        [first, second, ..] if is_such(first) && is_such(second) => items.partition_point(is_such),
        _ => usize::from(items.first().is_some_and(is_such)),
    }
}

/// `shrink_to_fit` may leave them in a block of the old size.
pub(super) fn exact<T>(items: &mut Vec<T>) {
    if items.capacity() > items.len() {
        let mut fitted = Vec::with_capacity(items.len());
        fitted.append(items);
        *items = fitted;
    }
}
