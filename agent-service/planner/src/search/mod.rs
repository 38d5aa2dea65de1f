//! Searches a task for a plan, a slice at a time.

mod bits;
mod greedy;
mod lists;
mod polish;
mod problem;
mod relaxed;
mod states;
mod trim;

use crate::Task;
use greedy::Greedy;
use polish::Polish;
use problem::Problem;

/// A greedy search for any plan, and then a bounded search for a cheaper one.
///
/// A node is one state evaluated. The result does not depend on how the work is sliced.
pub struct Search {
    problem: Problem,
    limits: Limits,
    nodes: u64,
    stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The nodes to spend on finding a plan.
    pub nodes: u64,
    /// About how much memory the states seen, and those still to try, may take.
    pub bytes: usize,
    /// The further nodes to spend on a cheaper plan. If these or the memory run out, the best
    /// plan so far is the answer.
    pub polish_nodes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Searching,
    /// The steps in order, as indices into the task's operators.
    Solved(Vec<usize>),
    /// It is proved that there is no plan.
    Unsolvable,
    OutOfNodes,
    OutOfMemory,
}

enum Stage {
    Finding(Box<Greedy>),
    Polishing(Box<Polish>),
    Over(Progress),
}

/// What came of one node.
enum Step {
    Going,
    Found(Vec<u32>),
    Exhausted,
}

impl Search {
    pub fn new(task: &Task, limits: Limits) -> Self {
        let problem = Problem::new(task);
        let stage = if problem.is_goal(&problem.start) {
            Stage::Over(Progress::Solved(Vec::new()))
        } else {
            Stage::Finding(Box::new(Greedy::new(&problem)))
        };
        Self { problem, limits, nodes: 0, stage }
    }

    /// Evaluates at most `nodes` states. Once the search is over, every call gives the same answer.
    pub fn run(&mut self, nodes: u64) -> Progress {
        for _ in 0..nodes {
            if matches!(self.stage, Stage::Over(_)) {
                break;
            }
            if let Some(stage) = self.step() {
                self.stage = stage;
            }
        }
        match &self.stage {
            Stage::Over(progress) => progress.clone(),
            _ => Progress::Searching,
        }
    }

    /// The nodes spent so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Spends one node, and gives the next stage if this one has ended.
    fn step(&mut self) -> Option<Stage> {
        let Self { problem, limits, .. } = self;
        let solved = |plan: &[u32]| Stage::Over(Progress::Solved(problem.sources(plan)));
        match &mut self.stage {
            Stage::Over(_) => None,
            Stage::Finding(_) if self.nodes >= limits.nodes => Some(Stage::Over(Progress::OutOfNodes)),
            Stage::Finding(greedy) if greedy.bytes() > limits.bytes => {
                Some(Stage::Over(Progress::OutOfMemory))
            }
            Stage::Finding(greedy) => {
                self.nodes += 1;
                let plan = match greedy.step(problem) {
                    Step::Going => return None,
                    Step::Exhausted => return Some(Stage::Over(Progress::Unsolvable)),
                    Step::Found(plan) => trim::trim(problem, plan),
                };
                Some(match limits.polish_nodes {
                    0 => solved(&plan),
                    nodes => Stage::Polishing(Box::new(Polish::new(problem, plan, nodes))),
                })
            }
            Stage::Polishing(polish) => {
                self.nodes += 1;
                let over = polish.step(problem) || polish.bytes() > limits.bytes;
                over.then(|| solved(polish.best()))
            }
        }
    }
}
