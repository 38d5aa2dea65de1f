//! When a mind last did each thing, so that it does not repeat itself.

use std::collections::{BTreeMap, HashMap};

use foldhash::fast;
use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::Tick;

use crate::character::repertoire::Fingerprint;

/// Past this many, the one done longest ago is forgotten.
const MAX_REMEMBERED: usize = 512;

/// A line that has not been said for this long counts as new again: two weeks of the usual days.
const SAID_TICKS: u64 = 25_200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct History<Key: Ord>(BTreeMap<Key, (Tick, u32)>);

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
        self.record_and_forget(key, now);
    }

    /// Returns what had to make room.
    fn record_and_forget(&mut self, key: &Key, now: Tick) -> Option<Key> {
        let (last, times) = self.0.entry(key.clone()).or_default();
        (*last, *times) = (now, times.wrapping_add(1));
        (self.0.len() > MAX_REMEMBERED).then_some(())?;
        let oldest = self.0.iter().min_by_key(|(_, (last, _))| *last)?.0.clone();
        self.0.remove(&oldest);
        Some(oldest)
    }
}

/// The history of a mind's behaviours. Every decision ranks dozens by it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "History<Name>")]
pub(crate) struct BehaviourHistory {
    history: History<Name>,
    /// The same ticks, packed closely.
    index: HashMap<Fingerprint, Tick, fast::FixedState>,
}

impl BehaviourHistory {
    pub fn last(&self, behaviour: &Name) -> Option<Tick> {
        self.last_by(Fingerprint::of(behaviour))
    }

    /// Whether `behaviour` has not been done within the last `ticks`.
    pub fn has_rested(&self, behaviour: &Name, now: Tick, ticks: u64) -> bool {
        self.last(behaviour).is_none_or(|last| now.since(last) >= ticks)
    }

    #[inline]
    pub fn last_by(&self, print: Fingerprint) -> Option<Tick> {
        self.index.get(&print).copied()
    }

    /// The behaviours whose ids start with `prefix`, and that have not been done within the last `ticks`.
    pub fn rested<'a>(&'a self, prefix: &'a str, now: Tick, ticks: u64) -> impl Iterator<Item = &'a Name> {
        let such =
            self.history.0.range(Name::from(prefix)..).take_while(move |(id, _)| id.starts_with(prefix));
        such.filter(move |(_, (last, _))| now.since(*last) >= ticks).map(|(id, _)| id)
    }

    pub fn times(&self, behaviour: &Name) -> u32 {
        self.history.times(behaviour)
    }

    pub fn record(&mut self, behaviour: &Name, now: Tick) {
        // Only a new entry makes the history longer, so only then are old ones looked for.
        if self.index.insert(Fingerprint::of(behaviour), now).is_none() {
            for id in Vec::from_iter(self.rested("voice.", now, SAID_TICKS).cloned()) {
                self.clear(&id);
            }
        }
        self.history.record_and_forget(behaviour, now).iter().for_each(|oldest| self.clear(oldest));
    }

    pub fn clear(&mut self, behaviour: &Name) {
        self.history.clear(behaviour);
        self.index.remove(&Fingerprint::of(behaviour));
    }
}

impl From<History<Name>> for BehaviourHistory {
    fn from(history: History<Name>) -> Self {
        let index = history.0.iter().map(|(id, (last, _))| (Fingerprint::of(id), *last)).collect();

        Self { history, index }
    }
}

impl Serialize for BehaviourHistory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.history.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_forgotten_after_two_weeks_and_a_thread_is_not() {
        let [line, thread, later] =
            ["voice.idle.any.1", "own.thread.once", "voice.idle.any.2"].map(Name::from);
        let mut history = BehaviourHistory::default();
        for (id, tick) in [(&line, 0), (&thread, 0), (&later, SAID_TICKS)] {
            history.record(id, Tick(tick));
        }
        assert_eq!([&line, &thread, &later].map(|id| history.times(id)), [0, 1, 1]);
    }
}
