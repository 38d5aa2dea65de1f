//! Which mind thinks next. Whoever is called on comes first, and idle thought last.

use std::collections::BTreeSet;

use troupe_model::{Id, Tick};

use super::Host;

/// With this many commands on their way to the world, only those who are called on add to them. That
/// keeps the queues short in which an answer has to wait.
const MAX_UNCOMMITTED: usize = 256;

/// Why a mind is to think, and since when. The most pressing sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    /// It has been addressed or directed.
    Called,
    Roused(Tick),
    Idle(Tick),
}

/// Work that can wait.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chore {
    /// A mind has noticed something, or its act has ended.
    Reaction,
    /// A mind's time to think, or to be saved, has come.
    Routine,
}

/// The chores that are due and not done.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Backlog {
    pub chores: usize,
    /// The ticks for which the oldest has waited.
    pub lag: u64,
}

#[derive(Default)]
pub(super) struct Schedule {
    pub wakes: BTreeSet<(Due, Id)>,
    pub saves: BTreeSet<(Tick, Id)>,
    /// Those whose commands of this tick have not been seen to be committed or refused.
    pub uncommitted: BTreeSet<Id>,
}

impl Due {
    /// For a mind that now wants to think at `wake`. Being roused again does not lose it its place.
    pub fn after(old: Option<Self>, wake: Tick, is_called_on: impl FnOnce() -> bool, now: Tick) -> Self {
        match old {
            _ if wake > Tick(0) => Self::Idle(wake),
            _ if is_called_on() => Self::Called,
            Some(Self::Roused(since)) => Self::Roused(since),
            _ => Self::Roused(now),
        }
    }
}

impl Host {
    /// The kind of chore that is next, if one is due and there is room for its command.
    pub fn next_chore(&self) -> Option<Chore> {
        let next = match self.schedule.wakes.first() {
            _ if self.is_lockstep() || self.schedule.uncommitted.len() >= MAX_UNCOMMITTED => return None,
            Some((Due::Called | Due::Roused(_), _)) => return Some(Chore::Reaction),
            Some((Due::Idle(tick), _)) => Some(tick),
            None => None,
        };
        let mut ticks = next.into_iter().chain(self.schedule.saves.first().map(|(tick, _)| tick));
        ticks.any(|tick| *tick <= self.now).then_some(Chore::Routine)
    }

    /// It takes time in proportion to the backlog.
    pub fn backlog(&self) -> Backlog {
        let wakes = self.schedule.wakes.iter().map(|(due, _)| match due {
            Due::Called => self.now,
            Due::Roused(tick) | Due::Idle(tick) => *tick,
        });
        let saves = self.schedule.saves.iter().map(|(tick, _)| *tick);
        let is_due = |tick: &Tick| *tick <= self.now;
        wakes.take_while(is_due).chain(saves.take_while(is_due)).fold(Backlog::default(), |backlog, tick| {
            Backlog { chores: backlog.chores + 1, lag: backlog.lag.max(self.now.since(tick)) }
        })
    }

    /// Lets those think who are due no later than `last`.
    pub(super) fn think_through(&mut self, last: Due) {
        while self.schedule.wakes.first().is_some_and(|(due, _)| *due <= last) {
            self.think_next();
        }
    }

    /// Saves take their turn among idle thoughts, so that neither holds up the other for long.
    pub(super) fn do_chore(&mut self) {
        match (self.schedule.wakes.first(), self.schedule.saves.first()) {
            (Some((Due::Idle(wake), thinker)), Some((save, saved))) if (save, saved) < (wake, thinker) => {
                self.save_next()
            }
            (Some(_), _) => self.think_next(),
            (None, _) => self.save_next(),
        }
    }

    fn think_next(&mut self) {
        let Some((_, character)) = self.schedule.wakes.pop_first() else { return };
        self.seats.get_mut(&character).into_iter().for_each(|seat| seat.wake = None);
        if !self.leaving.contains(&character) {
            self.think(&character);
        }
    }
}
