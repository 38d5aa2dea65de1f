//! Proves conditions, depth first and within a budget.

mod machine;
mod store;
mod watcher;

pub(crate) use machine::Machine;
pub(crate) use store::{Store, Value, variable};
pub(crate) use watcher::{Call, Watcher, Way};

use crate::{Bindings, Facts, Gauges, MAX_DEPTH, Name, Query, Term, Theory};

/// The steps that one query may take. A step tries one goal, one fact or one rule.
pub const STEP_BUDGET: u32 = 100_000;

/// What each fact adds to the budget of [`Knowledge::values`].
const STEPS_FOR_A_FACT: usize = 32;

/// How deeply rules may call one another. Going deeper tells a rule that never ends from one that
/// only has much to do.
const MAX_CALLS: u32 = 2000;

/// What a proof may draw on.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub theory: &'a Theory,
    pub facts: &'a Facts,
    pub gauges: &'a dyn Gauges,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ProofError {
    #[error("the proof did not end within {STEP_BUDGET} steps; it was last trying `{0}`")]
    OutOfSteps(Name),
    #[error("the rule for `{0}` was still calling itself {MAX_CALLS} deep")]
    Endless(Name),
    #[error("the proof nests more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a rule for the tabled `{0}` left an argument with no value")]
    OpenAnswer(Name),
    #[error("arithmetic met a variable that has no value yet")]
    UnboundNumber,
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("`{0}` divides by zero or is too large")]
    Arithmetic(String),
    #[error("a variable, a number or a text stands where a goal should")]
    NotAGoal,
    /// It has that number among those of its [`crate::Program`].
    #[error("the proof needs a feature of Prolog that is not supported")]
    Unsupported(usize),
}

impl<'a> Knowledge<'a> {
    pub fn new(theory: &'a Theory, facts: &'a Facts) -> Self {
        Self { theory, facts, gauges: &() }
    }

    pub fn holds(&self, query: &Query, given: &Bindings) -> Result<bool, ProofError> {
        if query.0.is_trivial {
            return Ok(has_values(query, given));
        }
        Machine::new(*self, query, given).next()
    }

    /// `given`, with what the first proof of `query` adds to it.
    pub fn first(&self, query: &Query, given: &Bindings) -> Result<Option<Bindings>, ProofError> {
        if query.0.is_trivial {
            return Ok(has_values(query, given).then(|| given.clone()));
        }
        let mut machine = Machine::new(*self, query, given);
        machine.next()?.then(|| machine.bindings(query, given)).transpose()
    }

    /// One result for each proof, in the order found.
    pub fn all(&self, query: &Query, given: &Bindings) -> Result<Vec<Bindings>, ProofError> {
        self.all_counted(query, given).0
    }

    /// The same, with the steps that it took.
    pub fn all_counted(&self, query: &Query, given: &Bindings) -> (Result<Vec<Bindings>, ProofError>, u32) {
        let mut machine = Machine::new(*self, query, given);
        let proofs = std::iter::from_fn(|| match machine.next() {
            Ok(is_found) => is_found.then(|| machine.bindings(query, given)),
            Err(error) => Some(Err(error)),
        });
        (proofs.collect(), machine.steps)
    }

    /// Gives `take` each value that a proof gives `variable`, in the order first found and perhaps again later.
    /// After an error, those given so far still hold.
    ///
    /// It is for a question whose answer grows with the facts, such as what somebody perceives. So its budget
    /// grows with them too.
    pub fn values(
        &self,
        query: &Query,
        given: &Bindings,
        variable: &str,
        mut take: impl FnMut(Term),
    ) -> Result<(), ProofError> {
        let Some(slot) = query.0.variables.iter().position(|name| name == variable) else { return Ok(()) };
        let mut machine = Machine::new(*self, query, given);
        let allowance = (STEPS_FOR_A_FACT * self.facts.count()).try_into().unwrap_or(u32::MAX);
        (machine.budget, machine.skips_repeats) =
            (STEP_BUDGET.saturating_add(allowance).min(u32::MAX - 1), true);
        while machine.next()? {
            take(machine.store.term(machine.store.slot(slot))?);
        }
        Ok(())
    }

    /// Whether `query` is sure to fail, whatever values the variables that are not `given` may have.
    pub fn is_ruled_out(&self, query: &Query, given: &Bindings) -> bool {
        let mut machine = Machine::new(*self, query, given);
        machine.next() == Ok(false) && !machine.has_tested
    }

    /// The first of `query`'s goals that cannot be proved along with those before it, as its index and
    /// with the values that their first proof gives. `None` if the query holds.
    pub fn unmet(&self, query: &Query, given: &Bindings) -> Option<(usize, Term)> {
        let (goals, mut known) = (query.term().conjuncts(), given.clone());
        goals.iter().enumerate().find_map(|(index, goal)| {
            match self.first(&Query::new(Term::all(goals[..=index].iter().cloned())), given) {
                Ok(Some(found)) => {
                    known = found;
                    None
                }
                Ok(None) | Err(_) => Some((index, goal.bound(&known))),
            }
        })
    }

    /// Whether `thing` is of `class`, or of a class below it.
    pub fn is_a(&self, thing: &Name, class: &str) -> bool {
        let kinds = self.facts.with_first("kind", 2, &thing.into()).iter();
        kinds.filter_map(|fact| fact.args()[1].as_atom()).any(|kind| self.theory.ontology.is_a(kind, class))
    }
}

fn has_values(query: &Query, given: &Bindings) -> bool {
    query.0.variables.iter().all(|variable| given.get(variable).is_some())
}
