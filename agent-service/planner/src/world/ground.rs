//! Finds every step that might ever be possible, by adding facts and never taking one away.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Facts, Knowledge, Term, Theory, evaluate, is_operation};
use troupe_model::Id;

use super::formula::Branch;
use super::rule::Rule;
use crate::{Conditions, Step};

/// Past either of these, the problem is too large for a character to think through.
const MAX_FACTS: usize = 8192;
pub(super) const MAX_STEPS: usize = 20_000;

/// The error of a grounding that has passed a limit.
#[derive(Debug)]
pub(super) struct TooLarge;

pub(super) struct Grounder {
    pub rules: Vec<Rule>,
    pub actors: Vec<Id>,
    pub start: Facts,
    /// All that might become true.
    pub reachable: Facts,
    added: usize,
    /// The next rule and actor to try, and how many have been tried since one added a fact.
    cursor: usize,
    quiet: usize,
}

/// `term` with its variables replaced and its sums worked out.
fn computed(term: &Term, bindings: &Bindings) -> Term {
    let worked = |part: &Term| is_operation(part).then(|| evaluate(part, &()).ok()).flatten().map(Term::Int);
    term.bound(bindings).replaced(&worked)
}

pub(super) fn anonymous(term: &Term) -> Term {
    term.replaced(&|part| matches!(part, Term::Var(_)).then(|| Term::var("_")))
}

fn instances(terms: &[Term], bindings: &Bindings) -> Option<Vec<Fact>> {
    terms.iter().map(|term| computed(term, bindings).try_into().ok()).collect()
}

/// Whether they put one thing in two places.
fn clash(a: &Fact, b: &Fact) -> bool {
    matches!((a.term().parts(), b.term().parts()), (("in", [x, here]), ("in", [y, there])) if x == y && here != there)
}

impl Grounder {
    pub fn new(rules: Vec<Rule>, actors: Vec<Id>, start: Facts, more: impl Iterator<Item = Fact>) -> Self {
        let reachable = start.iter().cloned().chain(more).collect();
        Self { rules, actors, start, reachable, added: 0, cursor: 0, quiet: 0 }
    }

    pub fn pairs(&self) -> usize {
        self.rules.len() * self.actors.len()
    }

    pub fn is_settled(&self) -> bool {
        self.quiet >= self.pairs()
    }

    /// A query that runs out of steps has no solutions, as in a world.
    pub fn solutions(&self, theory: &Theory, branch: &Branch, given: &Bindings) -> Vec<Bindings> {
        Knowledge::new(theory, &self.reachable).all(&branch.query, given).unwrap_or_default()
    }

    fn pair(&self, index: usize) -> (&Rule, &Id) {
        (&self.rules[index / self.actors.len()], &self.actors[index % self.actors.len()])
    }

    /// Tries one rule for one actor, and returns the work that it took.
    pub fn reach(&mut self, theory: &Theory) -> Result<usize, TooLarge> {
        let (rule, actor) = self.pair(self.cursor);
        let found = self.solutions(theory, &rule.when, &Bindings::default().with("Actor", actor));
        let adds: Vec<Fact> =
            found.iter().filter_map(|bindings| instances(&rule.adds, bindings)).flatten().collect();
        let new = adds.into_iter().filter(|fact| self.reachable.insert(fact.clone())).count();
        self.added += new;
        (self.cursor, self.quiet) =
            ((self.cursor + 1) % self.pairs(), if new > 0 { 0 } else { self.quiet + 1 });
        if self.added > MAX_FACTS { Err(TooLarge) } else { Ok(1 + found.len()) }
    }

    /// The steps of one rule for one actor, once all is reached, and the work that they took.
    pub fn steps(&self, theory: &Theory, index: usize) -> (Vec<Step>, usize) {
        let (rule, actor) = self.pair(index);
        let found = self.solutions(theory, &rule.when, &Bindings::default().with("Actor", actor));
        let steps = found.iter().filter_map(|bindings| {
            Some(Step {
                actor: actor.clone(),
                act: anonymous(&rule.act.bound(bindings)),
                adds: instances(&rule.adds, bindings)?,
                deletes: rule.deletes.iter().map(|pattern| anonymous(&computed(pattern, bindings))).collect(),
                when: self.conditions(theory, &rule.when, bindings)?,
                is_awaited: false,
            })
        });
        (steps.collect(), 1 + found.len() * (1 + rule.when.denials.len()))
    }

    /// The facts that make `branch` hold for one solution of it. `None` if none could.
    pub fn conditions(&self, theory: &Theory, branch: &Branch, bindings: &Bindings) -> Option<Conditions> {
        let mut needs: BTreeSet<Fact> = instances(&branch.fluents, bindings)?.into_iter().collect();
        let mut forbids = BTreeSet::new();
        for denial in &branch.denials {
            for solution in self.solutions(theory, denial, bindings) {
                let present = instances(&denial.fluents, &solution)?;
                // Within a denial, another holds only while each of these is false.
                let inner = denial.denials.iter().flat_map(|inner| {
                    let found = self.solutions(theory, inner, &solution).into_iter();
                    found
                        .filter_map(|found| instances(&inner.fluents, &found))
                        .filter(|facts| facts.len() <= 1)
                });
                let absent: Vec<Option<Fact>> = inner.map(|facts| facts.into_iter().next()).collect();
                let is_ruled_out =
                    present.iter().any(|fact| {
                        forbids.contains(fact) || needs.iter().chain(&present).any(|need| clash(need, fact))
                    }) || absent.iter().any(|fact| fact.as_ref().is_none_or(|fact| needs.contains(fact)));
                if is_ruled_out {
                    continue;
                }
                // Any one fact would rule it out. To choose one keeps the step sound, and the likeliest is kept.
                let open = || present.iter().filter(|fact| !needs.contains(*fact));
                match (open().find(|fact| !self.start.contains(fact)), absent.into_iter().flatten().next()) {
                    (Some(fact), _) => _ = forbids.insert(fact.clone()),
                    (None, Some(fact)) => _ = needs.insert(fact),
                    (None, None) => _ = forbids.insert(open().next()?.clone()),
                }
            }
        }
        let is_possible =
            needs.is_disjoint(&forbids) && !needs.iter().any(|a| needs.iter().any(|b| clash(a, b)));
        is_possible.then(|| Conditions {
            needs: needs.into_iter().collect(),
            forbids: forbids.into_iter().collect(),
        })
    }
}
