//! Searches a task for a plan, a slice at a time.

mod bits;
mod components;
mod greedy;
mod landmarks;
mod lists;
mod lookahead;
mod mutexes;
mod novelty;
#[cfg(test)]
mod pigeons;
mod polish;
mod positive;
mod problem;
mod queue;
mod relaxed;
mod relevance;
mod states;
mod survey;
mod sweep;
mod team;
mod trim;

use crate::Task;
pub(crate) use components::components;
pub(crate) use lists::Lists;
use polish::Polish;
use problem::Problem;
use survey::Survey;
use team::Team;

/// A greedy search for any plan, and then a bounded search for a cheaper one.
///
/// A node is one state evaluated. A survey of the task comes first, in pieces of about a node's
/// work, which count toward a slice but not toward the limits. The result does not depend on how the work is sliced.
pub struct Search {
    problem: Problem,
    limits: Limits,
    nodes: u64,
    stage: Stage,
    sweeps: bool,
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
    Surveying(Box<Survey>),
    Finding(Box<Team>),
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
        Self::with_families(task, &[], limits)
    }

    /// Atoms of one family, such as a predicate's, may be alternatives within a landmark.
    pub(crate) fn with_families(task: &Task, families: &[u32], limits: Limits) -> Self {
        let problem = Problem::new(task, families);
        let stage = if problem.is_goal(&problem.start) {
            Stage::Over(Progress::Solved(Vec::new()))
        } else {
            Stage::Surveying(Box::new(Survey::new(&problem)))
        };
        Self { problem, limits, nodes: 0, stage, sweeps: false }
    }

    /// Lets a sweep join the greedy searches, which then get a smaller share of the nodes.
    pub(crate) fn sweeping(self, sweeps: bool) -> Self {
        Self { sweeps, ..self }
    }

    /// Does at most `nodes` nodes' work. Once the search is over, every call gives the same answer.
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
        let Self { problem, limits, sweeps, .. } = self;
        let solved = |problem: &Problem, plan: &[u32]| Stage::Over(Progress::Solved(problem.sources(plan)));
        match &mut self.stage {
            Stage::Over(_) => None,
            Stage::Surveying(survey) => (!survey.step(problem)).then(|| match survey.finish(problem) {
                Some(landmarks) => Stage::Finding(Box::new(Team::new(landmarks, *sweeps))),
                None => Stage::Over(Progress::Unsolvable),
            }),
            Stage::Finding(_) if self.nodes >= limits.nodes => Some(Stage::Over(Progress::OutOfNodes)),
            Stage::Finding(team) if team.bytes() > limits.bytes => Some(Stage::Over(Progress::OutOfMemory)),
            Stage::Finding(team) => {
                self.nodes += 1;
                let plan = match team.step(problem) {
                    Step::Going => return None,
                    Step::Exhausted => return Some(Stage::Over(Progress::Unsolvable)),
                    Step::Found(plan) => trim::trim(problem, plan),
                };
                Some(match limits.polish_nodes {
                    0 => solved(problem, &plan),
                    nodes => Stage::Polishing(Box::new(Polish::new(problem, plan, nodes))),
                })
            }
            Stage::Polishing(polish) => {
                self.nodes += 1;
                let over = polish.step(problem) || polish.bytes() > limits.bytes;
                over.then(|| solved(problem, polish.best()))
            }
        }
    }
}
