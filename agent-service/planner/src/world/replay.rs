//! Takes moves in order, and restates each as a step that a mind can watch and tell: one whose conditions
//! are the plain facts that made it possible just then.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Facts};

use super::circuit::{Circuit, is_derived};
use super::ground::Move;
use crate::plan::TIME;
use crate::{CONSENT, Conditions, Step};

pub(super) struct Replay<'a> {
    circuit: &'a Circuit,
    state: Facts,
    /// For each derived fact that has been looked at in this state, the conditions by which it holds, if any.
    proofs: BTreeMap<&'a Fact, Option<&'a Conditions>>,
    /// The derived facts that wait on something that they deny. One that denies itself is false.
    open: BTreeSet<&'a Fact>,
}

fn is_kept(name: &str) -> bool {
    name == TIME || !name.starts_with('$')
}

impl<'a> Replay<'a> {
    pub fn new(circuit: &'a Circuit, state: Facts) -> Self {
        Self { circuit, state, proofs: BTreeMap::new(), open: BTreeSet::new() }
    }

    pub fn holds(&mut self, conditions: &Conditions) -> bool {
        conditions.facts().for_each(|fact| self.derive(fact));
        self.is_met(conditions)
    }

    /// The plain facts by which `conditions` hold now.
    pub fn reasons<'b>(&mut self, conditions: impl IntoIterator<Item = &'b Conditions>) -> Conditions {
        let mut open: Vec<&Fact> = conditions.into_iter().flat_map(Conditions::facts).collect();
        let mut used = BTreeSet::new();
        while let Some(fact) = open.pop() {
            self.derive(fact);
            if !used.insert(fact) {
                continue;
            }
            match self.proofs.get(fact) {
                Some(Some(proof)) => open.extend(proof.facts()),
                // Each way in which it could hold is ruled out by one fact, at best one that is used anyway.
                Some(None) => open.extend(self.circuit.derived[fact].iter().filter_map(|way| {
                    let lacking = way.needs.iter().filter(|need| !self.is_true(need));
                    let failing = lacking.chain(way.forbids.iter().filter(|fact| self.is_true(fact)));
                    failing.min_by_key(|fact| (!used.contains(fact), is_derived(fact)))
                })),
                None => {}
            }
        }
        let plain = used.into_iter().filter(|fact| is_kept(fact.name())).cloned();
        let (needs, forbids) = plain.partition(|fact| self.is_true(fact));
        Conditions { needs, forbids }
    }

    pub fn take(&mut self, next: &Move) -> Step {
        let fired: Vec<&Step> = next.each.iter().filter(|effect| self.holds(&effect.when)).collect();
        let mut step = next.step.clone();
        step.when = self.reasons(fired.iter().map(|effect| &effect.when).chain([&next.step.when]));
        for effect in fired {
            step.adds.extend_from_slice(&effect.adds);
            step.deletes.extend_from_slice(&effect.deletes);
        }
        step.apply(&mut self.state);
        self.proofs.clear();
        step.adds.retain(|fact| is_kept(fact.name()));
        step.deletes.retain(|pattern| is_kept(pattern.parts().0));
        step
    }

    fn is_true(&self, fact: &Fact) -> bool {
        self.proofs
            .get(fact)
            .map_or_else(|| fact.name() == CONSENT || self.state.contains(fact), Option::is_some)
    }

    fn is_met(&self, conditions: &Conditions) -> bool {
        conditions.needs.iter().all(|fact| self.is_true(fact))
            && !conditions.forbids.iter().any(|fact| self.is_true(fact))
    }

    /// Settles a derived fact: first all that it denies, and then all that it needs, as a least fixed point.
    fn derive(&mut self, fact: &Fact) {
        let derived = &self.circuit.derived;
        let Some((fact, _)) = derived.get_key_value(fact) else { return };
        if self.proofs.contains_key(fact) || !self.open.insert(fact) {
            return;
        }
        let (mut group, mut unvisited) = (BTreeSet::from([fact]), vec![fact]);
        while let Some(next) = unvisited.pop() {
            for way in &derived[next] {
                way.forbids.iter().for_each(|denied| self.derive(denied));
                let needed = way.needs.iter().filter(|need| derived.contains_key(*need));
                unvisited.extend(needed.filter(|need| !self.proofs.contains_key(need) && group.insert(need)));
            }
        }
        group.retain(|fact| !self.proofs.contains_key(fact));
        self.proofs.extend(group.iter().map(|fact| (*fact, None)));
        let mut unproved = usize::MAX;
        while std::mem::replace(&mut unproved, group.len()) != group.len() {
            group.retain(|fact| {
                let proof = derived[*fact].iter().find(|way| self.is_met(way));
                self.proofs.insert(fact, proof);
                proof.is_none()
            });
        }
        self.open.remove(fact);
    }
}
