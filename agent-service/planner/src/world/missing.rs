//! Works backward from a goal that has no plan, to the first thing that nothing could make true.

use troupe_logic::{Bindings, Knowledge, Query, Term, Theory};
use troupe_model::Id;

use super::formula::Branch;
use super::ground::{Grounder, anonymous};
use super::rule::IN_PLAY;

const MAX_DEPTH: usize = 6;

/// What is missing, and the acts that would lead from it to the goal.
pub(super) struct Gap {
    pub missing: Term,
    pub acts: Vec<Term>,
}

impl Grounder {
    /// `None` if each condition could be met, though perhaps not all together.
    pub(super) fn gap(&self, theory: &Theory, who: &Id, goal: &[Branch]) -> Option<Gap> {
        let ways = goal.iter().map(|branch| (branch, Bindings::default(), None));
        self.deepest(theory, who, ways.collect(), 0)
    }

    /// Follows whichever of several ways gets furthest.
    fn deepest(
        &self,
        theory: &Theory,
        who: &Id,
        ways: Vec<(&Branch, Bindings, Option<&Term>)>,
        depth: usize,
    ) -> Option<Gap> {
        let stops = ways
            .into_iter()
            .map(|(branch, given, act)| Some((self.stop(theory, branch, &given)?, branch, given, act)));
        let ((index, so_far), branch, given, act) =
            stops.collect::<Option<Vec<_>>>()?.into_iter().rev().max_by_key(|((index, _), ..)| *index)?;

        let (goal, is_fluent) = (&branch.goals[index], branch.fluents.contains(&branch.goals[index]));
        // For what cannot change, any value would have done, and not only the first that was tried.
        let missing = anonymous(&goal.bound(if is_fluent { &so_far } else { &given }));
        let producers =
            self.rules.iter().flat_map(|rule| rule.adds.iter().map(move |add| (rule, add))).filter_map(
                |(rule, add)| {
                    let mut given = Bindings::default().with("Actor", who);
                    let mut args = add.args().iter().zip(missing.args());
                    // Almost every action moves something, so only one that names this thing says anything.
                    let fits = add.predicate() == missing.predicate()
                        && (missing.parts().0 != "in" || add.args().first() == missing.args().first())
                        && args.all(|(ours, theirs)| !theirs.is_ground() || ours.fits(theirs, &mut given));
                    fits.then_some((&rule.when, given, Some(&rule.act)))
                },
            );
        let deeper = (depth < MAX_DEPTH).then(|| self.deepest(theory, who, producers.collect(), depth + 1));
        let mut gap = deeper.flatten().unwrap_or(Gap { missing, acts: Vec::new() });
        gap.acts.extend(act.map(|act| anonymous(&act.bound(&given))));
        Some(gap)
    }

    /// The first goal of `branch` that fails, and a solution of those before it.
    fn stop(&self, theory: &Theory, branch: &Branch, given: &Bindings) -> Option<(usize, Bindings)> {
        let (knowledge, mut so_far) = (Knowledge::new(theory, &self.reachable), given.clone());
        for end in 0..branch.goals.len() {
            match knowledge.first(&Query::new(Term::all(branch.goals[..=end].iter().cloned())), given) {
                Ok(Some(found)) => so_far = found,
                // It is the class just before that says what is wanted.
                _ if branch.goals[end].parts().0 == IN_PLAY => return Some((end - 1, so_far)),
                _ => return Some((end, so_far)),
            }
        }
        None
    }
}
