//! When characters were absent, and so how much of a wait counts.
//!
//! Deadlines are stored as if nobody were ever absent, and are postponed only as they are read. The
//! absences come from the journal, so a mind that is loaded from any checkpoint has the same deadlines.
//!
//! While a driver holds a line past its time, all who hear it count as absent, since none of them may speak.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Attendance, Event, Id, Tick};

use crate::memory::beliefs::Beliefs;

/// Past this many, the earliest absence is forgotten.
const MAX_ABSENCES: usize = 256;

/// When more than this many go absent at once, a mind notes only those whom it knows.
const MAX_STRANGERS: usize = 32;

/// How long an absence is kept once it is over.
const KEPT_TICKS: u64 = 3600;

/// Sorted by when they began.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Absences(Vec<Absence>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Absence {
    /// `None` for the mind's own character.
    who: Option<Id>,
    since: Tick,
    /// Until the character returns, this is when the story will stop waiting.
    until: Tick,
}

/// For a wait that depends on no other character.
pub(crate) fn alone(_: &Id) -> bool {
    false
}

impl Absences {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in a change in the attendance of `characters`. True if a deadline has come closer.
    pub fn record(&mut self, me: &Id, beliefs: &Beliefs, change: (Attendance, &[Term]), now: Tick) -> bool {
        let (change, characters) = change;
        let is_listed = |id: &Id| characters.binary_search(&id.into()).is_ok();
        self.0.retain(|absence| now.since(absence.until) < KEPT_TICKS);
        match change {
            Attendance::Absent(since) => {
                let others: Vec<&Id> = if characters.len() <= MAX_STRANGERS {
                    characters.iter().filter_map(Term::as_atom).collect()
                } else {
                    let known = beliefs.facts().subjects("kind", &Name::fixed("character"));
                    known.filter(|id| is_listed(id)).take(MAX_ABSENCES).collect()
                };
                let others = others.into_iter().filter(|id| *id != me).map(|id| Some(id.clone()));
                // Its own goes last, so that it is the last of these to be forgotten.
                let absent = others.chain(is_listed(me).then_some(None));
                let until = since + Attendance::MAX_WAIT_TICKS;
                self.0.extend(absent.map(|who| Absence { who, since, until }));
                self.0.sort_by_key(|absence| absence.since);
                self.0.drain(..self.0.len().saturating_sub(MAX_ABSENCES));
                false
            }
            Attendance::Returned => {
                let mut has_ended = false;
                for absence in &mut self.0 {
                    if absence.until > now && is_listed(absence.who.as_ref().unwrap_or(me)) {
                        (absence.until, has_ended) = (now, true);
                    }
                }
                self.forget_shared(now);
                has_ended
            }
            Attendance::Overdue => false,
        }
    }

    /// Its own absence stops every wait, so the others' that lay within it need not be kept.
    fn forget_shared(&mut self, now: Tick) {
        if let Some(own) = self.0.iter().find(|absence| absence.who.is_none() && absence.until == now) {
            let since = own.since;
            self.0.retain(|absence| absence.who.is_none() || absence.since < since || absence.until > now);
            self.0.shrink_to_fit();
        }
    }

    /// Stops every wait from `since`, until [`Self::end_overtime`].
    pub fn begin_overtime(&mut self, since: Tick) {
        self.0.retain(|absence| since.since(absence.until) < KEPT_TICKS);
        self.0.drain(..self.0.len().saturating_sub(MAX_ABSENCES - 1));
        let at = self.0.partition_point(|absence| absence.since <= since);
        self.0.insert(at, Absence { who: None, since, until: since + Event::MAX_DRIVEN_TICKS });
    }

    pub fn end_overtime(&mut self, since: Tick, now: Tick) {
        let is_open =
            |absence: &Absence| absence.who.is_none() && absence.since == since && absence.until > now;
        match self.0.iter().position(is_open) {
            Some(at) if now > since => self.0[at].until = now,
            Some(at) => _ = self.0.remove(at),
            None => {}
        }
    }

    fn stopping(&self, is_party: impl Fn(&Id) -> bool) -> impl Iterator<Item = &Absence> {
        self.0.iter().filter(move |absence| absence.who.as_ref().is_none_or(&is_party))
    }

    /// When a wait of `ticks` that was to end at `due` really ends.
    pub fn postponed(&self, due: Tick, ticks: u64, is_party: impl Fn(&Id) -> bool) -> Tick {
        let mut reached = Tick(due.0.saturating_sub(ticks));
        let mut left = due.since(reached);
        for absence in self.stopping(is_party) {
            let counted = absence.since.since(reached);
            if counted >= left {
                break;
            }
            (reached, left) = (reached.max(absence.until), left - counted);
        }
        reached + left
    }

    /// The ticks from `start` to `now` in which every party was present.
    pub fn waited(&self, start: Tick, now: Tick, is_party: impl Fn(&Id) -> bool) -> u64 {
        let (mut reached, mut counted) = (start, 0);
        for absence in self.stopping(is_party) {
            counted += absence.since.min(now).since(reached);
            reached = reached.max(absence.until);
        }
        counted + now.since(reached)
    }
}

#[cfg(test)]
mod tests {
    use troupe_model::Seed;

    use super::*;

    #[test]
    fn a_wait_counts_just_the_ticks_in_which_every_party_was_present() {
        let people = ["me", "party", "stranger"].map(Id::from);
        let (is_party, beliefs) = (|id: &Id| *id == people[1], Beliefs::default());
        for seed in 0..200 {
            let (mut dice, mut absences) = (Seed(seed).dice("absences"), Absences::default());
            let (mut is_absent, mut counts) = ([false; 3], Vec::new());
            for now in (0..60).map(Tick) {
                for (who, is_absent) in people.iter().zip(&mut is_absent) {
                    if dice.below(8) == 0 || (*is_absent && now == Tick(59)) {
                        *is_absent = !*is_absent && now < Tick(59);
                        let change = if *is_absent { Attendance::Absent(now) } else { Attendance::Returned };
                        absences.record(&people[0], &beliefs, (change, &[who.into()]), now);
                    }
                }
                counts.push(!(is_absent[0] || is_absent[1]));
            }
            counts.resize(100, true);
            let (start, ticks) = (dice.below(60), 1 + dice.below(30));
            let counted = |end: usize| counts[start..end].iter().filter(|counts| **counts).count();
            let end = (start..100).find(|end| counted(*end) == ticks).unwrap();
            let postponed = absences.postponed(Tick((start + ticks) as u64), ticks as u64, is_party);
            assert_eq!(postponed, Tick(end as u64), "seed {seed}");
            let waited = absences.waited(Tick(start as u64), Tick(59), is_party);
            assert_eq!(waited, counted(59) as u64, "seed {seed}");
        }
    }
}
