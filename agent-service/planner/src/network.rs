//! The causal links within plans, and the threats, relevance and dependence between them.
//!
//! Nothing here is stored. It is all read from the steps, so it cannot fall out of date.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Facts};
use troupe_model::Id;

use crate::plan::TIME;
use crate::{CONSENT, Conditions, Plan, Step};

/// A fact that a step or an aim needs, and the step that makes it true.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link<'a> {
    /// `None` for the present state of things.
    pub from: Option<usize>,
    pub fact: &'a Fact,
    /// `None` for an aim.
    pub to: Option<usize>,
}

impl Conditions {
    /// The first that does not hold. Consent is taken for granted, since it is asked for in time, and so is the time.
    pub fn unmet(&self, facts: &Facts) -> Option<&Fact> {
        let lacking =
            self.needs.iter().find(|need| !matches!(need.name(), CONSENT | TIME) && !facts.contains(need));
        lacking.or_else(|| self.forbids.iter().find(|fact| fact.name() != TIME && facts.contains(fact)))
    }
}

impl Step {
    pub fn apply(&self, facts: &mut Facts) {
        let undone: Vec<Fact> = self.undone(facts).cloned().collect();
        undone.iter().for_each(|fact| _ = facts.remove(fact));
        self.adds.iter().for_each(|fact| _ = facts.insert(fact.clone()));
    }

    /// Whether it makes any of `conditions` true.
    fn enables(&self, conditions: &Conditions) -> bool {
        conditions.needs.iter().any(|need| self.adds.contains(need))
            || conditions.forbids.iter().any(|fact| self.undoes(fact))
    }
}

impl Plan {
    fn conditions(&self) -> impl Iterator<Item = (Option<usize>, &Conditions)> {
        let steps = self.steps.iter().enumerate().map(|(index, step)| (Some(index), &step.when));
        steps.chain(self.aims.iter().map(|aim| (None, &aim.by)))
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.conditions().flat_map(move |(to, conditions)| {
            conditions.needs.iter().map(move |fact| {
                let earlier = &self.steps[..to.unwrap_or(self.steps.len())];
                Link { from: earlier.iter().rposition(|step| step.adds.contains(fact)), fact, to }
            })
        })
    }

    /// The order, loosened: steps are ordered only if one person does both, or one bears on the other.
    pub fn must_precede(&self, earlier: usize, later: usize) -> bool {
        let (a, b) = (&self.steps[earlier], &self.steps[later]);
        let clash = |one: &Step, other: &Step| {
            one.spoils(&other.when) || other.adds.iter().any(|fact| one.undoes(fact))
        };
        let is_one_person = a.actor == b.actor && !a.is_automatic();
        earlier < later && (is_one_person || a.enables(&b.when) || clash(a, b) || clash(b, a))
    }

    /// For each step, whether it is `who`'s or must come before one of theirs or one of their aims.
    pub fn concerning(&self, who: &Id) -> Vec<bool> {
        self.leading_to(|step| {
            (!step.is_awaited && step.parties().any(|party| party == who))
                || self.aims.iter().any(|aim| aim.who == *who && step.enables(&aim.by))
        })
    }

    /// For each step, whether it `is_such` or must come before one that is.
    pub fn leading_to(&self, is_such: impl Fn(&Step) -> bool) -> Vec<bool> {
        let mut leads = vec![false; self.steps.len()];
        for (index, step) in self.steps.iter().enumerate().rev() {
            leads[index] = is_such(step)
                || (index + 1..self.steps.len()).any(|later| leads[later] && self.must_precede(index, later));
        }
        leads
    }

    /// Whether the step has nothing left before it.
    pub fn is_next(&self, step: usize) -> bool {
        (0..step).all(|earlier| !self.must_precede(earlier, step))
    }

    /// The step of `who`'s that has nothing left before it.
    pub fn ready(&self, who: &Id) -> Option<&Step> {
        let own = self.steps.iter().position(|step| step.actor == *who && !step.is_awaited)?;
        self.is_next(own).then(|| &self.steps[own])
    }

    /// The first fact that would stop the part of it that concerns `who`, if things are as `facts` say.
    pub fn flaw(&self, who: &Id, facts: &Facts) -> Option<Fact> {
        let mut state = facts.clone();
        for (step, _) in self.steps.iter().zip(self.concerning(who)).filter(|(_, concerns)| *concerns) {
            if let Some(unmet) = step.when.unmet(&state) {
                return Some(unmet.clone());
            }
            step.apply(&mut state);
        }
        self.aims.iter().filter(|aim| aim.who == *who).find_map(|aim| aim.by.unmet(&state)).cloned()
    }

    /// Takes off the fewest first steps of one other person's that would leave `who`'s part flawless, had they
    /// been done. Returns how things would then be, which differs from `facts` only in what `who` cannot see.
    pub fn catch_up(&mut self, who: &Id, facts: &Facts, is_seen: impl Fn(&Fact) -> bool) -> Option<Facts> {
        let others: BTreeSet<&Id> =
            self.steps.iter().map(|step| &step.actor).filter(|actor| *actor != who).collect();
        let (rest, state) = others.into_iter().find_map(|other| {
            let (mut rest, mut imagined) = (self.clone(), facts.clone());
            while let Some(first) = rest.steps.iter().position(|step| step.actor == *other) {
                rest.steps.remove(first).apply(&mut imagined);
                let (seen, unseen) = (
                    facts.iter().filter(|fact| is_seen(fact)),
                    imagined.iter().filter(|fact| !is_seen(fact)),
                );
                let state: Facts = seen.chain(unseen).cloned().collect();
                if rest.flaw(who, &state).is_none() {
                    return Some((rest, state));
                }
            }
            None
        })?;
        *self = rest;
        Some(state)
    }

    /// Whether some last part of it would still meet `who`'s aims, once all of `first` had been done.
    pub fn survives(&self, first: &Plan, who: &Id, facts: &Facts) -> bool {
        let mut state = facts.clone();
        first.steps.iter().for_each(|step| step.apply(&mut state));
        let rest = |from: usize| Plan { steps: self.steps[from..].to_vec(), ..self.clone() };
        (0..=self.steps.len()).any(|from| rest(from).flaw(who, &state).is_none())
    }

    /// Whether what `who` does or wants in it rests on a step of somebody else's.
    pub fn has_reliant(&self, who: &Id) -> bool {
        let is_theirs = |link: &Link<'_>| match link.to {
            Some(step) => self.steps[step].actor == *who,
            None => self.aims.iter().any(|aim| aim.who == *who && aim.by.needs.contains(link.fact)),
        };
        let is_anothers = |step: usize| self.steps[step].actor != *who && !self.steps[step].is_automatic();
        self.links().any(|link| is_theirs(&link) && link.from.is_some_and(is_anothers))
    }

    /// Whether it is for an aim that `other` is for too, so that only one of them need be carried out.
    pub fn rivals(&self, other: &Plan) -> bool {
        self.aims.iter().any(|aim| other.aims.iter().any(|theirs| aim.is_same(theirs)))
    }

    /// Whether it is a favour that has been cut out of `other`: some of the steps, with no aim of its own.
    pub fn is_part_of(&self, other: &Plan) -> bool {
        self.author == other.author
            && self.aims.is_empty()
            && self.steps.iter().any(|step| other.steps.iter().any(|theirs| step.is_same(theirs)))
    }

    /// Whether it lets a step of `other` go first.
    pub fn depends_on(&self, other: &Plan) -> bool {
        self.steps.iter().any(|step| {
            step.is_awaited && other.steps.iter().any(|theirs| !theirs.is_awaited && step.is_same(theirs))
        })
    }

    /// Whether a step of its own could break a link of `other`'s, with no order between them to prevent it.
    pub fn threatens(&self, other: &Plan) -> bool {
        let is_tied = |one: &Plan, other: &Plan| one.depends_on(other) || one.is_part_of(other);
        let is_apart = !(self.rivals(other) || is_tied(self, other) || is_tied(other, self));
        let mut own = self.steps.iter().filter(|step| !step.is_awaited);
        self.is_complete
            && other.is_complete
            && is_apart
            && own.any(|step| other.conditions().any(|(_, needed)| step.spoils(needed)))
    }

    /// What `other` needs, and a step of its own would undo.
    pub fn spoiled<'a>(&'a self, other: &'a Plan) -> impl Iterator<Item = &'a Fact> {
        let needs = other.conditions().flat_map(|(_, needed)| &needed.needs);
        needs.filter(|need| self.steps.iter().any(|step| !step.is_awaited && step.undoes(need)))
    }

    /// Whether it brings something that `other` is missing.
    pub fn is_relevant_to(&self, other: &Plan) -> bool {
        other.missing.iter().any(|missing| {
            let fits = |fact: &Fact| missing.fits(fact.term(), &mut Bindings::default());
            self.facts.iter().any(fits) || self.schemas.iter().any(|schema| schema.brings_about(missing))
        })
    }
}
