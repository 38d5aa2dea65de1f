//! Looks for a cheaper plan than the one in hand.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    Step, bits,
    problem::Problem,
    relaxed::{Relaxed, lower_bound},
    states::{NONE, States},
    trim::trim,
};

/// A step weighs its cost times this, plus one, so of two equally cheap plans the shorter wins.
const COST_SCALE: u64 = 1 << 20;

/// Weighted A* goes first, since it mends a very dear plan even in a task too large to finish.
/// Then plain A* finds a cheapest plan, if the nodes last.
pub struct Polish {
    best: Vec<u32>,
    nodes_left: u64,
    /// When this many nodes are left, the weighted pass gives way.
    exact_nodes: u64,
    pass: Pass,
}

impl Polish {
    pub fn new(problem: &Problem, plan: Vec<u32>, nodes: u64) -> Self {
        let guide = Relaxed::new(problem, |rule| problem.cost(rule).unwrap_or(0).saturating_mul(8).max(1));
        let pass = Pass::new(problem, &plan, Some(guide));
        Self { best: plan, nodes_left: nodes, exact_nodes: nodes - nodes / 4, pass }
    }

    pub fn best(&self) -> &[u32] {
        &self.best
    }

    pub fn bytes(&self) -> usize {
        let Pass { states, spent, open, .. } = &self.pass;
        states.bytes() + size_of_val(&spent[..]) + size_of_val(open.as_slice())
    }

    /// Spends one node, and says whether polishing is over.
    pub fn step(&mut self, problem: &Problem) -> bool {
        self.nodes_left -= 1;
        let found = match self.pass.step(problem) {
            Step::Exhausted => return true,
            Step::Going => false,
            Step::Found(plan) => {
                self.best = trim(problem, plan);
                true
            }
        };
        if self.pass.guide.is_none() {
            return found || self.nodes_left == 0;
        }
        if found || self.nodes_left <= self.exact_nodes {
            self.pass = Pass::new(problem, &self.best, None);
        }
        self.nodes_left == 0
    }
}

/// One best-first search for a plan that weighs less than `bound`.
struct Pass {
    guide: Option<Relaxed>,
    bound: u64,
    states: States,
    /// The weight of the lightest known way to each state.
    spent: Vec<u64>,
    open: BinaryHeap<Reverse<Open>>,
}

/// A state is first queued under its parent's priority, and evaluated only when it comes up.
/// States are numbered in operator order, which breaks ties.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    priority: u64,
    spent: Reverse<u64>,
    id: u32,
    evaluated: bool,
}

fn weight(problem: &Problem, rule: u32) -> u64 {
    problem.cost(rule).map_or(0, |cost| u64::from(cost) * COST_SCALE + 1)
}

fn total(problem: &Problem, plan: &[u32]) -> u64 {
    plan.iter().fold(0, |sum, &operator| sum.saturating_add(weight(problem, operator)))
}

impl Pass {
    fn new(problem: &Problem, best: &[u32], guide: Option<Relaxed>) -> Self {
        let mut states = States::new(problem.start.len());
        states.insert(&problem.start, NONE, NONE);
        let open =
            BinaryHeap::from([Reverse(Open { priority: 0, spent: Reverse(0), id: 0, evaluated: false })]);
        Self { guide, bound: total(problem, best), states, spent: vec![0], open }
    }

    fn step(&mut self, problem: &Problem) -> Step {
        while let Some(Reverse(open)) = self.open.pop() {
            let Reverse(spent) = open.spent;
            if spent > self.spent[open.id as usize] {
                continue;
            }
            let state = self.states.get(open.id).to_vec();
            if problem.is_goal(&state) {
                return Step::Found(self.states.path(open.id));
            }
            if open.evaluated {
                self.expand(problem, &open, &state);
                continue;
            }
            if let Some(priority) = self.priority(problem, &state, spent) {
                self.open.push(Reverse(Open { priority, evaluated: true, ..open }));
            }
            return Step::Going;
        }
        Step::Exhausted
    }

    /// None if no better plan passes through the state.
    fn priority(&mut self, problem: &Problem, state: &[u64], spent: u64) -> Option<u64> {
        let Some(guide) = &mut self.guide else {
            let least = spent.saturating_add(lower_bound(problem, state, |op| weight(problem, op))?);
            return (least < self.bound).then_some(least);
        };
        guide
            .solve(problem, state)
            .then(|| spent.saturating_add(total(problem, &guide.plan).saturating_mul(2)))
    }

    fn expand(&mut self, problem: &Problem, parent: &Open, state: &[u64]) {
        let mut next = state.to_vec();
        for operator in (0..problem.operators).filter(|&op| bits::has_all(state, &problem.needs[op])) {
            let spent = parent.spent.0.saturating_add(weight(problem, operator));
            if spent >= self.bound {
                continue;
            }
            next.copy_from_slice(state);
            problem.apply(operator, &mut next);
            let (id, new) = self.states.insert(&next, parent.id, operator);
            if new {
                self.spent.push(spent);
            } else if spent < self.spent[id as usize] {
                self.spent[id as usize] = spent;
                self.states.reroute(id, parent.id, operator);
            } else {
                continue;
            }
            let priority = parent.priority.max(spent);
            self.open.push(Reverse(Open { priority, spent: Reverse(spent), id, evaluated: false }));
        }
    }
}
