//! Predicates that the prover's host answers on demand, such as what a mind remembers.
//!
//! Each is one ordinary clause, `liking(A, B, C) :- '$recall'(liking(A, B, C))`. So it travels with the other rules, and
//! costs nothing to a proof that does not reach it.

use std::collections::BTreeMap;

use crate::{Clause, Name, Predicate, Term, Theory, Use, uses};

/// The goal that is put to [`crate::Gauges::recall`]. No author can write its name without quotes.
pub const RECALL: &str = "$recall";

impl Theory {
    /// Leaves each of `predicates` to the host. Call this after the other rules have been added.
    pub fn leave_to_host(&mut self, predicates: impl IntoIterator<Item = Predicate>) {
        let predicates = Vec::from_iter(predicates);
        self.mark_as_hosts(&predicates, &[]);
        for predicate in predicates {
            let head = Term::new(&predicate.name, (0..predicate.arity).map(|at| Term::var(format!("A{at}"))));
            self.add(Clause::new(head.clone(), Term::new(RECALL, [head])));
        }
    }

    /// Notes for [`Self::needs_host`] that only the host has the facts of `predicates`. The rules named in `exempt`
    /// are meant to be proved with or without them.
    pub fn mark_as_hosts(&mut self, predicates: &[Predicate], exempt: &[&str]) {
        let mut callers = BTreeMap::<Predicate, Vec<Predicate>>::new();
        for clause in self.clauses().filter(|clause| !exempt.contains(&clause.head().parts().0)) {
            for used in uses(clause.body()) {
                if let Use::Goal(goal) = used
                    && let Some(called) = goal.predicate()
                {
                    callers.entry(called).or_default().extend(clause.head().predicate());
                }
            }
        }
        for predicate in predicates {
            let mut open = vec![predicate.clone()];
            while let Some(next) = open.pop() {
                open.extend(callers.remove(&next).into_iter().flatten());
                self.recalling.entry(next).or_insert_with(|| predicate.name.clone());
            }
        }
    }

    pub fn is_left_to_host(&self, predicate: &Predicate) -> bool {
        self.defining(predicate).any(|clause| clause.body().parts().0 == RECALL)
    }

    /// The name of a predicate of the host's that `goal` is, or rests on through rules.
    pub fn needs_host(&self, goal: &Term) -> Option<&Name> {
        self.recalling.get(&goal.predicate()?)
    }
}
