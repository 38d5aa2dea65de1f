//! A task on which the searches are tested: every pigeon needs a hole of its own.

use super::Step;
use super::problem::Problem;
use crate::{Operator, Task};

pub fn problem(pigeons: u32, holes: u32) -> Problem {
    let roost = |n: u32| {
        let (pigeon, hole) = (n / holes, pigeons + n % holes);
        Operator { forbids: vec![pigeon, hole], adds: vec![pigeon, hole], ..Operator::default() }
    };
    let (atoms, operators) = ((pigeons + holes) as usize, (0..pigeons * holes).map(roost).collect());
    Problem::new(&Task { atoms, operators, wanted: (0..pigeons).collect(), ..Task::default() }, &[])
}

/// Steps a search to its end. Gives the plan if there is one, and the nodes that the steps took.
pub fn finish(mut step: impl FnMut() -> Step) -> (Option<Vec<u32>>, usize) {
    let ending = |nodes| match step() {
        Step::Going => None,
        Step::Found(plan) => Some((Some(plan), nodes + 1)),
        Step::Exhausted => Some((None, nodes)),
    };
    (0..10_000).find_map(ending).unwrap()
}
