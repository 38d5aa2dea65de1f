//! Finds every step that might ever be possible, by adding facts and never taking one away.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Fact, Facts, Name, Term, evaluate, is_operation};

use super::brief::Brief;
use super::circuit::Circuit;
use super::relaxed::Relaxed;
use super::replay::Replay;
use super::rule::{Effects, MADE, Rule};
use super::waits;
use crate::{Conditions, Step};

/// Past any of these, the problem is too large for a character to think through.
const MAX_FACTS: usize = 8192;
const MAX_STEPS: usize = 20_000;
const MAX_SOLVER_STEPS: usize = 30_000_000;

/// This many of the solver's steps are as much work as one solution.
pub(super) const STEPS_FOR_A_SOLUTION: usize = 32;

/// The error of a grounding that has passed a limit.
#[derive(Debug)]
pub(super) struct TooLarge;

/// A step as the search takes it. Its conditions may have the planner's own facts among them.
pub(super) struct Move {
    pub step: Step,
    /// More effects, each of which applies only if its own conditions hold.
    pub each: Vec<Step>,
}

impl From<Step> for Move {
    fn from(step: Step) -> Self {
        Self { step, each: Vec::new() }
    }
}

impl Move {
    pub fn parts(&self) -> impl Iterator<Item = &Step> {
        [&self.step].into_iter().chain(&self.each)
    }
}

pub(super) struct Grounder {
    pub rules: Vec<Rule>,
    /// Each rule by its index, once for each who may do it.
    pairs: Vec<(usize, Bindings)>,
    pub start: Facts,
    pub relaxed: Relaxed,
    pub circuit: Circuit,
    pub moves: Vec<Move>,
    /// A number could grow for ever, so each is followed through only so many values.
    values: BTreeMap<Term, usize>,
    most_values: usize,
    /// Somebody could have taken a number further than that.
    pub is_cut_short: bool,
    added: usize,
    /// The pairs that read something of which a fact has been added since they were last tried.
    due: BTreeSet<usize>,
    /// They are tried in turn, from this one on.
    cursor: usize,
    /// The pairs whose moves have been listed.
    listed: usize,
}

/// `term` with its variables replaced and its sums worked out.
fn computed(term: &Term, bindings: &Bindings) -> Term {
    let worked = |part: &Term| is_operation(part).then(|| evaluate(part, &()).ok()).flatten().map(Term::Int);
    term.bound(bindings).replaced(&worked)
}

pub(super) fn anonymous(term: &Term) -> Term {
    term.replaced(&|part| matches!(part, Term::Var(_)).then(|| Term::var("_")))
}

pub(super) fn instances(terms: &[Term], bindings: &Bindings) -> Option<Vec<Fact>> {
    terms.iter().map(|term| computed(term, bindings).try_into().ok()).collect()
}

fn step(rule: &Rule, effects: &Effects, when: Conditions, bindings: &Bindings) -> Option<Step> {
    let act = anonymous(&rule.act.bound(bindings));
    let bare = match rule.timing {
        Some(timing) => Step::by_itself(act, timing.after),
        None => Step::of(bindings.get("Actor")?.as_atom()?, act),
    };
    let deletes = effects.deletes.iter().map(|pattern| anonymous(&computed(pattern, bindings))).collect();
    Some(Step { when, adds: instances(&effects.adds, bindings)?, deletes, ..bare })
}

impl Grounder {
    /// `moves` are the steps that others have offered.
    pub fn new(
        rules: Vec<Rule>,
        pairs: Vec<(usize, Bindings)>,
        mut relaxed: Relaxed,
        moves: Vec<Step>,
        most_values: usize,
    ) -> Self {
        let start = relaxed.facts().clone();
        for fact in moves.iter().flat_map(|step| &step.adds) {
            relaxed.insert(fact.clone());
        }
        Self {
            due: (0..pairs.len()).collect(),
            rules,
            pairs,
            start,
            relaxed,
            circuit: Circuit::default(),
            moves: moves.into_iter().map(Move::from).collect(),
            values: BTreeMap::new(),
            most_values,
            is_cut_short: false,
            added: 0,
            cursor: 0,
            listed: 0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.listed == self.pairs.len()
    }

    /// Tries one rule for one actor, and returns the work that it took.
    pub fn work(&mut self, brief: &Brief) -> Result<usize, TooLarge> {
        let before = self.relaxed.steps.get();
        let work = match self.due.range(self.cursor..).next().or(self.due.first()) {
            Some(&pair) => self.reach(pair, brief),
            None => self.list(brief)?,
        };
        let steps = self.relaxed.steps.get();
        let is_too_large = self.added > MAX_FACTS || self.moves.len() > MAX_STEPS || steps > MAX_SOLVER_STEPS;
        if is_too_large { Err(TooLarge) } else { Ok(work + (steps - before) / STEPS_FOR_A_SOLUTION) }
    }

    /// The solutions of one pair, less those of an automatic action that is over for good.
    fn solutions(&mut self, pair: usize, brief: &Brief) -> Vec<Bindings> {
        let (rule, given) = (&self.rules[self.pairs[pair].0], &self.pairs[pair].1);
        let mut found = self.relaxed.solutions(&rule.when, given);
        if let Some(timing) = rule.timing.filter(|timing| !timing.repeats) {
            let is_past = u64::from(timing.after) <= brief.now.0 || brief.missed.contains(&rule.act);
            let is_settled = |when: Conditions| {
                rule.when.denials.is_empty() && when.facts().all(|fact| fact.name() == MADE)
            };
            found.retain(|found| {
                !is_past || !self.circuit.conditions(&self.relaxed, &rule.when, found).is_some_and(is_settled)
            });
        }
        found
    }

    fn reach(&mut self, pair: usize, brief: &Brief) -> usize {
        let found = self.solutions(pair, brief);
        let rule = &self.rules[self.pairs[pair].0];
        let mut adds = Vec::new();
        for bindings in &found {
            adds.extend(instances(&rule.effects.adds, bindings).into_iter().flatten());
            for (when, effects) in &rule.each {
                let each = self.relaxed.solutions(when, bindings);
                adds.extend(each.iter().filter_map(|found| instances(&effects.adds, found)).flatten());
            }
        }
        let mut grown = BTreeSet::<Name>::new();
        for fact in adds {
            if !self.relaxed.facts().contains(&fact) && fact.args().iter().any(|arg| arg.as_int().is_some()) {
                let number = fact.term().replaced(&|part| part.as_int().map(|_| Term::var("_")));
                let values = self.values.entry(number).or_default();
                if *values >= self.most_values {
                    self.is_cut_short |= rule.timing.is_none();
                    continue;
                }
                *values += 1;
            }
            let name = fact.name().into();
            if self.relaxed.insert(fact) {
                self.added += 1;
                grown.insert(name);
            }
        }
        self.due.remove(&pair);
        self.cursor = pair + 1;
        if !grown.is_empty() {
            self.due.extend(
                (0..self.pairs.len())
                    .filter(|other| !self.rules[self.pairs[*other].0].reads.is_disjoint(&grown)),
            );
        }
        1 + found.len()
    }

    /// Lists the moves of the next pair, once all is reached.
    fn list(&mut self, brief: &Brief) -> Result<usize, TooLarge> {
        let found = self.solutions(self.listed, brief);
        let (rule, relaxed) = (&self.rules[self.pairs[self.listed].0], &self.relaxed);
        let mut work = 1 + found.len() * (1 + rule.when.denials.len());
        for bindings in &found {
            let when = self.circuit.conditions(relaxed, &rule.when, bindings);
            let own = when.and_then(|when| step(rule, &rule.effects, when, bindings));
            let Some(mut own) = own.filter(|own| !brief.is_refused(own) && !brief.is_unaskable(own)) else {
                continue;
            };
            let mut each = Vec::new();
            for (way, effects) in &rule.each {
                for found in relaxed.solutions(way, bindings) {
                    let when = self.circuit.conditions(relaxed, way, &found);
                    each.extend(when.and_then(|when| step(rule, effects, when, &found)));
                    work += 1;
                }
            }
            if rule.timing.is_some_and(|timing| !timing.repeats) {
                let (fired, lapses) = waits::once(&mut own, self.moves.len());
                // What needs no delay has happened already, if its condition holds.
                if own.after == 0 || brief.missed.contains(&own.act) {
                    let mut read = self.circuit.close(relaxed, own.when.facts())?;
                    let clock = &self.circuit.clock;
                    read.retain(|fact| {
                        self.start.contains(fact) || clock.is_true(fact) || fact.name() == MADE
                    });
                    if Replay::new(&self.circuit, read.into_iter().collect()).holds(&own.when) {
                        self.start.insert(fired);
                    }
                }
                self.moves.extend(lapses);
            }
            self.moves.push(Move { step: own, each });
        }
        self.listed += 1;
        Ok(work)
    }
}
