//! Lazy greedy best-first search, which takes turns among several queues.

use std::collections::{BTreeMap, VecDeque};

use super::{
    Step,
    problem::Problem,
    relaxed::Relaxed,
    states::{NONE, States},
};

const BOOST: i64 = 1000;

pub struct Greedy {
    states: States,
    relaxed: Relaxed,
    moves: Vec<u32>,
    queues: [Queue; 2],
    best: u32,
    state: Vec<u64>,
}

#[derive(Default)]
struct Queue {
    buckets: BTreeMap<u32, VecDeque<(u32, std::ops::Range<usize>)>>,
    turns: i64,
    len: usize,
}

impl Greedy {
    pub fn new(problem: &Problem) -> Self {
        Self {
            states: States::new(problem.start.len()),
            relaxed: Relaxed::new(problem, |_| 1),
            moves: Vec::new(),
            queues: Default::default(),
            best: NONE,
            state: problem.start.clone(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + 4 * self.moves.len() + 24 * (self.queues[0].len + self.queues[1].len)
    }

    pub fn step(&mut self, problem: &Problem) -> Step {
        let Some(id) = self.next(problem) else { return Step::Exhausted };
        if problem.is_goal(&self.state) {
            return Step::Found(self.states.path(id));
        }
        if !self.relaxed.solve(problem, &self.state) {
            return Step::Going;
        }
        let estimate = self.relaxed.plan.len() as u32;
        if estimate < self.best {
            self.best = estimate;
            self.queues[0].turns -= BOOST;
        }
        let first = self.moves.len();
        for (queue, helpful) in self.queues.iter_mut().zip([true, false]) {
            self.moves
                .extend(self.relaxed.applicable.iter().filter(|&&op| self.relaxed.is_in_plan(op) == helpful));
            if self.moves.len() > first {
                queue.buckets.entry(estimate).or_default().push_back((id, first..self.moves.len()));
                queue.len += 1;
            }
        }
        Step::Going
    }

    fn next(&mut self, problem: &Problem) -> Option<u32> {
        if self.best == NONE && self.states.insert(&problem.start, NONE, NONE).1 {
            return Some(0);
        }
        loop {
            let queue =
                self.queues.iter_mut().filter(|queue| queue.len > 0).min_by_key(|queue| queue.turns)?;
            queue.turns += 1;
            let mut bucket = queue.buckets.first_entry()?;
            let (parent, moves) = bucket.get_mut().front_mut()?;
            let (parent, operator) = (*parent, self.moves[moves.next()?]);
            if moves.start == moves.end {
                bucket.get_mut().pop_front();
                queue.len -= 1;
                if bucket.get().is_empty() {
                    bucket.remove();
                }
            }
            self.state.copy_from_slice(self.states.get(parent));
            problem.apply(operator, &mut self.state);
            if let (id, true) = self.states.insert(&self.state, parent, operator) {
                return Some(id);
            }
        }
    }
}
