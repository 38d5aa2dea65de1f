//! Proves what people now perceive, and compares it with what they did, once for all who are placed alike.
//!
//! Without this, an arrival in a crowd would cost each onlooker a proof as large as the crowd.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::Bindings;
use troupe_model::Id;

use super::Situation;
use crate::State;

/// For each rule that applies to a person, its index and the values that decide its view.
type Standpoint = Vec<(usize, Bindings)>;

/// What has appeared, and what has vanished.
type Difference = (Vec<Id>, Vec<Id>);

/// It is good only while the facts and the stored views stay as they are.
pub(super) struct ViewCache<'a> {
    situation: Situation<'a>,
    views: BTreeMap<Standpoint, SharedView>,
}

struct SharedView {
    ids: BTreeSet<Id>,
    /// By the address of the first id in the stored view that it was compared with. People whose stored views
    /// are equal share one, so they are compared once.
    differences: BTreeMap<Option<*const Id>, Difference>,
}

impl<'a> ViewCache<'a> {
    pub fn new(situation: Situation<'a>) -> Self {
        Self { situation, views: BTreeMap::new() }
    }

    pub fn look(&mut self, person: &Id) -> Difference {
        let situation = self.situation;
        let (Some(rules), Some(standpoint)) =
            (&situation.compiled.queries.sight_rules, self.standpoint(person))
        else {
            let given = Bindings::default().with("Who", person);
            return difference(
                situation.state,
                person,
                &situation.ids(&situation.compiled.queries.perceives, &given, "What"),
            );
        };
        let SharedView { ids, differences } = self.views.entry(standpoint).or_insert_with_key(|standpoint| {
            let parts = standpoint
                .iter()
                .map(|(index, given)| situation.ids(&rules[*index].view, given, &rules[*index].what));
            let ids = parts.reduce(|all, part| &all | &part).unwrap_or_default();
            SharedView { ids, differences: BTreeMap::new() }
        });
        let stored = situation.state.view(person).next().map(std::ptr::from_ref);
        differences.entry(stored).or_insert_with(|| difference(situation.state, person, ids)).clone()
    }

    /// `None` if this person needs a proof of their own.
    fn standpoint(&self, person: &Id) -> Option<Standpoint> {
        let (knowledge, mut found) = (self.situation.knowledge(), Standpoint::new());
        if !knowledge.facts.with_first("perceives", 2, &person.into()).is_empty() {
            return None;
        }
        for (index, rule) in self.situation.compiled.queries.sight_rules.as_ref()?.iter().enumerate() {
            for known in knowledge.all(&rule.standpoint, &Bindings::default().with(&rule.who, person)).ok()? {
                if !rule.exceptions.iter().all(|exception| knowledge.is_ruled_out(exception, &known)) {
                    return None;
                }
                let pass =
                    |given: Bindings, variable| Some(given.with(variable, known.get(variable)?.clone()));
                found.push((
                    index,
                    rule.passed.iter().map(|name| name.as_str()).try_fold(Bindings::default(), pass)?,
                ));
            }
        }
        Some(found)
    }
}

fn difference(state: &State, person: &Id, now: &BTreeSet<Id>) -> Difference {
    let appeared = now.iter().filter(|id| !state.perceives(person, id));
    let vanished = state.view(person).filter(|id| !now.contains(*id));
    (appeared.cloned().collect(), vanished.cloned().collect())
}
