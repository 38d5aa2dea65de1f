//! Times ticks and reactions, which end at a commit and may have begun several commits before.

use std::collections::VecDeque;
use std::time::Instant;

use metrics::histogram;
use troupe_model::Position;
use troupe_model::protocol::BridgeToWorld;
use troupe_world::{Entry, Input};

/// A reaction to anything older than this many commits is not timed. A busy world takes half a minute
/// to make them.
const MAX_COMMITS: usize = 16_384;

#[derive(Default)]
pub(super) struct Stopwatch {
    /// The first position of each recent commit, and when the commit began.
    commits: VecDeque<(Position, Instant)>,
    /// What the acts of the open batch react to.
    causes: Vec<Position>,
    /// When the open batch began a tick, if it has.
    tick: Option<Instant>,
}

impl Stopwatch {
    pub fn hear(&mut self, input: &Input) {
        if let Input::Bridge(_, BridgeToWorld::Act(act) | BridgeToWorld::Attempt(act)) = input {
            self.causes.extend(act.command.reacts_to);
        }
    }

    pub fn begin_tick(&mut self) {
        self.tick.get_or_insert_with(Instant::now);
    }

    pub fn committed(&mut self, entries: &[Entry], began: Instant) {
        if let Some(tick) = self.tick.take() {
            histogram!("troupe_world_tick_seconds").record(tick.elapsed());
        }
        for cause in self.causes.drain(..) {
            let later = self.commits.partition_point(|(first, _)| *first <= cause);
            if let Some(index) = later.checked_sub(1) {
                histogram!("troupe_world_reaction_seconds").record(self.commits[index].1.elapsed());
            }
        }
        self.commits.extend(entries.first().map(|entry| (entry.position, began)));
        if self.commits.len() > MAX_COMMITS {
            self.commits.pop_front();
        }
    }
}
