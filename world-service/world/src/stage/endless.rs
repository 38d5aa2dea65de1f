//! Finds rules that never end, by trying them on the world as it starts.

use troupe_logic::{Bindings, Clause, Facts, Knowledge, ProofError, Query, Term, Use, parse_clauses, uses};
use troupe_schema::{Code, KeyPath, Mistakes};

use super::Stage;
use crate::spec::WorldSpec;

const HELP: &str = "before a rule calls itself, a fact must take it one step toward an end";

impl Stage {
    /// A rule that goes round only in some later state is stopped when it does, and is reported then.
    pub fn check_rules_end(&self, spec: &WorldSpec, mistakes: &mut Mistakes) {
        let (theory, facts) = (&self.lore.theory, self.facts.iter().cloned().collect::<Facts>());
        let is_recursive = |rule: &Clause| {
            rule.head().predicate().is_some_and(|own| theory.depends_on(rule.body()).contains(&own))
        };
        let never_ends = |condition: &Term| {
            let result =
                Knowledge::new(theory, &facts).all(&Query::new(condition.clone()), &Bindings::default());
            matches!(result, Err(ProofError::Endless(_) | ProofError::TooDeep))
        };
        let before = mistakes.len();
        for (name, text) in &spec.rules {
            for (rule, at) in parse_clauses(text).0.into_iter().filter(|(rule, _)| is_recursive(rule)) {
                // One that takes a term apart ends when it is given a term, though not when asked for all.
                let takes_apart = rule.head().args().iter().any(|arg| !arg.args().is_empty());
                if uses(rule.body()).contains(&Use::Goal(rule.head()))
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
        let recursive: Vec<_> = theory
            .clauses()
            .filter(|rule| is_recursive(rule))
            .filter_map(|rule| rule.head().predicate())
            .collect();
        for (path, condition) in &self.seen.conditions {
            if theory.depends_on(condition).iter().any(|predicate| recursive.contains(predicate))
                && never_ends(condition)
            {
                mistakes.add(Code::Endless, path, "the rules behind this condition never end").help(HELP);
            }
        }
    }
}
