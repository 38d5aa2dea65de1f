//! The ticks at which a measure is taken, an interview is held or the network is read.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{counted, listed};

use crate::spec::{MAX_TICKS, item};
use crate::{Condition, Scalar};

#[derive(Debug, Clone, Default)]
pub(crate) struct Schedule {
    at: BTreeSet<u64>,
    /// It counts from tick 0.
    every: Option<u64>,
    has_end: bool,
}

impl Schedule {
    pub fn end() -> Self {
        Self { has_end: true, ..Self::default() }
    }

    /// Reads the keys `at` and `every` of the table at `path`, which may give up to `most` ticks in a run.
    /// `None` if it has neither.
    pub fn compile(
        path: &KeyPath,
        (at, every): (&[Scalar], Option<u64>),
        most: u64,
        conditions: &[Condition],
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let ends = || conditions.iter().map(|condition| condition.settings.ticks);
        let (shortest, longest) =
            (ends().min().unwrap_or(MAX_TICKS.unsigned_abs()), ends().max().unwrap_or(0));
        let mut schedule = Self { at: BTreeSet::new(), every, has_end: every.is_some() };
        for (index, tick) in at.iter().enumerate() {
            let place = item(path.key("at"), index, at.len());
            match tick {
                Scalar::Text(word) if word == "end" => schedule.has_end = true,
                Scalar::Number(tick @ 0..) if tick.unsigned_abs() <= shortest => {
                    schedule.at.insert(tick.unsigned_abs());
                }
                Scalar::Number(tick) => {
                    mistakes
                        .add(Code::OutOfRange, &place, format!("a run has no tick {tick}"))
                        .help(format!("use a tick from 0 to {shortest}, or \"end\""));
                }
                _ => {
                    mistakes
                        .add(Code::WrongType, &place, "this is no tick")
                        .help("write a number, or \"end\"");
                }
            }
        }
        let (key, help) = match every {
            Some(_) if !at.is_empty() => {
                let mistake = mistakes.add(Code::Clash, &path.key("every"), "this has `at` already");
                mistake.in_key().help("keep either `at` or `every`");
                return Some(schedule);
            }
            Some(every) if every == 0 || longest.div_ceil(every) > most => {
                ("every", format!("use `every = {}` or more", longest.div_ceil(most).max(1)))
            }
            None if at.len() as u64 > most => ("at", "list fewer".into()),
            None if at.is_empty() => return None,
            _ => return Some(schedule),
        };
        let message = format!("this may be done at most {most} times in a run");
        mistakes.add(Code::OutOfRange, &path.key(key), message).help(help);
        Some(schedule)
    }

    /// `last` is the run's last tick.
    pub fn has(&self, tick: u64, last: u64) -> bool {
        (self.has_end && tick == last)
            || self.at.contains(&tick)
            || (tick < last && self.every.is_some_and(|every| tick.is_multiple_of(every)))
    }

    pub fn first(&self, last: u64) -> u64 {
        if self.every.is_some() { 0 } else { self.at.first().copied().unwrap_or(last) }
    }

    pub fn last(&self, last: u64) -> u64 {
        self.at.last().copied().filter(|_| !self.has_end).unwrap_or(last)
    }

    /// Whether it has several ticks.
    pub fn is_series(&self) -> bool {
        self.every.is_some() || self.at.len() + usize::from(self.has_end) > 1
    }

    /// Its last tick, as "the end" or "tick 300".
    pub fn last_in_words(&self) -> String {
        self.at.last().filter(|_| !self.has_end).map_or("the end".into(), |tick| format!("tick {tick}"))
    }

    /// As "every 100 ticks" or "at tick 50 and the end".
    pub fn in_words(&self) -> String {
        let ticks = self.at.iter().map(|tick| format!("tick {tick}"));
        let ticks: Vec<String> = ticks.chain(self.has_end.then(|| "the end".into())).collect();
        match self.every {
            Some(1) => "at every tick".into(),
            Some(every) => format!("every {}", counted(every as usize, "tick")),
            None => format!("at {}", listed(&ticks, "and")),
        }
    }
}
