//! Finds every fact and step that might ever be possible, by adding facts and never deleting one.

use super::facts::Facts;
use super::ground::{Budget, LITERAL_BYTES, RULE_BYTES, TooLarge};
use super::join::{Join, Scratch};
use super::problem::key;
use super::rules::{Rule, Rules};
use super::{Action, Cost, Domain, EQUALS, Object, Problem};
use crate::search::Lists;

/// Facts are numbered with the fixed ones first, then the rest of the start, then those reached.
pub struct Reached {
    pub facts: Facts,
    pub fixed: u32,
    pub started: u32,
    /// Each step's action, and then its objects.
    pub steps: Lists,
    pub costs: Vec<u32>,
    /// About what the steps will take as operators.
    step_bytes: usize,
}

struct Runner<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    rules: &'a Rules<'a>,
    budget: &'a mut Budget,
    scratch: Scratch,
    fact: Vec<u32>,
    /// The facts that the join in progress has found.
    fresh: Lists,
}

impl Reached {
    /// Takes each new fact in turn, and tries it in every literal that it could fill.
    pub fn new(
        domain: &Domain,
        problem: &Problem,
        rules: &Rules<'_>,
        budget: &mut Budget,
    ) -> Result<Self, TooLarge> {
        let mut reached = Self::start(domain, problem, rules, budget.bytes)?;
        let (scratch, fact, fresh) = (Scratch::new(rules.most_variables()), Vec::new(), Lists::default());
        let mut runner = Runner { domain, problem, rules, budget, scratch, fact, fresh };
        let (mut triggers, mut next) = (vec![Vec::new(); rules.changes.len()], reached.fixed);
        for rule in &rules.rules {
            let mut waits = false;
            for (index, literal) in rule.body.iter().enumerate() {
                if rules.changes[literal.predicate as usize] {
                    triggers[literal.predicate as usize].push((rule, index));
                    waits = true;
                }
            }
            if !waits {
                runner.join(&mut reached, rule, None, next)?;
            }
        }
        while next < reached.facts.count() {
            reached.facts.index(next);
            for &(rule, literal) in &triggers[reached.facts.get(next)[0] as usize] {
                runner.join(&mut reached, rule, Some(literal), next)?;
            }
            next += 1;
        }
        Ok(reached)
    }

    fn start(domain: &Domain, problem: &Problem, rules: &Rules<'_>, limit: usize) -> Result<Self, TooLarge> {
        let Rules { changes, sorts, .. } = rules;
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
        let started = facts.count();
        Ok(Self { facts, fixed, started, steps: Lists::default(), costs: Vec::new(), step_bytes: 0 })
    }
}

impl Runner<'_> {
    fn join(
        &mut self,
        reached: &mut Reached,
        rule: &Rule,
        trigger: Option<usize>,
        newest: u32,
    ) -> Result<(), TooLarge> {
        let Self { problem, budget, scratch, fact, fresh, .. } = self;
        let Reached { facts, steps, costs, step_bytes, .. } = reached;
        let action = rule.is_step.then(|| &self.domain.actions[rule.schema as u32]);
        let (room, mut fresh_bytes) = (budget.bytes.saturating_sub(facts.bytes()), 0);
        let found = &mut |binding: &[u32]| {
            if let Some(action) = action {
                let Some(cost) = cost(action, binding, problem) else { return true };
                steps.push([rule.schema as u32].into_iter().chain(binding[..action.arity].iter().copied()));
                costs.push(cost);
                *step_bytes += RULE_BYTES + LITERAL_BYTES * (action.arity + action.effect.len());
            }
            for head in &rule.heads {
                fact.clear();
                fact.extend(key(head.predicate, &head.arguments, binding));
                if facts.find(fact).is_none() {
                    fresh.push(fact.iter().copied());
                    fresh_bytes += size_of::<u32>() * (1 + fact.len());
                }
            }
            *step_bytes + fresh_bytes <= room
        };
        let (literals, tries_left) = (&rule.body, &mut budget.tries_left);
        let mut fits = Join { facts, literals, newest, trigger, scratch, tries_left, found }.run();
        for index in 0..fresh.len() {
            fits &= *step_bytes + facts.bytes() <= budget.bytes;
            if fits {
                facts.insert(&fresh[index]);
            }
        }
        fresh.clear();
        if fits { Ok(()) } else { Err(budget.exceeded(&self.rules.schemas[rule.schema].part, steps.len())) }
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
