//! The latest lines that players have said to nobody in particular, and who answered each first.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use troupe_model::{Event, Id};

/// Past this many, the oldest is forgotten.
const MAX_LINES: usize = 64;

/// By `seq`, the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenLines(VecDeque<(u64, Option<Id>)>);

impl OpenLines {
    pub fn apply(&mut self, event: &Event) {
        if event.is_story() && event.wants_one_answer() {
            self.0.drain(..self.0.len().saturating_sub(MAX_LINES - 1));
            self.0.push_back((event.seq, None));
        } else if let Some(at) = event.answers.and_then(|seq| self.find(seq))
            && let (_, first @ None) = &mut self.0[at]
        {
            first.clone_from(&event.actor);
        }
    }

    pub fn answerer(&self, seq: u64) -> Option<&Id> {
        self.0[self.find(seq)?].1.as_ref()
    }

    fn find(&self, seq: u64) -> Option<usize> {
        self.0.binary_search_by_key(&seq, |(line, _)| *line).ok()
    }
}
