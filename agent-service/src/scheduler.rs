//! Spreads a crowd's routine over each tick, so that an answer never waits behind all of it.

use std::time::{Duration, Instant};

use troupe_mind::Chore;
use troupe_model::Tick;

/// How long the minds may think before the host listens again.
const SLICE: Duration = Duration::from_millis(3);
/// The time between one share of a crowd's chores and the next. A share's acts travel together, and so
/// cost far less than they would one by one.
const REST: Duration = Duration::from_millis(20);
/// A host with no more routine than this in a tick does every chore at once, so a small cast never waits.
const AT_ONCE: usize = 64;
/// The rest are spread over this share of the tick, in per cent, and what is left is for catching up.
const SPREAD_PER_CENT: u32 = 80;
/// A longer tick, or a pause, is taken to be this long.
const LONGEST_TICK: Duration = Duration::from_millis(Tick::MS);
/// However much there is to hear, chores get a slice this often.
const LONGEST_NEGLECT: Duration = Duration::from_millis(50);

pub(crate) struct Scheduler {
    began: Instant,
    /// The time over which the routine of this tick is to be done.
    spread: Duration,
    routine: usize,
    /// How much of it may have been done by now, and how much has.
    allowed: usize,
    done: usize,
    next_share: Instant,
    /// Whether some of the present share is left.
    is_sharing: bool,
    last_slice: Instant,
}

impl Scheduler {
    pub fn new(now: Instant) -> Self {
        Self {
            began: now,
            spread: Duration::ZERO,
            routine: 0,
            allowed: 0,
            done: 0,
            next_share: now,
            is_sharing: false,
            last_slice: now,
        }
    }

    /// The tick is expected to be as long as the last, which follows any change of speed.
    pub fn begin_tick(&mut self, routine: usize, now: Instant) {
        let spread = (now - self.began).min(LONGEST_TICK) * SPREAD_PER_CENT / 100;
        *self = Self { spread, routine, last_slice: self.last_slice, ..Self::new(now) };
    }

    /// When chores may next be done, if not at once.
    pub fn due(&self) -> Option<Instant> {
        (self.routine > AT_ONCE && !self.is_sharing).then_some(self.next_share)
    }

    pub fn is_neglected(&self, now: Instant) -> bool {
        now - self.last_slice.max(self.next_share) >= LONGEST_NEGLECT
    }

    /// Whether a slice of chores may begin.
    pub fn begin_slice(&mut self, now: Instant) -> bool {
        match self.due() {
            Some(due) if now < due => return false,
            Some(_) => {
                let share = (now + REST - self.began).div_duration_f64(self.spread.max(REST));
                self.allowed = (self.done + AT_ONCE).max((self.routine as f64 * share) as usize);
                self.next_share = now + REST;
            }
            None => {}
        }
        (self.is_sharing, self.last_slice) = (false, now);
        true
    }

    /// Whether this chore belongs in the slice.
    pub fn admits(&mut self, chore: Chore, now: Instant) -> bool {
        let is_in_share = chore == Chore::Reaction || self.routine <= AT_ONCE || self.done < self.allowed;
        self.is_sharing = is_in_share && now - self.last_slice >= SLICE;
        let is_admitted = is_in_share && !self.is_sharing;
        self.done += usize::from(is_admitted && chore == Chore::Routine);
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The millisecond of its tick in which each routine chore is done, if they take no time.
    fn times(chores: usize, tick_ms: u64) -> Vec<u64> {
        let start = Instant::now();
        let (mut scheduler, at) = (Scheduler::new(start), |ms| start + Duration::from_millis(tick_ms + ms));
        scheduler.begin_tick(chores, at(0));
        let mut times = Vec::new();
        for ms in 0..tick_ms {
            if scheduler.begin_slice(at(ms)) {
                while times.len() < chores && scheduler.admits(Chore::Routine, at(ms)) {
                    times.push(ms);
                }
            }
        }
        times
    }

    #[test]
    fn a_small_cast_thinks_at_once_and_a_crowd_evenly_within_the_tick() {
        assert_eq!(times(12, 1000), [0; 12]);
        for (tick_ms, most_at_once) in [(1000, 251), (250, 1001)] {
            let times = times(10_000, tick_ms);
            assert_eq!(times.len(), 10_000);
            assert!(times[9_999] <= tick_ms * 8 / 10);
            assert!(times.chunk_by(|a, b| a == b).all(|share| share.len() <= most_at_once));
        }
    }

    #[test]
    fn a_share_that_outlasts_its_slice_goes_on_once_the_host_has_listened() {
        let start = Instant::now();
        let mut scheduler = Scheduler::new(start);
        scheduler.begin_tick(10_000, start);
        assert!(scheduler.begin_slice(start) && scheduler.admits(Chore::Reaction, start));
        assert!(!scheduler.admits(Chore::Reaction, start + SLICE));
        assert!(scheduler.begin_slice(start + SLICE) && scheduler.admits(Chore::Reaction, start + SLICE));
        assert_eq!(scheduler.due(), Some(start + REST));
        assert!(
            !scheduler.is_neglected(start + REST) && scheduler.is_neglected(start + REST + LONGEST_NEGLECT)
        );
    }
}
