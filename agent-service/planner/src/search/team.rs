//! Runs greedy searches of different tactics by turns, since each is lost where another is not.

use super::Step;
use super::greedy::{Greedy, Tactic};
use super::landmarks::Landmarks;
use super::problem::Problem;
use super::sweep::Sweep;

/// Each tactic, and the work after which it joins, in rules and atoms visited. A small task
/// pays for only one search, and the tactic with the longest plans comes last.
const TACTICS: [(Tactic, usize); 3] =
    [(Tactic::Curious, 0), (Tactic::Steady, 2_000_000), (Tactic::Leaping, 60_000_000)];

/// The work after which a sweep joins, if it may. It then takes one node in this many.
const SWEEP_AFTER: usize = 10_000_000;
const SWEEP_SHARE: usize = 3;

/// What a node costs in the same units, whatever the size of the task.
const NODE_WORK: usize = 200;

pub struct Team {
    landmarks: Landmarks,
    members: Vec<Greedy>,
    sweeps: bool,
    sweep: Option<Sweep>,
    nodes: usize,
    /// The nodes that the members have had.
    turns: usize,
}

impl Team {
    pub fn new(landmarks: Landmarks, sweeps: bool) -> Self {
        Self { landmarks, members: Vec::new(), sweeps, sweep: None, nodes: 0, turns: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.members.iter().map(Greedy::bytes).chain(self.sweep.iter().map(Sweep::bytes)).sum()
    }

    pub fn step(&mut self, problem: &Problem) -> Step {
        let work = self.nodes.saturating_mul(NODE_WORK + problem.rules() as usize + problem.atoms);
        if let Some(&(tactic, _)) = TACTICS.get(self.members.len()).filter(|(_, after)| work >= *after) {
            self.members.push(Greedy::new(problem, self.landmarks.clone(), tactic));
        }
        self.nodes += 1;
        if self.sweeps && work >= SWEEP_AFTER && self.nodes.is_multiple_of(SWEEP_SHARE) {
            return self.sweep.get_or_insert_with(|| Sweep::new(problem)).step(problem);
        }
        self.turns += 1;
        let turn = self.turns % self.members.len();
        self.members[turn].step(problem)
    }
}
