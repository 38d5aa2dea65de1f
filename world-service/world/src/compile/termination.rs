//! Finds rules that never end, by trying them on the world as it starts.

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::{
    Bindings, Facts, Knowledge, ProofError, Query, Recursion, Term, Use, parse_clauses, uses,
};

use super::CompiledPack;
use crate::spec::WorldSpec;

const HELP: &str = "before a rule calls itself, a fact must take it one step toward an end";

/// A trial that fails has used its whole budget, so there are no more after this many.
const MAX_FAILED_TRIALS: usize = 100;

impl CompiledPack {
    /// A rule that goes round only in some later state is stopped when it does, and is reported then.
    pub fn check_rules_end(&self, spec: &WorldSpec, mistakes: &mut Mistakes) {
        let (theory, facts) = (&self.definitions.theory, self.facts.iter().cloned().collect::<Facts>());
        let (recursion, mut failed) = (Recursion::of(theory), 0);
        let mut never_ends = |condition: &Term| {
            if failed == MAX_FAILED_TRIALS {
                return false;
            }
            let result =
                Knowledge::new(theory, &facts).all(&Query::new(condition.clone()), &Bindings::default());
            failed += usize::from(matches!(result, Err(ProofError::Endless(_) | ProofError::OutOfSteps(_))));
            matches!(result, Err(ProofError::Endless(_) | ProofError::TooDeep))
        };
        let before = mistakes.len();
        for (name, text) in &spec.rules {
            for (rule, at) in parse_clauses(text).0.into_iter().filter(|(rule, _)| recursion.includes(rule)) {
                // One that takes a term apart ends when it is given a term, though not when asked for all.
                let takes_apart = rule.head().args().iter().any(|arg| !arg.args().is_empty());
                if (uses(rule.body()).contains(&Use::Goal(rule.head()))
                    && !theory.is_tabled(rule.head().parts().0))
                    || (!takes_apart && never_ends(rule.body()))
                {
                    let message = format!("this rule for `{}` never ends", rule.head().parts().0);
                    mistakes
                        .add(Code::Endless, &KeyPath::of(&["rules", name]), message)
                        .within(at)
                        .help(HELP);
                }
            }
        }
        if mistakes.len() > before {
            return;
        }
        for (path, condition) in &self.seen.conditions {
            if recursion.is_behind(condition) && never_ends(condition) {
                mistakes.add(Code::Endless, path, "the rules behind this condition never end").help(HELP);
            }
        }
    }
}
