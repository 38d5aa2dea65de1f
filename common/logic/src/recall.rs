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
        let mut callers = BTreeMap::<Predicate, Vec<Predicate>>::new();
        for clause in self.clauses() {
            for used in uses(clause.body()) {
                if let Use::Goal(goal) = used
                    && let Some(called) = goal.predicate()
                {
                    callers.entry(called).or_default().extend(clause.head().predicate());
                }
            }
        }
        for predicate in predicates {
            let head = Term::new(&predicate.name, (0..predicate.arity).map(|at| Term::var(format!("A{at}"))));
            self.add(Clause::new(head.clone(), Term::new(RECALL, [head])));
            let (name, mut open) = (predicate.name.clone(), vec![predicate]);
            while let Some(next) = open.pop() {
                open.extend(callers.remove(&next).into_iter().flatten());
                self.recalling.entry(next).or_insert_with(|| name.clone());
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
