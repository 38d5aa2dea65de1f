//! Answers conditions from all the facts that might come true, as if nothing were ever taken away.
//!
//! Those facts can put two boxes inside each other, so a recursive rule is answered from a table.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Fact, Facts, Gauges, Knowledge, Name, Term};

use super::formula::{Branch, COUNT, DERIVED, Definition, FREE, Unfolder};
use super::ground::anonymous;

/// The most calls and answers that the tables hold. Any more are left out, and no plan rests on them.
const MAX_TABLED: usize = 8192;

/// The most proofs that a `count` may have. With any more it has no solution.
const MAX_COUNTED: usize = 64;

pub(super) struct Relaxed {
    pub unfolder: Unfolder,
    pub now: i64,
    /// The solver's steps so far.
    pub steps: Cell<usize>,
    facts: Facts,
    tables: RefCell<Tables>,
}

#[derive(Default)]
struct Tables {
    answers: BTreeMap<Term, BTreeSet<Term>>,
    /// The calls that may yet gain answers.
    open: Vec<Term>,
    size: usize,
}

impl Relaxed {
    pub fn new(unfolder: Unfolder, facts: Facts, now: i64) -> Self {
        Self { unfolder, now, steps: Cell::default(), facts, tables: RefCell::default() }
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn facts_mut(&mut self) -> &mut Facts {
        self.tables.take();
        &mut self.facts
    }

    pub fn insert(&mut self, fact: Fact) -> bool {
        !self.facts.contains(&fact) && self.facts_mut().insert(fact)
    }

    /// A query that runs out of steps has no solutions, as in a world.
    pub fn solutions(&self, branch: &Branch, given: &Bindings) -> Vec<Bindings> {
        let knowledge = Knowledge { theory: &self.unfolder.theory, facts: &self.facts, gauges: self };
        let (solutions, steps) = knowledge.all_counted(&branch.query, given);
        self.steps.set(self.steps.get() + steps as usize);
        solutions.unwrap_or_default()
    }

    /// The definition behind a `$derived` or `$count` goal, and each of its proofs.
    pub fn proofs(&self, goal: &Term) -> Option<(&Definition, Vec<(&Branch, Bindings)>)> {
        let (definition, variables, values) = match goal.parts() {
            (DERIVED, [call]) => {
                let definition = self.unfolder.derived.get(&call.predicate()?)?;
                (definition, definition.goal.variables(), call.args())
            }
            (COUNT, [Term::Int(index), values, _]) => {
                let definition = self.unfolder.counts.get(*index as usize)?;
                (definition, definition.goal.variables(), values.args())
            }
            _ => return None,
        };
        let given =
            variables.iter().zip(values).filter(|(_, value)| value.is_ground() && value.parts().0 != FREE);
        let given = given.fold(Bindings::default(), |given, (name, value)| given.with(name, value.clone()));
        let proofs = definition
            .ways
            .iter()
            .flat_map(|way| self.solutions(way, &given).into_iter().map(move |found| (way, found)));
        Some((definition, proofs.collect()))
    }

    /// A call made while others are open gets the answers so far. The outermost repeats them all until none gains any.
    fn answers(&self, call: Term) -> Vec<Term> {
        let mut tables = self.tables.borrow_mut();
        if !tables.answers.contains_key(&call) && tables.size < MAX_TABLED {
            tables.answers.insert(call.clone(), BTreeSet::new());
            tables.open.push(call.clone());
            tables.size += 1;
            if tables.open.len() == 1 {
                drop(tables);
                while self.pass() {}
                tables = self.tables.borrow_mut();
                tables.open.clear();
            }
        }
        tables.answers.get(&call).into_iter().flatten().cloned().collect()
    }

    /// Tries each open call once, the innermost first. Returns whether that found a new call or answer.
    fn pass(&self) -> bool {
        let (before, open) = (self.tables.borrow().size, self.tables.borrow().open.clone());
        for call in open.into_iter().rev() {
            let Some((definition, proofs)) = self.proofs(&call) else { continue };
            let found = proofs.iter().map(|(_, found)| Term::new(DERIVED, [definition.goal.bound(found)]));
            let Tables { answers, size, .. } = &mut *self.tables.borrow_mut();
            let known = answers.entry(call).or_default();
            for answer in found.filter(|answer| Fact::try_from(answer.clone()).is_ok()) {
                *size += usize::from(*size < MAX_TABLED && known.insert(answer));
            }
        }
        self.tables.borrow().size > before
    }
}

impl Gauges for Relaxed {
    fn read(&self, name: &Name) -> Option<i64> {
        (name == "tick").then_some(self.now)
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        match goal.parts() {
            (DERIVED, [_]) => self.answers(anonymous(goal)),
            (COUNT, [index, values, _]) if values.is_ground() => {
                let most =
                    self.proofs(goal).map(|(_, proofs)| proofs.len()).filter(|most| *most <= MAX_COUNTED);
                let totals = most.into_iter().flat_map(|most| 0..=most as i64);
                totals
                    .map(|total| Term::new(COUNT, [index.clone(), values.clone(), Term::Int(total)]))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
