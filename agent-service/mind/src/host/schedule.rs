//! Which mind thinks next. Whoever a player or a director waits for comes first, and idle thought last.

use std::collections::BTreeSet;

use troupe_model::{Id, Tick};

use super::Host;

/// With this many commands on their way to the world, only those who are waited for add to them. That
/// keeps the queues short in which an answer has to wait.
const MAX_UNCOMMITTED: usize = 128;

/// A reaction goes before routine that fell due up to this many ticks earlier. With no such bound, a crowd
/// that keeps rousing itself would never be saved.
const REACTIONS_LEAD: u64 = 5;

/// Why a mind is to think, and since when. The most pressing sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    /// A player or a director is waiting for it.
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

enum Job<'a> {
    Think(&'a (Due, Id)),
    Save,
}

/// The chores that are due and not done.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Backlog {
    pub chores: usize,
    /// The ticks for which the oldest has waited.
    pub lag: u64,
}

#[derive(Clone, Default)]
pub(super) struct Schedule {
    pub wakes: BTreeSet<(Due, Id)>,
    pub saves: BTreeSet<(Tick, Id)>,
    /// Those whose commands of this tick have not been seen to be committed, begun or refused.
    pub uncommitted: BTreeSet<Id>,
}

impl Due {
    /// For a mind that now wants to think at `wake`. Being roused again does not lose it its place.
    pub fn after(old: Option<Self>, wake: Tick, is_waited_for: impl FnOnce() -> bool, now: Tick) -> Self {
        match old {
            _ if wake > Tick(0) => Self::Idle(wake),
            _ if is_waited_for() => Self::Called,
            Some(Self::Roused(since)) => Self::Roused(since),
            _ => Self::Roused(now),
        }
    }

    fn since(self) -> Tick {
        match self {
            Self::Called => Tick(0),
            Self::Roused(tick) | Self::Idle(tick) => tick,
        }
    }
}

impl Host {
    /// The kind of chore that is next, if one is due and there is room for its command.
    pub fn next_chore(&self) -> Option<Chore> {
        self.next_job().map(|job| match job {
            Job::Think((Due::Called | Due::Roused(_), _)) => Chore::Reaction,
            Job::Think((Due::Idle(_), _)) | Job::Save => Chore::Routine,
        })
    }

    /// Saves take their turn among idle thoughts, so that neither holds up the other for long.
    fn next_job(&self) -> Option<Job<'_>> {
        let Schedule { wakes, saves, uncommitted } = &self.schedule;
        if self.is_lockstep() {
            return None;
        }
        let has_room = uncommitted.len() < MAX_UNCOMMITTED;
        let idle = wakes.range((Due::Idle(Tick(0)), Id::default())..).next().filter(|_| has_room);
        let idle = idle.map(|wake| (wake.0.since(), &wake.1, Job::Think(wake)));
        let save = saves.first().map(|(tick, character)| (*tick, character, Job::Save));
        let routine = idle
            .into_iter()
            .chain(save)
            .filter(|(tick, ..)| *tick <= self.now)
            .min_by_key(|(tick, character, _)| (*tick, *character));
        let reaction = wakes.first().filter(|(due, _)| has_room && !matches!(due, Due::Idle(_)));
        let goes_first = |tick: Tick| reaction.is_none_or(|(due, _)| tick + REACTIONS_LEAD < due.since());
        routine.filter(|(tick, ..)| goes_first(*tick)).map(|(.., job)| job).or(reaction.map(Job::Think))
    }

    /// Measures the backlog, in time proportional to its size.
    pub fn backlog(&self) -> Backlog {
        let wakes = self.schedule.wakes.iter().map(|(due, _)| match due {
            Due::Called => self.now,
            // It may have been roused in the last moment of that tick.
            Due::Roused(tick) => self.now.min(*tick + 1),
            Due::Idle(tick) => *tick,
        });
        let saves = self.schedule.saves.iter().map(|(tick, _)| *tick);
        let is_due = |tick: &Tick| *tick <= self.now;
        wakes.take_while(is_due).chain(saves.take_while(is_due)).fold(Backlog::default(), |backlog, tick| {
            Backlog { chores: backlog.chores + 1, lag: backlog.lag.max(self.now.since(tick)) }
        })
    }

    /// Lets those think who are due no later than `last`.
    pub(super) fn think_through(&mut self, last: Due) {
        while self.schedule.wakes.first().is_some_and(|(due, _)| *due <= last)
            && let Some((_, character)) = self.schedule.wakes.pop_first()
        {
            self.wake(&character);
        }
    }

    pub(super) fn do_chore(&mut self) {
        match self.next_job() {
            Some(Job::Think(wake)) => {
                let wake = wake.clone();
                self.schedule.wakes.remove(&wake);
                self.wake(&wake.1);
            }
            Some(Job::Save) => self.save_next(),
            None => {}
        }
    }

    pub(super) fn wake_if_due(&mut self, character: &Id) {
        let due = self.minds.get(character).and_then(|hosted| hosted.wake);
        if let Some(due) = due.filter(|due| *due <= Due::Idle(self.now)) {
            self.schedule.wakes.remove(&(due, character.clone()));
            self.wake(character);
        }
    }

    fn wake(&mut self, character: &Id) {
        if let Some(hosted) = self.minds.get_mut(character) {
            hosted.wake = None;
        }
        if !self.leaving.contains(character) {
            self.think(character);
        }
    }
}
