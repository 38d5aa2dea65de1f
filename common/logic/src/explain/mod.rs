//! Explanation-based generalisation: from the proof of one example to a rule for all that are like it.
//!
//! The method is that of Mitchell, Keller and Kedar-Cabelli, "Explanation-Based Generalization: A
//! Unifying View" (1986).

mod floundering;
mod naming;
mod regress;
mod trace;
mod unfold;

use std::collections::BTreeSet;
use std::fmt;

use trace::Trace;

use crate::query::Pattern;
use crate::solver::Machine;
use crate::{Bindings, Clause, Knowledge, MAX_DEPTH, Predicate, ProofError, Query, Term, Use, uses};

/// The most parts in a recorded proof, and in a learned rule.
const MAX_PARTS: usize = 50_000;

/// What one example taught.
#[derive(Debug, Clone)]
pub struct Explanation {
    pub rule: Clause,
    pub proof: Proof,
    /// The facts that are not operational and that tied an argument of the goal to the example's
    /// own value. If there are any, the rule is narrower than its teacher probably meant.
    pub pinned: Vec<Term>,
}

/// The predicates in which a learned rule is stated: those that a learner can test by looking.
#[derive(Debug, Clone)]
pub struct Operational(BTreeSet<Predicate>);

/// A proof tree in pre-order, with the example's own values.
#[derive(Debug, Clone, PartialEq)]
pub struct Proof(pub Vec<ProofStep>);

#[derive(Debug, Clone, PartialEq)]
pub struct ProofStep {
    /// 0 for the example itself.
    pub depth: usize,
    pub goal: Term,
}

/// Why an example taught nothing. A `clause` is the one in which the goal at fault is written.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Unexplained {
    /// The attempt that got furthest stopped at `goal`. `within` starts with the example.
    #[error("the proof fails at `{goal}`")]
    Fails { goal: Term, within: Vec<Term> },
    #[error("{error}")]
    Proof { error: ProofError, clause: Option<Term> },
    #[error("`{goal}` is tried while `{variable}` has no value")]
    Flounders { goal: Term, variable: Term, clause: Term },
    #[error("`{goal}` cannot be put in operational terms, because `{predicate}` is recursive")]
    RecursiveNegation { goal: Term, predicate: Predicate, clause: Term },
    #[error("`{goal}` holds only while a variable has no value, which a learned rule cannot say")]
    Untimely { goal: Term, clause: Term },
    #[error("`{0}` is operational, built in or not a single goal, so no rule can be learned for it")]
    NotAConcept(Term),
    #[error("the proof or its rule has more than {MAX_PARTS} parts, or nests more than {MAX_DEPTH} deep")]
    TooLarge,
    #[error("the proof needs {0}, which is not supported")]
    Unsupported(String),
}

/// A goal as it is written in a clause.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub clause: &'a Clause,
    pub goal: &'a Pattern,
}

impl Knowledge<'_> {
    /// Proves `goal`, and returns the most general rule in operational terms that the same proof
    /// supports. Whatever the rule accepts, the theory accepts.
    pub fn explain(&self, goal: &Term, operational: &Operational) -> Result<Explanation, Unexplained> {
        self.explain_and_blame(goal, operational, &mut |_| {})
    }

    /// As [`Self::explain`], and tells `blame` which written goal an error arose at, if any.
    pub(crate) fn explain_and_blame(
        &self,
        goal: &Term,
        operational: &Operational,
        blame: &mut dyn FnMut(Site<'_>),
    ) -> Result<Explanation, Unexplained> {
        if uses(goal) != [Use::Goal(goal)] || goal.predicate().is_none_or(|own| operational.has(&own)) {
            return Err(Unexplained::NotAConcept(goal.clone()));
        }
        let query = Query::new(goal.clone());
        let search = |stop| {
            let trace = Trace::new(operational, &query.0.variables, stop);
            let mut machine = Machine::watched(*self, &query, &Bindings::default(), trace);
            (machine.next(), machine.watcher, machine.store)
        };
        let (proved, mut trace, store) = search(None);
        let fault = match (trace.fault.take(), proved) {
            (Some(fault), _) => fault,
            (None, Err(error)) => trace.broken_by(error),
            // Only now is it known which attempt got furthest, so search again to see its values.
            (None, Ok(false)) => (search(Some(trace.furthest)).1.fault)
                .unwrap_or_else(|| Unexplained::Fails { goal: goal.clone(), within: Vec::new() }.into()),
            (None, Ok(true)) => match regress::regress(*self, &trace, &store) {
                Ok(explanation) => return Ok(explanation),
                Err(fault) => fault,
            },
        };
        fault.site.into_iter().for_each(blame);
        Err(*fault.why)
    }
}

struct Fault<'a> {
    why: Box<Unexplained>,
    site: Option<Site<'a>>,
}

impl<'a> Fault<'a> {
    fn at(site: Option<Site<'a>>, why: Unexplained) -> Self {
        Self { why: Box::new(why), site }
    }
}

impl From<Unexplained> for Fault<'_> {
    fn from(why: Unexplained) -> Self {
        Self::at(None, why)
    }
}

/// Once the example is proved, a store can go wrong only by holding too large a term.
impl From<ProofError> for Fault<'_> {
    fn from(_: ProofError) -> Self {
        Unexplained::TooLarge.into()
    }
}

/// How many more parts may be built.
struct Room(usize);

impl Room {
    fn take<'a>(&mut self, term: Term) -> Result<Term, Fault<'a>> {
        let mut parts = 0;
        term.walk(&mut |_| parts += 1);
        self.0 = self.0.checked_sub(parts).ok_or(Unexplained::TooLarge)?;
        Ok(term)
    }
}

impl Default for Operational {
    /// Colour, spatial relations and type.
    fn default() -> Self {
        let names = ["color", "colour", "inside", "outside", "above", "below", "in", "on", "type"];
        Self(names.into_iter().map(|name| Predicate::new(name, 2)).collect())
    }
}

impl Operational {
    pub fn add(&mut self, predicate: Predicate) {
        self.0.insert(predicate);
    }

    pub(crate) fn remove(&mut self, predicate: &Predicate) {
        self.0.remove(predicate);
    }

    pub fn has(&self, predicate: &Predicate) -> bool {
        self.0.contains(predicate)
    }

    fn covers(&self, goal: &Pattern) -> bool {
        let (name, args) = goal.parts();
        self.has(&Predicate::new(name, args.len()))
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| writeln!(f, "{}{}", "  ".repeat(step.depth), step.goal))
    }
}
