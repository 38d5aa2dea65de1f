//! A beam search of width one that starts again and again, and forgets nothing.
//!
//! Each sweep expands the best state at each depth in turn. A state competes only with those that
//! took as many steps, so early choices are revised even while deeper states look better. That gets
//! it out of tasks in which a wasted step, as before a deadline, is fatal only much later.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::Step;
use super::problem::Problem;
use super::relaxed::Relaxed;
use super::states::{NONE, States};

/// A sweep ends after going this much deeper than its best state.
const PATIENCE: usize = 3;

pub struct Sweep {
    states: States,
    relaxed: Relaxed,
    /// The applicable operators of each state that has been evaluated.
    moves: Vec<u32>,
    /// The states still to expand, by depth. No layer is empty.
    layers: BTreeMap<usize, BinaryHeap<Reverse<Open>>>,
    /// The state being expanded, its moves that are left, and the depth that they lead to.
    parent: u32,
    left: Range<usize>,
    depth: usize,
    /// This sweep's lowest estimate, and its depth.
    best: (u32, usize),
    state: Vec<u64>,
    evaluated: usize,
}

/// A state's estimate, a number that breaks ties, the state, and where its moves start and end.
type Open = (u32, u32, u32, usize, usize);

impl Sweep {
    pub fn new(problem: &Problem) -> Self {
        let mut sweep = Self {
            states: States::new(problem.start.len()),
            relaxed: Relaxed::new(problem, |_| 1),
            moves: Vec::new(),
            layers: BTreeMap::new(),
            parent: NONE,
            left: 0..0,
            depth: 0,
            best: (u32::MAX, 0),
            state: problem.start.clone(),
            evaluated: 0,
        };
        let (start, _) = sweep.states.insert(&problem.start, NONE, NONE);
        sweep.evaluate(problem, start);
        sweep
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&self.moves[..]) + self.evaluated * size_of::<Open>()
    }

    /// The start must not be a goal.
    pub fn step(&mut self, problem: &Problem) -> Step {
        loop {
            let Some(index) = self.left.next() else {
                if self.choose().is_none() {
                    return Step::Exhausted;
                }
                continue;
            };
            self.state.copy_from_slice(self.states.get(self.parent));
            problem.apply(self.moves[index], &mut self.state);
            let (id, is_new) = self.states.insert(&self.state, self.parent, self.moves[index]);
            if problem.is_goal(&self.state) {
                return Step::Found(self.states.path(id));
            } else if is_new {
                self.evaluate(problem, id);
                return Step::Going;
            }
        }
    }

    fn evaluate(&mut self, problem: &Problem, id: u32) {
        self.evaluated += 1;
        if self.relaxed.solve(problem, &self.state) {
            let first = self.moves.len();
            self.moves.extend(&self.relaxed.applicable);
            // Ties are scattered, or a layer would try all the like children of one state first.
            let scattered = id.wrapping_mul(0x9e37_79b9);
            let open = (self.relaxed.steps(problem), scattered, id, first, self.moves.len());
            self.layers.entry(self.depth).or_default().push(Reverse(open));
        }
    }

    /// Takes the best state of the next layer to expand. None if there is no state left.
    fn choose(&mut self) -> Option<()> {
        let deeper = self.layers.range(self.depth..).next().map(|(&depth, _)| depth);
        let depth = match deeper.filter(|&depth| depth <= self.best.1 + PATIENCE) {
            Some(depth) => depth,
            None => {
                self.best = (u32::MAX, 0);
                *self.layers.first_key_value()?.0
            }
        };
        let layer = self.layers.get_mut(&depth)?;
        let Reverse((estimate, _, id, first, end)) = layer.pop()?;
        if layer.is_empty() {
            self.layers.remove(&depth);
        }
        self.best = self.best.min((estimate, depth));
        (self.parent, self.left, self.depth) = (id, first..end, depth + 1);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::pigeons;

    /// The length of the plan if there is one, and the nodes that it took.
    fn roost(pigeons: u32, holes: u32) -> (Option<usize>, usize) {
        let problem = pigeons::problem(pigeons, holes);
        let mut sweep = Sweep::new(&problem);
        let (plan, nodes) = pigeons::finish(|| sweep.step(&problem));
        // The start is evaluated before the first step.
        (plan.map(|plan| plan.len()), 1 + nodes)
    }

    #[test]
    fn one_sweep_reaches_an_easy_goal_and_every_state_is_evaluated_before_it_gives_up() {
        assert_eq!(roost(4, 4), (Some(4), 1 + 16 + 9 + 4 + 1));
        // The ways to choose as many of 6 pigeons as of 5 holes.
        assert_eq!(roost(6, 5), (None, 462));
    }
}
