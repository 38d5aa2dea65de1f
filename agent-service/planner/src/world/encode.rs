//! Numbers the facts of a grounded problem, which makes it a task for the search.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Facts};

use super::brief::Brief;
use super::ground::{Grounder, TooLarge};
use crate::{Atom, Axiom, CONSENT, Conditions, Effect, Operator, Step, Task};

/// What it costs to leave out an aim that may be left out: more than any plan's steps.
const GIVING_UP: u32 = 500;

/// An aim by its index, met in one way or left out.
pub(super) type Ending = (usize, Option<Conditions>);

/// Its operators are the moves, and then the `endings` of that many `aims`. What is `kept` must hold at the end too.
pub(super) fn task(
    grounder: &mut Grounder,
    brief: &Brief,
    (aims, endings): (usize, &[Ending]),
    kept: &Conditions,
) -> Result<Task, TooLarge> {
    let conditions = grounder.moves.iter().flat_map(|next| next.parts()).map(|step| &step.when);
    let conditions = conditions.chain(endings.iter().filter_map(|(_, by)| by.as_ref())).chain([kept]);
    let read: BTreeSet<Fact> =
        grounder.circuit.close(&grounder.relaxed, conditions.flat_map(Conditions::facts))?;
    let atoms: BTreeMap<&Fact, Atom> = read.iter().zip(0..).collect();
    let indexed: Facts = read.iter().cloned().collect();
    let numbered =
        |facts: &[Fact]| facts.iter().filter_map(|fact| atoms.get(fact).copied()).collect::<Vec<_>>();
    // Once an aim has been counted as met, no step may follow, so it is still true at the end.
    let (closed, met) = (atoms.len() as Atom, |aim: usize| (atoms.len() + 1 + aim) as Atom);

    let effect = |step: &Step| Effect {
        needs: numbered(&step.when.needs),
        forbids: numbered(&step.when.forbids),
        adds: numbered(&step.adds),
        deletes: step.undone(&indexed).map(|fact| atoms[fact]).collect(),
    };
    let moves = grounder.moves.iter().map(|next| {
        let Effect { needs, mut forbids, adds, deletes } = effect(&next.step);
        forbids.push(closed);
        let effects = next.each.iter().map(effect).collect();
        Operator { needs, forbids, adds, deletes, effects, cost: brief.cost(&next.step) }
    });
    let ends = endings.iter().map(|(aim, by)| Operator {
        needs: by.iter().flat_map(|by| numbered(&by.needs)).chain(aim.checked_sub(1).map(met)).collect(),
        forbids: by.iter().flat_map(|by| numbered(&by.forbids)).collect(),
        adds: vec![closed, met(*aim)],
        cost: if by.is_some() { 0 } else { GIVING_UP },
        ..Operator::default()
    });
    let derived = grounder.circuit.derived.iter().filter_map(|(fact, ways)| Some((*atoms.get(fact)?, ways)));
    let axioms = derived.flat_map(|(head, ways)| {
        ways.iter().map(move |way| Axiom {
            head,
            needs: numbered(&way.needs),
            forbids: numbered(&way.forbids),
        })
    });
    let is_true = |fact: &Fact| {
        fact.name() == CONSENT || grounder.start.contains(fact) || grounder.circuit.clock.is_true(fact)
    };
    Ok(Task {
        atoms: atoms.len() + 1 + aims,
        operators: moves.chain(ends).collect(),
        axioms: axioms.collect(),
        start: atoms.iter().filter(|(fact, _)| is_true(fact)).map(|(_, atom)| *atom).collect(),
        wanted: (0..aims).map(met).chain(numbered(&kept.needs)).collect(),
        unwanted: numbered(&kept.forbids),
    })
}
