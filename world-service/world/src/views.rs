//! What each person perceives, and the same the other way round.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use troupe_model::{Id, Sight};

type View = Arc<BTreeSet<Id>>;

/// People who perceive the same share one set, so that a crowd's view is compared and changed only once.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "BTreeMap<Id, BTreeSet<Id>>")]
pub(crate) struct Views {
    /// No view is empty.
    pub of: BTreeMap<Id, View>,
    pub seen_by: BTreeMap<Id, BTreeSet<Id>>,
    /// Each different view, and how many people have it.
    holders: BTreeMap<View, usize>,
}

impl Views {
    pub fn apply(&mut self, sight: &Sight) {
        if sight.appeared.is_empty() && sight.vanished.is_empty() {
            return;
        }
        let mut groups = BTreeMap::<_, (Option<View>, Vec<&Id>)>::new();
        for person in &sight.who {
            let before = self.of.remove(person);
            groups.entry(before.as_ref().map(Arc::as_ptr)).or_insert((before, Vec::new())).1.push(person);
        }
        for (before, people) in groups.into_values() {
            let mut view = before.map(|before| self.release(before, people.len())).unwrap_or_default();
            for id in &sight.vanished {
                view.remove(id);
                if let Some(witnesses) = self.seen_by.get_mut(id) {
                    people.iter().for_each(|person| _ = witnesses.remove(*person));
                    if witnesses.is_empty() {
                        self.seen_by.remove(id);
                    }
                }
            }
            for id in &sight.appeared {
                view.insert(id.clone());
                self.seen_by.entry(id.clone()).or_default().extend(people.iter().copied().cloned());
            }
            self.give(view, &people);
        }
    }

    /// Takes a view from some of its holders. It is copied only if others still hold it.
    fn release(&mut self, view: View, people: usize) -> BTreeSet<Id> {
        if let Some((shared, holders)) = self.holders.remove_entry(&view)
            && holders > people
        {
            self.holders.insert(shared, holders - people);
        }
        Arc::unwrap_or_clone(view)
    }

    fn give(&mut self, view: BTreeSet<Id>, people: &[&Id]) {
        if !view.is_empty() {
            let entry = self.holders.entry(Arc::new(view));
            self.of.extend(people.iter().map(|person| ((*person).clone(), entry.key().clone())));
            *entry.or_default() += people.len();
        }
    }
}

impl From<BTreeMap<Id, BTreeSet<Id>>> for Views {
    fn from(stored: BTreeMap<Id, BTreeSet<Id>>) -> Self {
        let mut views = Self::default();
        for (person, view) in stored {
            for id in &view {
                views.seen_by.entry(id.clone()).or_default().insert(person.clone());
            }
            views.give(view, &[&person]);
        }
        views
    }
}

impl Serialize for Views {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.of.serialize(serializer)
    }
}
