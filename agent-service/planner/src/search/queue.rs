//! A queue of moves to try, the lowest key first and then the oldest.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// A state's moves share one entry, so a wide choice takes little room.
#[derive(Default)]
pub struct Queue {
    buckets: BTreeMap<u64, VecDeque<Entry>>,
    entries: usize,
}

struct Entry {
    state: u32,
    moves: Range<usize>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    pub fn bytes(&self) -> usize {
        // A bucket is seldom full.
        self.entries * size_of::<Entry>() * 3 / 2 + self.buckets.len() * 128
    }

    pub fn push(&mut self, key: u64, state: u32, moves: Range<usize>) {
        if !moves.is_empty() {
            self.buckets.entry(key).or_default().push_back(Entry { state, moves });
            self.entries += 1;
        }
    }

    /// A state and one of its moves.
    pub fn pop(&mut self) -> Option<(u32, usize)> {
        let mut bucket = self.buckets.first_entry()?;
        let entry = bucket.get_mut().front_mut()?;
        let popped = (entry.state, entry.moves.next()?);
        if entry.moves.is_empty() {
            bucket.get_mut().pop_front();
            self.entries -= 1;
            if bucket.get().is_empty() {
                bucket.remove();
            }
        }
        Some(popped)
    }
}
