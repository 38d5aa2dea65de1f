//! Lazy greedy best-first search, which takes turns among several queues.
//!
//! A move is queued under its parent's estimates, so only the states that are visited are
//! evaluated. The estimates are the steps in a relaxed plan, and the landmarks ahead.

use super::Step;
use super::landmarks::Landmarks;
use super::lookahead::look_ahead;
use super::novelty::Novelty;
use super::problem::Problem;
use super::queue::Queue;
use super::relaxed::Relaxed;
use super::states::{NONE, States};

/// LAMA's extra turns for helpful moves, given whenever an estimate reaches a new low.
const BOOST: i64 = 1000;

/// The first this many queues hold only helpful moves.
const HELPFUL_QUEUES: usize = 2;
const QUEUES: usize = 5;

/// After a leap, one node goes without leaping for each this many steps in it, so that leaps
/// which lead nowhere do not take all the time.
const STEPS_PER_REST: usize = 4;

/// Each is complete: given the time, it visits every state that could lead to the goal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tactic {
    /// Prefers states that are unlike those seen, which gets it off plateaus and out of traps.
    Curious,
    /// Trusts helpful moves for as long as they make progress, as LAMA does.
    Steady,
    /// As `Curious`, and also leaps along the relaxed plan. It is quick on large, loosely coupled
    /// tasks, and its plans are longer.
    Leaping,
}

pub struct Greedy {
    tactic: Tactic,
    states: States,
    visits: Vec<Visit>,
    relaxed: Relaxed,
    landmarks: Landmarks,
    novelty: Novelty,
    /// Each state's applicable operators, the helpful ones first.
    moves: Vec<u32>,
    queues: [Queue; QUEUES],
    turns: [i64; QUEUES],
    lowest: [u32; 2],
    /// A state to evaluate before any that is queued.
    urgent: Option<u32>,
    /// The nodes until the next leap that no progress has earned.
    rest: usize,
    state: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Visit {
    /// The landmarks that are still ahead.
    ahead: u32,
    /// A state that a leap only passed through is stored, and may be evaluated later.
    evaluated: bool,
}

impl Greedy {
    pub fn new(problem: &Problem, mut landmarks: Landmarks, tactic: Tactic) -> Self {
        let mut states = States::new(problem.start.len());
        let (start, _) = states.insert(&problem.start, NONE, NONE);
        let ahead = landmarks.count(&problem.start, NONE, &problem.start);
        Self {
            tactic,
            states,
            visits: vec![Visit { ahead, evaluated: false }],
            relaxed: Relaxed::new(problem, |_| 1),
            landmarks,
            novelty: Novelty::new(problem.atoms),
            moves: Vec::new(),
            queues: Default::default(),
            turns: [0; QUEUES],
            lowest: [u32::MAX; 2],
            urgent: Some(start),
            rest: 0,
            state: problem.start.clone(),
        }
    }

    pub fn bytes(&self) -> usize {
        let tables = self.states.bytes() + self.landmarks.bytes() + self.novelty.bytes();
        let queues: usize = self.queues.iter().map(Queue::bytes).sum();
        tables + queues + size_of_val(&self.moves[..]) + size_of_val(&self.visits[..])
    }

    pub fn step(&mut self, problem: &Problem) -> Step {
        let Some(id) = self.urgent.take().or_else(|| self.next(problem)) else { return Step::Exhausted };
        if problem.is_goal(&self.state) {
            return Step::Found(self.states.path(id));
        }
        self.visits[id as usize].evaluated = true;
        if !self.relaxed.solve(problem, &self.state) {
            return Step::Going;
        }
        let (steps, ahead) = (self.relaxed.steps(problem), self.visits[id as usize].ahead);
        self.enqueue(id, steps, ahead);

        let nearer = steps < self.lowest[0] || ahead < self.lowest[1];
        self.lowest = [steps.min(self.lowest[0]), ahead.min(self.lowest[1])];
        match self.tactic {
            Tactic::Steady if nearer => {
                self.turns[..HELPFUL_QUEUES].iter_mut().for_each(|turns| *turns -= BOOST)
            }
            Tactic::Leaping if nearer || self.rest == 0 => self.leap(problem, id),
            _ => self.rest = self.rest.saturating_sub(1),
        }
        Step::Going
    }

    fn enqueue(&mut self, id: u32, steps: u32, ahead: u32) {
        let (first, relaxed) = (self.moves.len(), &self.relaxed);
        self.moves.extend(relaxed.applicable.iter().filter(|&&operator| relaxed.is_helpful(operator)));
        let helpful = first..self.moves.len();
        self.moves.extend(relaxed.applicable.iter().filter(|&&operator| !relaxed.is_helpful(operator)));
        let all = first..self.moves.len();

        let keys = if self.tactic == Tactic::Steady {
            let novelty = self.novelty.see(&self.state, ahead) << 62;
            let (steps, ahead) = (u64::from(steps), u64::from(ahead));
            [steps, ahead, steps, ahead, novelty | ahead]
        } else {
            // Each estimate breaks the other's ties, and novelty outranks both.
            let novelty = self.novelty.see(&self.state, steps) << 62;
            let key = |major: u32, minor: u32| u64::from(major) << 31 | u64::from(minor);
            let (by_steps, by_ahead) = (key(steps, ahead), key(ahead, steps));
            [novelty | by_steps, novelty | by_ahead, novelty | by_steps, by_ahead, by_steps]
        };
        for (index, (queue, key)) in self.queues.iter_mut().zip(keys).enumerate() {
            queue.push(key, id, if index < HELPFUL_QUEUES { helpful.clone() } else { all.clone() });
        }
    }

    fn leap(&mut self, problem: &Problem, from: u32) {
        let steps = look_ahead(problem, &self.state, self.relaxed.ordered_plan());
        self.rest += 1 + steps.len() / STEPS_PER_REST;
        let end = steps.iter().fold(from, |parent, &operator| self.advance(problem, parent, operator));
        self.urgent = (!self.visits[end as usize].evaluated).then_some(end);
    }

    /// Puts a state that has not been evaluated in `self.state`, and gives its number.
    fn next(&mut self, problem: &Problem) -> Option<u32> {
        loop {
            let ready = (0..QUEUES).filter(|&queue| !self.queues[queue].is_empty());
            let queue = ready.min_by_key(|&queue| self.turns[queue])?;
            self.turns[queue] += 1;
            let (parent, index) = self.queues[queue].pop()?;
            let id = self.advance(problem, parent, self.moves[index]);
            if !self.visits[id as usize].evaluated {
                return Some(id);
            }
        }
    }

    /// Puts the state after a move in `self.state`, and gives its number.
    fn advance(&mut self, problem: &Problem, parent: u32, operator: u32) -> u32 {
        self.state.copy_from_slice(self.states.get(parent));
        problem.apply(operator, &mut self.state);
        let (id, new) = self.states.insert(&self.state, parent, operator);
        if new {
            let ahead = self.landmarks.count(&self.state, parent, self.states.get(parent));
            self.visits.push(Visit { ahead, evaluated: false });
        }
        id
    }
}

/// A small task is over before the later tactics join in, so each is tried alone here.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::pigeons;

    /// The plan if there is one, and the nodes that it took.
    fn roost(pigeons: u32, holes: u32, tactic: Tactic) -> (Option<Vec<u32>>, usize) {
        let problem = pigeons::problem(pigeons, holes);
        let mut greedy = Greedy::new(&problem, Landmarks::new(Vec::new()), tactic);
        pigeons::finish(|| greedy.step(&problem))
    }

    #[test]
    fn every_tactic_evaluates_every_state_once_before_it_gives_up() {
        for tactic in [Tactic::Curious, Tactic::Steady, Tactic::Leaping] {
            // The ways to choose as many of 6 pigeons as of 5 holes.
            assert_eq!(roost(6, 5, tactic), (None, 462), "{tactic:?}");
        }
    }

    #[test]
    fn a_leap_mends_the_relaxed_plan_as_it_goes() {
        assert_eq!(roost(4, 4, Tactic::Leaping), (Some(vec![0, 5, 10, 15]), 2));
    }
}
