//! When a mind last did each thing, so that it does not repeat itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::Tick;

/// Past this many, the behaviour done longest ago is forgotten.
const MAX_REMEMBERED: usize = 512;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct History(BTreeMap<Name, (Tick, u32)>);

impl History {
    pub fn last(&self, behaviour: &Name) -> Option<Tick> {
        self.0.get(behaviour).map(|(last, _)| *last)
    }

    pub fn times(&self, behaviour: &Name) -> u32 {
        self.0.get(behaviour).map_or(0, |(_, times)| *times)
    }

    pub fn record(&mut self, behaviour: &Name, now: Tick) {
        self.0.insert(behaviour.clone(), (now, self.times(behaviour).wrapping_add(1)));
        if self.0.len() > MAX_REMEMBERED
            && let Some((oldest, _)) = self.0.iter().min_by_key(|(_, (last, _))| *last)
        {
            self.0.remove(&oldest.clone());
        }
    }
}
