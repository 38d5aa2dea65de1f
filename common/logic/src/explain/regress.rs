//! Regresses the general goal through a proof.
//!
//! A second store, with the same slots as the proof's, repeats only the unifications that the theory
//! made. It never sees the example or an operational fact, so what it knows is true of every case.

use std::collections::BTreeSet;

use super::naming::Names;
use super::trace::{Entry, Trace};
use super::unfold::Unfolder;
use super::{Explanation, Fault, MAX_PARTS, Proof, ProofStep, Room, Unexplained};
use crate::solver::{Store, Value, Way};
use crate::{Clause, Knowledge, MAX_DEPTH, Name, Term};

pub(super) fn regress<'a>(
    knowledge: Knowledge<'a>,
    trace: &Trace<'a>,
    example: &Store<'a>,
) -> Result<Explanation, Fault<'a>> {
    let proof = proof(trace, example)?;
    let mut general = General::new(&proof.0[0].goal, example.size());
    let (mut facts, mut leaves) = (Vec::new(), Vec::new());
    for (entry, step) in trace.steps().zip(&proof.0) {
        if let Some(site) = entry.site.filter(|_| entry.untimely) {
            let why = Unexplained::Untimely { goal: site.written(), clause: site.clause.to_term() };
            return Err(Fault::at(entry.site, why));
        }
        match (entry.way, entry.call.pattern.parts()) {
            (None, ("=", [a, b])) => {
                let [a, b] = [a, b].map(|side| general.store.value(side, entry.call.base));
                general.unify(a, b)?;
            }
            (Some(way), _) if !trace.operational.covers(entry.call.pattern) => match way {
                Way::Rule(rule, _) if *rule.body() != Term::TRUE => general.resolve(entry, way)?,
                Way::Rule(unit, _) => facts.push((entry, way, unit.head(), step)),
                Way::Fact(fact) => facts.push((entry, way, fact.term(), step)),
            },
            _ => leaves.push(entry),
        }
    }

    // Facts come last, so that each can be seen against a head that no other has yet tied down.
    let open: BTreeSet<Name> = general.head()?.variables().into_iter().collect();
    let mut pinned = Vec::new();
    for (entry, _, fact, step) in &facts {
        for (arg, value) in general.arguments(entry).into_iter().zip(fact.args()) {
            if ties(&general.store.term(arg)?, value, &open) {
                pinned.push(step.goal.clone());
            }
        }
    }
    for (entry, way, ..) in facts {
        general.resolve(entry, way)?;
    }

    let rule = rule(knowledge, trace, general, &leaves)?;
    Ok(Explanation { rule, proof, pinned: distinct(pinned) })
}

fn proof<'a>(trace: &Trace<'a>, example: &Store<'a>) -> Result<Proof, Fault<'a>> {
    let mut room = Room(MAX_PARTS);
    let goals: Result<Vec<Term>, Fault> =
        trace.steps().map(|entry| room.take(entry.goal(example)?)).collect();
    let steps = trace.steps().zip(trace.names().give(example, &goals?));
    Ok(Proof(steps.map(|(entry, goal)| ProofStep { depth: entry.call.calls as usize, goal }).collect()))
}

fn rule<'a>(
    knowledge: Knowledge<'a>,
    trace: &Trace<'a>,
    general: General<'a>,
    leaves: &[&Entry<'a>],
) -> Result<Clause, Fault<'a>> {
    let head = general.head()?;
    let mut unfolder = Unfolder::new(knowledge, trace.operational, general.store, trace.names());
    let mut goals = vec![head];
    for leaf in leaves {
        if let Some(site) = leaf.site {
            goals.push(unfolder.leaf(site, leaf.call.base)?);
        }
    }
    let (store, names): (Store, Names) = unfolder.finish();
    // The head goes in twice so that none of its variables is `_`, and a caller can speak of each.
    let mut goals = distinct(goals);
    goals.insert(0, goals[0].clone());
    let mut goals = names.give(&store, &goals).split_off(1);
    let head = goals.remove(0);
    let rule = Term::new(":-", [head, Term::all(distinct(goals))]);
    if rule.depth() > MAX_DEPTH {
        return Err(Unexplained::TooLarge.into());
    }
    Clause::from_term(&rule).map_err(|_| Unexplained::NotAConcept(rule.args()[0].clone()).into())
}

/// The goal with a variable for each argument, and what the theory has made of those so far.
struct General<'a> {
    store: Store<'a>,
    name: Name,
    /// The slots of the goal's arguments.
    params: std::ops::Range<usize>,
}

impl<'a> General<'a> {
    fn new(example: &Term, slots: usize) -> Self {
        let mut store = Store::with_room();
        let params = slots..slots + example.args().len();
        store.open(params.end);
        Self { store, name: example.parts().0.into(), params }
    }

    fn head(&self) -> Result<Term, Fault<'a>> {
        let args: Result<Vec<Term>, _> =
            self.params.clone().map(|slot| self.store.term(self.store.slot(slot))).collect();
        Room(MAX_PARTS).take(Term::new(&self.name, args?))
    }

    fn arguments(&self, entry: &Entry<'a>) -> Vec<Value<'a>> {
        (0..entry.call.pattern.parts().1.len()).map(|index| self.argument(entry, index)).collect()
    }

    fn argument(&self, entry: &Entry<'a>, index: usize) -> Value<'a> {
        match entry.site {
            Some(site) => self.store.value(&site.goal.parts().1[index], entry.call.base),
            None => self.store.slot(self.params.start + index),
        }
    }

    fn resolve(&mut self, entry: &Entry<'a>, way: Way<'a>) -> Result<(), Fault<'a>> {
        for index in 0..entry.call.pattern.parts().1.len() {
            let param = match way {
                Way::Fact(fact) => Value::Ground(fact.args()[index].clone()),
                Way::Rule(rule, base) => self.store.value(&rule.params[index], base),
            };
            self.unify(self.argument(entry, index), param)?;
        }
        Ok(())
    }

    fn unify(&mut self, a: Value<'a>, b: Value<'a>) -> Result<(), Fault<'a>> {
        let unified = self.store.unify(a, b)?;
        debug_assert!(unified, "what unified in the example must unify in general");
        Ok(())
    }
}

/// Whether matching `general` with a fact's `value` gives a constant to one of the `open` variables.
fn ties(general: &Term, value: &Term, open: &BTreeSet<Name>) -> bool {
    match general {
        Term::Var(id) => open.contains(id) && value.is_ground(),
        _ => general.args().iter().zip(value.args()).any(|(general, value)| ties(general, value, open)),
    }
}

fn distinct(mut terms: Vec<Term>) -> Vec<Term> {
    let mut seen = BTreeSet::new();
    terms.retain(|term| seen.insert(term.clone()));
    terms
}
