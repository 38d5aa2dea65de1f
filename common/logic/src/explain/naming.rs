//! Gives a proof's variables names that a reader would recognise.

use std::collections::{BTreeMap, BTreeSet};

use super::Site;
use crate::query::Pattern;
use crate::solver::{Store, Value, variable};
use crate::{Name, Term};

/// What each slot is called where it is written, outermost rule first.
#[derive(Default)]
pub(super) struct Names(Vec<(usize, Name)>);

impl Names {
    pub fn add(&mut self, base: usize, variables: &[Name]) {
        let named = variables.iter().enumerate().filter(|(_, name)| !name.starts_with('_'));
        self.0.extend(named.map(|(slot, name)| (base + slot, name.clone())));
    }

    /// `terms`, which were read from `store`, with one name for each variable. A name that is taken
    /// gains a number. A variable that has no name is `_` if it appears once, and is some `X` otherwise.
    pub fn give(&self, store: &Store<'_>, terms: &[Term]) -> Vec<Term> {
        let mut uses: BTreeMap<&Name, usize> = BTreeMap::new();
        let mut order = Vec::new();
        for term in terms {
            term.walk(&mut |part| {
                if let Term::Var(id) = part {
                    *uses.entry(id).or_default() += 1;
                    order.push(id.clone());
                }
            });
        }
        let written = self.0.iter().filter(|(slot, _)| *slot < store.size()).filter_map(|(slot, name)| {
            let Value::Free(free) = store.slot(*slot) else { return None };
            Some((variable(free), name.clone()))
        });
        let mut wanted: BTreeMap<Name, Name> = BTreeMap::new();
        let mut given: BTreeMap<Name, Name> = BTreeMap::new();
        let mut taken = BTreeSet::new();
        for (id, name) in written.filter(|(id, _)| uses.contains_key(id)) {
            if !given.contains_key(&id) && taken.insert(name.clone()) {
                given.insert(id.clone(), name.clone());
            }
            wanted.entry(id).or_insert(name);
        }
        let mut last: BTreeMap<&str, usize> = BTreeMap::new();
        for id in order {
            if given.contains_key(&id) || (uses[&id] == 1 && !wanted.contains_key(&id)) {
                continue;
            }
            let stem = wanted.get(&id).map_or("X", Name::as_str);
            let number = last.entry(stem).or_insert(1);
            let mut name = Name::from(stem);
            while !taken.insert(name.clone()) {
                *number += 1;
                name = format!("{stem}{number}").into();
            }
            given.insert(id, name);
        }
        terms.iter().map(|term| rename(term, &given)).collect()
    }
}

fn rename(term: &Term, names: &BTreeMap<Name, Name>) -> Term {
    match term {
        Term::Var(id) => Term::Var(names.get(id).cloned().unwrap_or(Name::fixed("_"))),
        Term::Compound(c) => Term::new(&c.name, c.args.iter().map(|arg| rename(arg, names))),
        _ => term.clone(),
    }
}

impl Site<'_> {
    /// The goal in its author's words.
    pub fn written(self) -> Term {
        match self.goal {
            Pattern::Slot(slot, _) => Term::var(&self.clause.variables[*slot]),
            Pattern::Constant(term) => term.clone(),
            Pattern::Compound(name, args) => {
                Term::new(name, args.iter().map(|goal| Site { goal, ..self }.written()))
            }
        }
    }
}
