//! What somebody perceives, as a few simple facts, from which a learner's observation is made.

use std::collections::BTreeSet;

use troupe_logic::{Predicate, Term};
use troupe_model::Id;

use super::World;
use crate::compile::Effect;

impl World {
    /// `sees` and `holds` of each place, thing and person, and each fact of one argument or none that an effect can change.
    pub fn possible_features(&self) -> Vec<Term> {
        let (compiled, facts) = (self.compiled(), &self.state().facts);
        let cases = compiled.actions.iter().flat_map(|action| &action.cases);
        let changed = cases.flat_map(|case| case.possible_effects()).filter_map(|effect| match effect {
            Effect::Add(fact) | Effect::Remove(fact) if fact.args().len() < 2 => Some(fact.clone()),
            _ => None,
        });
        let of_anything = ["sees", "holds"].map(|name| Term::new(name, [Term::var("What")]));
        let ids = Vec::from_iter(compiled.entities.keys().chain(facts.subjects("kind", &"player".into())));
        let features = changed.chain(of_anything).flat_map(|fact| match fact.is_ground() {
            true => vec![fact],
            false => ids.iter().map(|id| Term::new(fact.parts().0, [(*id).into()])).collect(),
        });
        Vec::from_iter(BTreeSet::from_iter(features))
    }

    /// Those that `who` perceives to hold. `predicates` are those of the possible ones.
    pub fn features(&self, who: &Id, predicates: &BTreeSet<Predicate>) -> Vec<Term> {
        let state = self.state();
        let facts = predicates.iter().flat_map(|predicate| state.facts.all(&predicate.name, predicate.arity));
        let seen = facts.filter(|fact| fact.subject().is_none_or(|id| state.perceives(who, id)));
        let held = state.facts.subjects("in", who).map(|id| Term::new("holds", [id.into()]));
        let sights = state.view(who).map(|id| Term::new("sees", [id.into()]));
        seen.map(|fact| fact.term().clone()).chain(held).chain(sights).collect()
    }
}
