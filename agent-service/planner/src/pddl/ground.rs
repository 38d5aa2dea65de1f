//! Turns a domain and a problem into a task, making only the operators that could ever run.

use std::collections::BTreeMap;

use super::facts::Facts;
use super::join::{Join, Scratch};
use super::problem::key;
use super::{Action, Argument, Cost, Domain, EQUALS, Literal, Object, Problem};
use crate::search::Lists;
use crate::{Atom, Limits, Operator, Search, Task};

/// What an operator takes in a task and in a search's tables, and what each of its literals adds.
const OPERATOR_BYTES: usize = 320;
const LITERAL_BYTES: usize = 24;

/// A join can try a great deal and keep nothing, so the memory limit bounds the tries as well.
const BYTES_PER_TRY: usize = 4;

/// Everything is numbered in 32 bits, which holds up to this much.
const MAX_BYTES: u64 = 32 << 30;

pub struct Grounded<'a> {
    /// Facts that no action changes are not in it.
    pub task: Task,
    /// About how much memory it takes, with the tables that a search makes of it.
    pub bytes: usize,
    domain: &'a Domain,
    problem: &'a Problem,
    /// Each operator's action, and then its objects.
    steps: Lists,
    /// Each atom's predicate.
    families: Vec<u32>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("the problem's facts do not fit in the memory limit")]
    Facts,
    #[error("grounding ran out of memory at the action `{action}`, after {operators} ground actions")]
    Operators { action: String, operators: u32 },
    #[error("grounding the action `{action}` tried more combinations than the memory limit allows")]
    Tries { action: String },
}

impl Grounded<'_> {
    /// Stronger than `Search::new`, because it knows which atoms share a predicate.
    pub fn search(&self, limits: Limits) -> Search {
        Search::with_families(&self.task, &self.families, limits)
    }

    /// An operator as a plan writes it: `(action object ...)`.
    pub fn step(&self, operator: usize) -> String {
        let step = &self.steps[operator as u32];
        let objects = step[1..].iter().map(|&object| self.problem.objects.name(object));
        format!(
            "({})",
            [self.domain.actions.name(step[0])].into_iter().chain(objects).collect::<Vec<_>>().join(" ")
        )
    }
}

/// Grounds within about `bytes` of memory. Operators are in the order of their actions, and then
/// of their objects.
pub fn ground<'a>(domain: &'a Domain, problem: &'a Problem, bytes: usize) -> Result<Grounded<'a>, TooLarge> {
    let mut grounder = Grounder::new(domain, problem, (bytes as u64).min(MAX_BYTES) as usize)?;
    grounder.reach()?;
    Ok(grounder.finish())
}

/// Facts are numbered with the fixed ones first, then the rest of the start, then those reached.
struct Grounder<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    facts: Facts,
    fixed: u32,
    started: u32,
    /// By predicate: whether any action changes it.
    changes: Vec<bool>,
    /// By action: what the join must meet. A parameter's types are one more fixed predicate.
    conditions: Vec<Vec<Literal>>,
    steps: Lists,
    costs: Vec<u32>,
    step_bytes: usize,
    limit: usize,
    tries_left: usize,
    scratch: Scratch,
}

impl<'a> Grounder<'a> {
    fn new(domain: &'a Domain, problem: &'a Problem, limit: usize) -> Result<Self, TooLarge> {
        let mut changes = vec![false; domain.predicates.count() as usize];
        for literal in domain.actions.iter().flat_map(|(_, action)| &action.effect) {
            changes[literal.predicate as usize] = true;
        }
        let (mut sorts, mut conditions) = (BTreeMap::new(), Vec::new());
        for (_, action) in domain.actions.iter() {
            let testable = |literal: &&Literal| literal.positive || !changes[literal.predicate as usize];
            let mut literals: Vec<Literal> = action.precondition.iter().filter(testable).cloned().collect();
            for ((_, parameter), number) in action.parameters.iter().zip(0..) {
                let next = domain.predicates.count() + sorts.len() as u32;
                let predicate = *sorts.entry(&parameter.types).or_insert(next);
                literals.push(Literal {
                    positive: true,
                    predicate,
                    arguments: vec![Argument::Parameter(number)],
                    at: 0..0,
                });
            }
            conditions.push(literals);
        }
        changes.resize(changes.len() + sorts.len(), false);

        let mut facts = Facts::new(changes.len());
        let fix = |facts: &mut Facts, fact: &[u32]| {
            let number = facts.insert(fact);
            facts.index(number);
            if facts.bytes() > limit { Err(TooLarge::Facts) } else { Ok(()) }
        };
        for ((_, Object { types, .. }), object) in problem.objects.iter().zip(0..) {
            fix(&mut facts, &[EQUALS, object, object])?;
            let types = domain.ancestry(types);
            for (_, &sort) in
                sorts.iter().filter(|(any, _)| any.is_empty() || any.iter().any(|kind| types.contains(kind)))
            {
                fix(&mut facts, &[sort, object])?;
            }
        }
        let start = problem.start.iter().filter_map(|(fact, &holds)| holds.then_some(fact));
        let (changing, fixed): (Vec<_>, Vec<_>) = start.partition(|fact| changes[fact[0] as usize]);
        fixed.into_iter().try_for_each(|fact| fix(&mut facts, fact))?;
        let fixed = facts.count();
        for fact in changing {
            facts.insert(fact);
        }
        Ok(Self {
            domain,
            problem,
            fixed,
            started: facts.count(),
            facts,
            changes,
            conditions,
            steps: Lists::default(),
            costs: Vec::new(),
            step_bytes: 0,
            limit,
            tries_left: limit / BYTES_PER_TRY,
            scratch: Scratch::default(),
        })
    }

    /// Takes each new fact in turn, and tries it in every precondition that it could fill.
    fn reach(&mut self) -> Result<(), TooLarge> {
        let mut triggers = vec![Vec::new(); self.changes.len()];
        for action in 0..self.domain.actions.count() {
            let mut waits = false;
            for (index, literal) in self.conditions[action as usize].iter().enumerate() {
                if self.changes[literal.predicate as usize] {
                    triggers[literal.predicate as usize].push((action, index));
                    waits = true;
                }
            }
            if !waits {
                self.join(action, None, self.fixed)?;
            }
        }
        let mut next = self.fixed;
        while next < self.facts.count() {
            self.facts.index(next);
            for &(action, literal) in &triggers[self.facts.get(next)[0] as usize] {
                self.join(action, Some(literal), next)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn join(&mut self, number: u32, trigger: Option<usize>, newest: u32) -> Result<(), TooLarge> {
        let action = &self.domain.actions[number];
        let parameters = action.parameters.count() as usize;
        let each =
            OPERATOR_BYTES + LITERAL_BYTES * (parameters + action.precondition.len() + action.effect.len());
        let (first, room) = (self.steps.len(), self.limit.saturating_sub(self.facts.bytes()));
        let found = &mut |binding: &[u32]| {
            if let Some(cost) = cost(action, binding, self.problem) {
                self.steps.push([number].into_iter().chain(binding.iter().copied()));
                self.costs.push(cost);
                self.step_bytes += each;
            }
            self.step_bytes <= room
        };
        let (facts, literals) = (&self.facts, &self.conditions[number as usize]);
        let (scratch, tries_left) = (&mut self.scratch, &mut self.tries_left);
        let mut fits = Join { facts, literals, newest, trigger, scratch, tries_left, found }.run(parameters);
        let mut fact = Vec::new();
        for step in first..self.steps.len() {
            fits &= self.step_bytes + self.facts.bytes() <= self.limit;
            for literal in action.effect.iter().filter(|literal| fits && literal.positive) {
                fact.clear();
                fact.extend(key(literal.predicate, &literal.arguments, &self.steps[step][1..]));
                self.facts.insert(&fact);
            }
        }
        let action = || self.domain.actions.name(number).into();
        match (fits, self.tries_left) {
            (true, _) => Ok(()),
            (false, 0) => Err(TooLarge::Tries { action: action() }),
            (false, _) => Err(TooLarge::Operators { action: action(), operators: self.steps.len() }),
        }
    }

    fn finish(self) -> Grounded<'a> {
        let Self { domain, problem, facts, fixed, .. } = self;
        let mut order: Vec<u32> = (0..self.steps.len()).collect();
        order.sort_unstable_by_key(|&step| &self.steps[step]);
        let mut fact = Vec::new();
        let mut find = |literal: &Literal, binding: &[u32]| {
            fact.clear();
            fact.extend(key(literal.predicate, &literal.arguments, binding));
            facts.find(&fact)
        };
        // A fact that was never reached is always false, so it need not be forbidden or deleted.
        let mut atoms = |literals: &[Literal], binding: &[u32], positive: bool| -> Vec<Atom> {
            let changing =
                literals.iter().filter(|l| l.positive == positive && self.changes[l.predicate as usize]);
            changing.filter_map(|literal| Some(find(literal, binding)? - fixed)).collect()
        };
        let (mut task, mut steps) = (Task::default(), Lists::default());
        for step in order {
            let (action, binding) = (&domain.actions[self.steps[step][0]], &self.steps[step][1..]);
            task.operators.push(Operator {
                needs: atoms(&action.precondition, binding, true),
                forbids: atoms(&action.precondition, binding, false),
                adds: atoms(&action.effect, binding, true),
                deletes: atoms(&action.effect, binding, false),
                effects: Vec::new(),
                cost: self.costs[step as usize],
            });
            steps.push(self.steps[step].iter().copied());
        }
        (task.wanted, task.unwanted) = (atoms(&problem.goal, &[], true), atoms(&problem.goal, &[], false));
        task.start = (0..self.started - fixed).collect();
        let mut families: Vec<u32> = (fixed..facts.count()).map(|fact| facts.get(fact)[0]).collect();
        let hopeless = |literal: &Literal| match find(literal, &[]) {
            Some(fact) => !literal.positive && fact < fixed,
            None => literal.positive,
        };
        // One more atom, which nothing adds, stands for any goal that can never be met.
        if problem.goal.iter().any(hopeless) {
            task.wanted.push(families.len() as Atom);
            families.push(EQUALS);
        }
        task.atoms = families.len();
        Grounded { task, bytes: self.step_bytes + facts.bytes(), domain, problem, steps, families }
    }
}

/// None if the cost has no value, since PDDL then does not let the action run.
fn cost(action: &Action, binding: &[u32], problem: &Problem) -> Option<u32> {
    let value = |cost: &Cost| match cost {
        Cost::Number(number) => Some(*number),
        Cost::Function(function, arguments) => {
            problem.values.get(&key(*function, arguments, binding).collect::<Vec<_>>()).copied()
        }
    };
    let sum = action.costs.iter().try_fold(0, |sum: u32, cost| Some(sum.saturating_add(value(cost)?)))?;
    Some(if problem.has_metric { sum } else { 1 })
}
