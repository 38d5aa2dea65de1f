//! Takes the useless steps out of a plan, by Nakhost and Müller's action elimination (2010).

use super::{bits, problem::Problem};

/// The steps that may be replayed. The work is quadratic, so a huge plan is trimmed only in part.
const MAX_REPLAYED_STEPS: usize = 30_000_000;

/// Drops a step, with all that can then no longer run, whenever the rest still reaches the goal.
pub fn trim(problem: &Problem, mut plan: Vec<u32>) -> Vec<u32> {
    let mut replayed = 0;
    let (mut state, mut rest) = (Vec::new(), Vec::new());
    loop {
        let length = plan.len();
        let mut before = problem.start.clone();
        let mut index = 0;
        while index < plan.len() && replayed < MAX_REPLAYED_STEPS {
            replayed += plan.len() - index;
            state.clone_from(&before);
            rest.clear();
            for &operator in &plan[index + 1..] {
                if bits::has_all(&state, &problem.needs[operator]) {
                    problem.apply(operator, &mut state);
                    rest.push(operator);
                }
            }
            if problem.is_goal(&state) {
                plan.truncate(index);
                plan.extend(&rest);
            } else {
                problem.apply(plan[index], &mut before);
                index += 1;
            }
        }
        if plan.len() == length {
            return plan;
        }
    }
}
