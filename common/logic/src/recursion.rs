//! Finds which rules call themselves, in one pass over a theory.

use std::collections::BTreeMap;

use crate::{Clause, Predicate, Term, Theory, Use, uses};

pub struct Recursion {
    /// Each predicate that has a rule, numbered.
    numbers: BTreeMap<Predicate, usize>,
    /// By number: predicates that call each other, directly or not, are in the same group.
    groups: Vec<Option<usize>>,
    /// By number: whether it is recursive, or calls one that is.
    leads_to_recursion: Vec<bool>,
}

impl Recursion {
    /// Finds the strongly connected components by Kosaraju's algorithm, with its own stacks.
    pub fn of(theory: &Theory) -> Self {
        let mut numbers = BTreeMap::new();
        for head in theory.clauses().filter_map(|clause| clause.head().predicate()) {
            let next = numbers.len();
            numbers.entry(head).or_insert(next);
        }
        let count = numbers.len();
        let mut found = Self { numbers, groups: vec![None; count], leads_to_recursion: vec![false; count] };
        let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for clause in theory.clauses() {
            let Some(caller) = found.number(clause.head()) else { continue };
            for callee in found.called(clause.body()) {
                callees[caller].push(callee);
                callers[callee].push(caller);
            }
        }
        for first in finishing_order(&callees).into_iter().rev() {
            spread(vec![first], &callers, |number| {
                let is_new = found.groups[number].is_none();
                found.groups[number].get_or_insert(first);
                is_new
            });
        }
        let is_recursive = |caller: &usize| {
            callees[*caller].iter().any(|callee| found.groups[*callee] == found.groups[*caller])
        };
        let recursive = (0..count).filter(is_recursive).collect();
        spread(recursive, &callers, |number| !std::mem::replace(&mut found.leads_to_recursion[number], true));
        found
    }

    /// Whether the body of this rule of the theory can lead back to its head.
    pub fn includes(&self, rule: &Clause) -> bool {
        let own = self.number(rule.head()).map(|own| self.groups[own]);
        self.called(rule.body()).any(|callee| Some(self.groups[callee]) == own)
    }

    /// Whether proving `condition` can reach a rule that calls itself.
    pub fn is_behind(&self, condition: &Term) -> bool {
        self.called(condition).any(|callee| self.leads_to_recursion[callee])
    }

    fn number(&self, goal: &Term) -> Option<usize> {
        self.numbers.get(&goal.predicate()?).copied()
    }

    fn called<'a>(&'a self, condition: &'a Term) -> impl Iterator<Item = usize> + 'a {
        uses(condition).into_iter().filter_map(|used| match used {
            Use::Goal(goal) => self.number(goal),
            _ => None,
        })
    }
}

/// The order in which a depth-first search finishes with each node.
fn finishing_order(edges: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; edges.len()]);
    let mut stack: Vec<_> = (0..edges.len()).map(|node| (node, false)).collect();
    while let Some((node, is_finished)) = stack.pop() {
        if is_finished {
            order.push(node);
        } else if !std::mem::replace(&mut is_seen[node], true) {
            stack.push((node, true));
            stack.extend(edges[node].iter().map(|next| (*next, false)));
        }
    }
    order
}

/// Follows the edges from each node that `mark` says is new.
fn spread(mut open: Vec<usize>, edges: &[Vec<usize>], mut mark: impl FnMut(usize) -> bool) {
    while let Some(node) = open.pop() {
        if mark(node) {
            open.extend(&edges[node]);
        }
    }
}
