//! Turns a domain and a problem into a task, making only the operators that could ever run.

use super::instances::Instances;
use super::reach::Reached;
use super::rules::Rules;
use super::{Domain, Problem};
use crate::search::Lists;
use crate::{Limits, Search, Task};

/// What an operator, a conditional effect or an axiom takes in a task and in a search's tables, and
/// what each of its literals adds.
pub(super) const RULE_BYTES: usize = 352;
pub(super) const LITERAL_BYTES: usize = 24;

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
    #[error("grounding ran out of memory at {at}, after {operators} ground actions")]
    Operators { at: Part, operators: u32 },
    #[error("grounding {at} tried more combinations than the memory limit allows")]
    Tries { at: Part },
}

/// What was being grounded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Part {
    #[error("the action `{0}`")]
    Action(String),
    #[error("the derived predicate `{0}`")]
    Derived(String),
    #[error("the goal")]
    Goal,
}

/// What one grounding may use.
pub(super) struct Budget {
    pub bytes: usize,
    pub tries_left: usize,
}

impl Budget {
    /// The error for a grounding that was cut short.
    pub fn exceeded(&self, at: &Part, operators: u32) -> TooLarge {
        match self.tries_left {
            0 => TooLarge::Tries { at: at.clone() },
            _ => TooLarge::Operators { at: at.clone(), operators },
        }
    }
}

impl Grounded<'_> {
    /// Stronger than `Search::new`, because it knows which atoms share a predicate.
    pub fn search(&self, limits: Limits) -> Search {
        // A sweep would slow the STRIPS tasks that the greedy searches are tuned for.
        Search::with_families(&self.task, &self.families, limits).sweeping(!self.domain.is_strips())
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
    let bytes = (bytes as u64).min(MAX_BYTES) as usize;
    let mut budget = Budget { bytes, tries_left: bytes / BYTES_PER_TRY };
    let rules = Rules::new(domain, problem, &mut budget)?;
    let reached = Reached::new(domain, problem, &rules, &mut budget)?;
    let Instances { task, steps, families, bytes } =
        Instances::new(domain, problem, &rules, &reached, budget)?;
    Ok(Grounded { task, bytes, domain, problem, steps, families })
}
