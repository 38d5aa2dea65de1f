//! When each part of the last few days began, so that a mind can say "yesterday evening" of a tick.

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::Tick;

/// Past this many parts of days, the oldest is forgotten.
const MAX_PARTS: usize = 28;

/// A day begins with this value of the world's `time/1`.
const MORNING: &str = "morning";

/// Each value that `time/1` has had, with the tick at which the mind first saw it. The oldest is first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calendar(Vec<(Tick, Name)>);

impl Calendar {
    pub fn see(&mut self, part: &Name, now: Tick) {
        if self.0.last().is_none_or(|(_, last)| last != part) {
            self.0.drain(..self.0.len().saturating_sub(MAX_PARTS - 1));
            self.0.push((now, part.clone()));
        }
    }

    /// How many days ago `tick` was, and in what part of that day. `None` if the world has no time of day, or the
    /// mind does not remember so far back.
    pub fn date(&self, tick: Tick) -> Option<(usize, &Name)> {
        let at = self.0.iter().rposition(|(began, _)| *began <= tick)?;
        Some((self.0[at + 1..].iter().filter(|(_, part)| part == MORNING).count(), &self.0[at].1))
    }
}
