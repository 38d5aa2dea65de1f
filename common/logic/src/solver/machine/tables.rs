//! Answers goals of tabled predicates, whose rules may go round in circles.
//!
//! Each different call has a table of answers. While a group's tables are being filled, a call within
//! the group reads the answers so far, and the caller is proved again whenever they grow.

use std::collections::{BTreeMap, BTreeSet};

use super::{Machine, Ways};
use crate::query::Pattern;
use crate::solver::{Value, Watcher};
use crate::{Bindings, MAX_DEPTH, Name, ProofError, Term};

/// A call is a goal with `_` for each argument that has no value yet.
#[derive(Default)]
pub(super) struct Tables {
    complete: BTreeMap<Term, Table>,
    /// The innermost is last.
    filling: Vec<Group>,
}

struct Group {
    name: Name,
    tables: BTreeMap<Term, Table>,
    /// The call being proved, and those still to prove.
    present: Term,
    todo: BTreeSet<Term>,
}

#[derive(Default)]
struct Table {
    answers: BTreeSet<Term>,
    readers: BTreeSet<Term>,
}

impl Group {
    fn read(&mut self, call: &Term) -> &Table {
        if !self.tables.contains_key(call) {
            self.todo.insert(call.clone());
        }
        let table = self.tables.entry(call.clone()).or_default();
        table.readers.insert(self.present.clone());
        table
    }

    fn record(&mut self, answers: Vec<Term>) {
        let table = self.tables.entry(self.present.clone()).or_default();
        let before = table.answers.len();
        table.answers.extend(answers);
        if table.answers.len() > before {
            self.todo.extend(table.readers.iter().cloned());
        }
    }
}

impl<'a, W: Watcher<'a>> Machine<'a, W> {
    pub(super) fn tabled(
        &mut self,
        name: &'a Name,
        args: &'a [Pattern],
        base: usize,
    ) -> Result<Ways<'a>, ProofError> {
        self.last_tried = name;
        let known = |arg: &'a Pattern| {
            self.store
                .term(self.store.value(arg, base))
                .map(|term| if term.is_ground() { term } else { Term::var("_") })
        };
        let call = Term::new(name, args.iter().map(known).collect::<Result<Vec<_>, _>>()?);
        let group = &self.knowledge.theory.tabled[name];
        let Tables { complete, filling } = self.tables();
        let table = match (complete.get(&call), filling.last_mut().filter(|open| open.name == *group)) {
            (Some(table), _) => table,
            (None, Some(open)) => open.read(&call),
            (None, None) => {
                self.fill(group, &call)?;
                &self.tables().complete[&call]
            }
        };
        let row = |answer: &Term| answer.args().iter().cloned().map(Value::Ground).collect();
        let rows: Vec<_> = table.answers.iter().map(row).collect();
        self.spend(rows.len())?;
        Ok(Ways::Rows(rows.into_iter()))
    }

    fn tables(&mut self) -> &mut Tables {
        self.tables.get_or_insert_default()
    }

    fn group(&mut self) -> &mut Group {
        self.tables().filling.last_mut().expect("a group is being filled")
    }

    /// Completes the table of `call`, and all of its group's that it rests on.
    fn fill(&mut self, group: &Name, call: &Term) -> Result<(), ProofError> {
        self.nesting += 1;
        if self.nesting > MAX_DEPTH {
            return Err(ProofError::TooDeep);
        }
        let (calls, todo) = (self.calls, BTreeSet::from([call.clone()]));
        self.tables().filling.push(Group {
            name: group.clone(),
            tables: BTreeMap::new(),
            present: call.clone(),
            todo,
        });
        while let Some(call) = self.group().todo.pop_first() {
            self.group().present = call.clone();
            let answers = self.answers(&call)?;
            self.group().record(answers);
            self.calls = calls;
        }
        let Tables { complete, filling } = self.tables();
        complete.extend(filling.pop().into_iter().flat_map(|group| group.tables));
        self.nesting -= 1;
        Ok(())
    }

    /// What the facts and one use of each rule give for `call`.
    fn answers(&mut self, call: &Term) -> Result<Vec<Term>, ProofError> {
        let (name, args) = call.parts();
        let facts = self.knowledge.facts.all(name, args.len());
        self.spend(facts.len())?;
        let stated =
            facts.iter().map(|fact| fact.term()).filter(|fact| call.fits(fact, &mut Bindings::default()));
        let mut answers: Vec<Term> = stated.cloned().collect();
        for rule in self.knowledge.theory.named(name).iter().filter(|rule| rule.params.len() == args.len()) {
            let (floor, mark, goals) = (self.choices.len(), self.store.mark(), self.goals.len());
            let (base, mut fits) = (self.store.open(rule.variables.len()), true);
            for (param, arg) in rule.params.iter().zip(args).filter(|(_, arg)| arg.is_ground()) {
                fits = fits && self.store.fit(param, base, arg)?;
            }
            if fits {
                self.choose(&[], base, None, Ways::Branches(std::slice::from_ref(&rule.goal)));
            }
            // A call with nothing unknown has at most one answer.
            while (answers.is_empty() || !call.is_ground()) && self.search(floor)? {
                let values = rule.params.iter().map(|param| self.store.term(self.store.value(param, base)));
                let answer = Term::new(name, values.collect::<Result<Vec<_>, _>>()?);
                if !answer.is_ground() {
                    return Err(ProofError::OpenAnswer(name.into()));
                }
                answers.push(answer);
            }
            self.choices.truncate(floor);
            self.watcher.returned_to(floor);
            self.goals.truncate(goals);
            self.store.undo(mark);
        }
        Ok(answers)
    }
}
