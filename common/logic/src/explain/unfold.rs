//! Puts the leaves of a proof in operational terms.
//!
//! A negation has no proof to follow: it holds because every way failed. So each goal inside it is
//! replaced by all the facts and rules for it, as alternatives. That keeps the number of proofs too,
//! which `count` needs.

use super::naming::Names;
use super::{Fault, MAX_PARTS, Operational, Room, Site, Unexplained};
use crate::program::UNSUPPORTED;
use crate::query::Pattern;
use crate::solver::Store;
use crate::{Clause, Knowledge, MAX_DEPTH, Name, Predicate, ProofError, Term, Use, uses};

/// How far unfolding may go into goals and their rules. It keeps us off the end of the stack.
const MAX_NESTING: usize = 4 * MAX_DEPTH;

const FALSE: Term = Term::Atom(Name::fixed("false"));

pub(super) struct Unfolder<'a> {
    knowledge: Knowledge<'a>,
    operational: &'a Operational,
    store: Store<'a>,
    names: Names,
    room: Room,
    /// The predicates whose rules are being unfolded.
    within: Vec<Predicate>,
}

impl<'a> Unfolder<'a> {
    pub fn new(
        knowledge: Knowledge<'a>,
        operational: &'a Operational,
        store: Store<'a>,
        names: Names,
    ) -> Self {
        Self { knowledge, operational, store, names, room: Room(MAX_PARTS), within: Vec::new() }
    }

    pub fn leaf(&mut self, leaf: Site<'a>, base: usize) -> Result<Term, Fault<'a>> {
        self.goal(leaf, leaf.goal, base, 0).map_err(|fault| Fault { site: Some(leaf), ..fault })
    }

    pub fn finish(self) -> (Store<'a>, Names) {
        (self.store, self.names)
    }

    fn goal(
        &mut self,
        leaf: Site<'a>,
        goal: &'a Pattern,
        base: usize,
        depth: usize,
    ) -> Result<Term, Fault<'a>> {
        if depth > MAX_NESTING {
            return Err(Unexplained::TooLarge.into());
        }
        let mut each = |goals: &'a [Pattern]| -> Result<Vec<Term>, Fault<'a>> {
            goals.iter().map(|goal| self.goal(leaf, goal, base, depth + 1)).collect()
        };
        match goal.parts() {
            (",", goals @ [_, ..]) => Ok(all(each(goals)?)),
            (";", goals @ [_, ..]) => Ok(any(each(goals)?)),
            ("not", inner @ [_]) => {
                let inner = all(each(inner)?);
                Ok(if inner == FALSE { Term::TRUE } else { Term::new("not", [inner]) })
            }
            ("count", [inner, number]) => {
                let inner = all(each(std::slice::from_ref(inner))?);
                Ok(Term::new("count", [inner, self.term(number, base)?]))
            }
            ("", []) => {
                let clause = Some(leaf.clause.to_term());
                Err(Unexplained::Proof { error: ProofError::NotAGoal, clause }.into())
            }
            (UNSUPPORTED, [Pattern::Constant(Term::Int(number)), ..]) => {
                let error = ProofError::Unsupported(*number as usize);
                Err(Unexplained::Proof { error, clause: None }.into())
            }
            _ if self.operational.covers(goal) => self.term(goal, base),
            _ => self.definition(leaf, goal, base, depth),
        }
    }

    /// Every way in which the theory could answer `goal`.
    fn definition(
        &mut self,
        leaf: Site<'a>,
        goal: &'a Pattern,
        base: usize,
        depth: usize,
    ) -> Result<Term, Fault<'a>> {
        let (name, args) = goal.parts();
        let term = self.term(goal, base)?;
        let facts = self.knowledge.facts.all(name, args.len());
        let rules = self.knowledge.theory.named(name).iter().filter(|rule| rule.params.len() == args.len());
        let rules: Vec<&Clause> = rules.collect();
        // A built-in goal stays as it is, and so does one that nothing defines.
        if (facts.is_empty() && rules.is_empty()) || uses(&term) != [Use::Goal(&term)] {
            return Ok(term);
        }
        let predicate = Predicate::new(name, args.len());
        if self.within.contains(&predicate) {
            let (goal, clause) = (leaf.written(), leaf.clause.to_term());
            return Err(Unexplained::RecursiveNegation { goal, predicate, clause }.into());
        }
        self.within.push(predicate);
        let mut ways = Vec::new();
        for fact in facts {
            ways.push(self.room.take(equal(&term, fact.term()))?);
        }
        for rule in rules {
            let inner = self.store.open(rule.variables.len());
            self.names.add(inner, &rule.variables);
            let head = self.enter(args, base, rule, inner)?;
            if head != FALSE {
                ways.push(all(vec![head, self.goal(leaf, &rule.goal, inner, depth + 1)?]));
            }
        }
        self.within.pop();
        Ok(any(ways))
    }

    /// Passes `args` to `rule`, and returns what must be equal for its head to fit. It binds only the
    /// rule's own variables, since the caller's belong to the other alternatives too.
    fn enter(
        &mut self,
        args: &'a [Pattern],
        base: usize,
        rule: &'a Clause,
        inner: usize,
    ) -> Result<Term, Fault<'a>> {
        // Slots are numbered as they first appear, so one below this has been met before.
        let mut fresh = 0;
        let mut tests = Vec::new();
        for (arg, param) in args.iter().zip(&rule.params) {
            match param {
                Pattern::Slot(slot, _) if *slot >= fresh => {
                    self.store.bind(inner + slot, self.store.value(arg, base))
                }
                _ => tests.push(equal(&self.term(arg, base)?, &self.term(param, inner)?)),
            }
            param.walk(&mut |part| {
                if let Pattern::Slot(slot, _) = part {
                    fresh = fresh.max(slot + 1);
                }
            });
        }
        self.room.take(all(tests))
    }

    fn term(&mut self, pattern: &'a Pattern, base: usize) -> Result<Term, Fault<'a>> {
        self.room.take(self.store.term(self.store.value(pattern, base))?)
    }
}

/// The simplest goal that holds when `a` and `b` unify.
fn equal(a: &Term, b: &Term) -> Term {
    match (a, b) {
        _ if a == b => Term::TRUE,
        (Term::Var(_), _) | (_, Term::Var(_)) => Term::new("=", [a.clone(), b.clone()]),
        (Term::Compound(_), Term::Compound(_)) if a.predicate() == b.predicate() => {
            all(a.args().iter().zip(b.args()).map(|(a, b)| equal(a, b)).collect())
        }
        _ => FALSE,
    }
}

fn all(goals: Vec<Term>) -> Term {
    if goals.contains(&FALSE) { FALSE } else { Term::all(goals) }
}

fn any(goals: Vec<Term>) -> Term {
    let mut ways = Vec::new();
    for goal in goals.into_iter().filter(|goal| *goal != FALSE) {
        match goal.parts() {
            (";", inner @ [_, ..]) => ways.extend_from_slice(inner),
            _ => ways.push(goal),
        }
    }
    match ways.len() {
        0 => FALSE,
        1 => ways.remove(0),
        _ => Term::new(";", ways),
    }
}
