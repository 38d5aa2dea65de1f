//! A run as a learner takes it: a fixed list of actions with a mask, and a fixed list of features.

use std::collections::{BTreeSet, HashMap};

use troupe_logic::{Predicate, Term};
use troupe_model::Id;

use super::Run;

/// The numbering of one person's actions and features. It serves a run, its forks and its restarts.
pub struct Learner {
    who: Id,
    pub actions: Numbering,
    pub features: Numbering,
    predicates: BTreeSet<Predicate>,
}

pub struct Numbering {
    pub names: Vec<String>,
    numbers: HashMap<Term, usize>,
}

impl Numbering {
    fn of(terms: Vec<Term>) -> Self {
        Self {
            names: terms.iter().map(Term::to_string).collect(),
            numbers: terms.into_iter().zip(0..).collect(),
        }
    }

    /// 1 for each of `present`. What has been made in play has no number.
    fn bits(&self, present: impl IntoIterator<Item = Term>) -> Vec<u8> {
        let mut bits = vec![0; self.names.len()];
        present.into_iter().filter_map(|term| self.numbers.get(&term)).for_each(|number| bits[*number] = 1);
        bits
    }
}

impl Run {
    pub fn learner(&self, who: &Id) -> Learner {
        let actions =
            self.world().possible_choices(who).into_iter().filter_map(|choice| choice.id.parse().ok());
        // A learner waits by doing nothing, which it always can.
        let actions = actions.filter(|id| *id != Term::atom("wait"));
        let possible = self.world().possible_features();
        let predicates = possible.iter().filter_map(Term::predicate).collect();
        let features = [Term::atom("busy")].into_iter().chain(possible);
        Learner {
            who: who.clone(),
            actions: Numbering::of(actions.collect()),
            features: Numbering::of(features.collect()),
            predicates,
        }
    }

    /// The features that hold now, and the mask of the actions that are possible.
    pub fn observe(&self, Learner { who, actions, features, predicates }: &Learner) -> (Vec<u8>, Vec<u8>) {
        let busy = self.is_busy(who).then(|| Term::atom("busy"));
        let mask = actions.bits(if busy.is_some() { Vec::new() } else { self.world().choice_ids(who) });
        (features.bits(self.world().features(who, predicates).into_iter().chain(busy)), mask)
    }
}
