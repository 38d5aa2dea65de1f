//! Turns a solution of a branch into facts that must hold and facts that must not. Whatever is no plain
//! list of those becomes a derived fact, which holds when any of its own conditions does.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Fact, Term};

use super::formula::{Branch, COUNT, DERIVED};
use super::ground::{TooLarge, instances};
use super::relaxed::Relaxed;
use super::waits::Clock;
use crate::Conditions;
use crate::plan::TIME;

/// `$all(Number)` stands for several conditions that must not all hold together.
const ALL: &str = "$all";

/// `$least(Index, Values, Of, N)` holds if at least `N` of the first `Of` proofs of a count do.
const LEAST: &str = "$least";

const MAX_DERIVED: usize = 20_000;

#[derive(Default)]
pub(super) struct Circuit {
    pub derived: BTreeMap<Fact, Vec<Conditions>>,
    pub clock: Clock,
    conjunctions: BTreeMap<(Vec<Fact>, Vec<Fact>), Fact>,
}

pub(super) fn is_derived(fact: &Fact) -> bool {
    matches!(fact.name(), ALL | LEAST | COUNT | DERIVED)
}

/// Whether they put one thing in two places.
fn clash(a: &Fact, b: &Fact) -> bool {
    matches!((a.term().parts(), b.term().parts()), (("in", [x, here]), ("in", [y, there])) if x == y && here != there)
}

impl Circuit {
    /// The facts that make `branch` hold for one solution of it. `None` if none could.
    pub fn conditions(
        &mut self,
        relaxed: &Relaxed,
        branch: &Branch,
        bindings: &Bindings,
    ) -> Option<Conditions> {
        self.given(relaxed, branch, bindings, &BTreeSet::new())
    }

    /// The same, where the facts in `outer` are known to hold.
    fn given(
        &mut self,
        relaxed: &Relaxed,
        branch: &Branch,
        bindings: &Bindings,
        outer: &BTreeSet<Fact>,
    ) -> Option<Conditions> {
        let (mut needs, mut forbids) = (BTreeSet::new(), BTreeSet::new());
        for fact in instances(&branch.fluents, bindings)? {
            if needs.iter().chain(outer).any(|need| clash(need, &fact)) {
                return None;
            }
            let fixed = if fact.name() == TIME { self.clock.fixed_value(&fact, relaxed.now) } else { None };
            match fixed {
                Some(false) => return None,
                None if !outer.contains(&fact) => _ = needs.insert(fact),
                _ => {}
            }
        }
        let known = if branch.denials.is_empty() { BTreeSet::new() } else { &needs | outer };
        for denial in &branch.denials {
            for solution in relaxed.solutions(denial, bindings) {
                let Some(mut denied) = self.given(relaxed, denial, &solution, &known) else { continue };
                if denied.needs.iter().any(|fact| forbids.contains(fact)) {
                    continue;
                }
                denied.forbids.retain(|fact| !forbids.contains(fact));
                match (&denied.needs[..], &denied.forbids[..]) {
                    ([], []) => return None,
                    ([fact], []) => forbids.insert(fact.clone()),
                    ([], [fact]) => needs.insert(fact.clone()),
                    _ => forbids.insert(self.conjunction(denied)),
                };
            }
        }
        let is_possible =
            needs.is_disjoint(&forbids) && !needs.iter().any(|a| needs.iter().any(|b| clash(a, b)));
        is_possible.then(|| Conditions {
            needs: needs.into_iter().collect(),
            forbids: forbids.into_iter().collect(),
        })
    }

    fn conjunction(&mut self, all: Conditions) -> Fact {
        let next = Fact::new(ALL, [Term::Int(self.conjunctions.len() as i64)]);
        let fact = self.conjunctions.entry((all.needs.clone(), all.forbids.clone())).or_insert(next).clone();
        self.derived.entry(fact.clone()).or_insert_with(|| vec![all]);
        fact
    }

    /// Defines each derived fact among `facts`, and each that those rest on. Returns all the facts that it met.
    pub fn close<'a>(
        &mut self,
        relaxed: &Relaxed,
        facts: impl Iterator<Item = &'a Fact>,
    ) -> Result<BTreeSet<Fact>, TooLarge> {
        let mut met: BTreeSet<Fact> = facts.collect::<BTreeSet<_>>().into_iter().cloned().collect();
        let mut open: Vec<Fact> = met.iter().filter(|fact| is_derived(fact)).cloned().collect();
        while let Some(fact) = open.pop() {
            if !self.derived.contains_key(&fact) {
                self.define(relaxed, &fact);
            }
            if self.derived.len() > MAX_DERIVED {
                return Err(TooLarge);
            }
            for inner in self.derived[&fact].iter().flat_map(Conditions::facts) {
                if met.insert(inner.clone()) && is_derived(inner) {
                    open.push(inner.clone());
                }
            }
        }
        Ok(met)
    }

    fn define(&mut self, relaxed: &Relaxed, fact: &Fact) {
        let proofs = relaxed.proofs(fact.term()).map(|(_, proofs)| proofs).unwrap_or_default();
        let ways: Vec<Conditions> =
            proofs.iter().filter_map(|(way, found)| self.conditions(relaxed, way, found)).collect();
        let (COUNT, [index, values, Term::Int(total)]) = fact.term().parts() else {
            self.derived.insert(fact.clone(), ways);
            return;
        };
        let least =
            |of: i64, n: i64| Fact::new(LEAST, [index.clone(), values.clone(), Term::Int(of), Term::Int(n)]);
        let all = ways.len() as i64;
        for (of, way) in (1..).zip(&ways) {
            for n in 1..=of.min(total + 1) {
                self.derived.entry(least(of, n)).or_insert_with(|| {
                    let mut with = way.clone();
                    with.needs.extend((n > 1).then(|| least(of - 1, n - 1)));
                    let without = Conditions { needs: vec![least(of - 1, n)], forbids: Vec::new() };
                    (n < of).then_some(without).into_iter().chain([with]).collect()
                });
            }
        }
        let exactly = Conditions {
            needs: Vec::from_iter((*total > 0).then(|| least(all, *total))),
            forbids: Vec::from_iter((*total < all).then(|| least(all, total + 1))),
        };
        self.derived.insert(fact.clone(), Vec::from_iter((*total <= all).then_some(exactly)));
    }
}
