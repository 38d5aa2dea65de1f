//! Runs as much of a relaxed plan as really can be run, after Vidal's YAHSP (2004).

use super::{bits, problem::Problem};

/// Each step looks through the whole plan. A longer way is gone in several leaps.
const MAX_STEPS: usize = 500;

/// The steps that can be taken from `state`, given a relaxed plan with its nearest steps first.
pub fn look_ahead(problem: &Problem, state: &[u64], mut plan: Vec<u32>) -> Vec<u32> {
    let (mut state, mut steps) = (state.to_vec(), Vec::new());
    let mut wanted = bits::empty(problem.atoms);
    while steps.len() < MAX_STEPS {
        wanted.fill(0);
        for &atom in plan.iter().flat_map(|&operator| &problem.needs[operator]).chain(&problem.goal) {
            bits::insert(&mut wanted, atom);
        }
        let runs = |operator: &u32| {
            *operator < problem.axioms.start && bits::has_all(&state, &problem.needs[*operator])
        };
        let gains = |operator: u32| {
            problem.adds[operator]
                .iter()
                .filter(|&&atom| bits::has(&wanted, atom) && !bits::has(&state, atom))
        };
        let useful =
            || plan.iter().copied().enumerate().filter(|&(_, operator)| gains(operator).next().is_some());
        // A step that spoils nothing goes first, as loading goes before driving off.
        let spoils = |operator: u32| {
            let others = plan.iter().filter(|&&other| other != operator);
            let lost = &problem.deletes[operator];
            others.filter(|other| problem.needs[**other].iter().any(|need| lost.contains(need))).any(runs)
        };
        let ready = || useful().filter(|(_, operator)| runs(operator));
        // When nothing can run, another operator may give what a step was for.
        let substitute = |(index, operator)| {
            let others = gains(operator).flat_map(|&atom| &problem.added_by[atom]);
            others.copied().find(runs).map(|other| (index, other))
        };
        let next = ready().find(|&(_, operator)| !spoils(operator)).or_else(|| ready().next());
        let Some((index, rule)) = next.or_else(|| useful().find_map(substitute)) else { break };
        let Some(operator) = problem.owner(rule) else { break };
        plan.remove(index);
        problem.apply(operator, &mut state);
        steps.push(operator);
    }
    steps
}
