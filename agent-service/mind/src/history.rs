//! When a mind last did each thing, so that it does not repeat itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::Tick;

/// Past this many, the one done longest ago is forgotten.
const MAX_REMEMBERED: usize = 512;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct History<Key: Ord = Name>(BTreeMap<Key, (Tick, u32)>);

impl<Key: Ord> Default for History<Key> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Key: Ord + Clone> History<Key> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn forget(&mut self, is_over: impl Fn(&Key) -> bool) {
        self.0.retain(|key, _| !is_over(key));
    }

    /// The same, but for those that were done at `tick` or later.
    pub fn forget_before(&mut self, tick: Tick, is_over: impl Fn(&Key) -> bool) {
        self.0.retain(|key, (last, _)| *last >= tick || !is_over(key));
    }

    /// Those that were last done at `tick` or later.
    pub fn since(&self, tick: Tick) -> impl Iterator<Item = &Key> {
        self.0.iter().filter(move |(_, (last, _))| *last >= tick).map(|(key, _)| key)
    }

    pub fn clear(&mut self, key: &Key) {
        self.0.remove(key);
    }

    pub fn last(&self, key: &Key) -> Option<Tick> {
        self.0.get(key).map(|(last, _)| *last)
    }

    pub fn times(&self, key: &Key) -> u32 {
        self.0.get(key).map_or(0, |(_, times)| *times)
    }

    pub fn record(&mut self, key: &Key, now: Tick) {
        self.0.insert(key.clone(), (now, self.times(key).wrapping_add(1)));
        if self.0.len() > MAX_REMEMBERED
            && let Some((oldest, _)) = self.0.iter().min_by_key(|(_, (last, _))| *last)
        {
            self.0.remove(&oldest.clone());
        }
    }
}
