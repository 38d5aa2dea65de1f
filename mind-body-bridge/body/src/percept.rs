//! A body's mapping from sensor data to percepts, which do not flicker.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::Name;
use troupe_model::render::Pose;
use troupe_model::{Id, Percept};

use crate::Body;

/// The sensors that are worked out from poses.
pub(crate) const DERIVED: [&str; 3] = ["distance", "closing", "speed"];

/// Past this many percepts that hold or are about to, a body takes on no more.
const MAX_WATCHED: usize = 64;

/// Poses that come closer together than this say too little about speed.
const LEAST_INTERVAL_MS: u64 = 40;

/// When a sensor's values amount to a percept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Threshold {
    /// `distance` in paces, `closing` or `speed` in paces a second, or any that a driver reports.
    pub sensor: Name,
    /// It begins below this value.
    pub below: Option<i32>,
    /// Or else it begins above this one.
    pub above: Option<i32>,
    /// It ends only on getting back to this value. The default is where it begins.
    pub until: Option<i32>,
    /// How long a value must stay past either mark before that counts. The default is 150.
    pub for_ms: Option<u32>,
}

impl Threshold {
    fn holds(&self, held: bool, thousandths: i64) -> bool {
        let mark = |begins: i32| 1000 * i64::from(self.until.filter(|_| held).unwrap_or(begins));
        self.below
            .map(|below| thousandths < mark(below))
            .or(self.above.map(|above| thousandths > mark(above)))
            .unwrap_or(false)
    }

    pub(crate) fn check(&self, path: &KeyPath, mistakes: &mut Mistakes) {
        mistakes.check_range(&path.key("for_ms"), self.for_ms.unwrap_or(0), 0..=60_000);
        // A driver may have any sensor, but one that is nearly the bridge's own is a slip.
        if troupe_language::closest(&self.sensor, DERIVED).is_some() && !DERIVED.contains(&&*self.sensor) {
            mistakes.unknown(&path.key("sensor"), "sensor", &self.sensor, DERIVED);
        }
        match (self.below, self.above, self.until) {
            _ if self.sensor.is_empty() || self.below.is_some() == self.above.is_some() => {
                let mistake = mistakes.add(Code::Missing, path, "this percept is incomplete");
                mistake.in_key().help("give it `sensor`, and either `below` or `above`");
            }
            (Some(below), _, Some(until)) => {
                mistakes.check_range(&path.key("until"), until, below.into()..=1_000_000)
            }
            (_, Some(above), Some(until)) => {
                mistakes.check_range(&path.key("until"), until, -1_000_000..=above.into())
            }
            _ => {}
        }
    }
}

/// One body's percepts, by name and by whom they are about.
#[derive(Clone, Default)]
pub(crate) struct Senses(BTreeMap<(Name, Id), PerceptState>);

#[derive(Clone, Default)]
struct PerceptState {
    holds: bool,
    /// When it will change, if the sensor stays as it is.
    flips: Option<u64>,
}

impl Senses {
    pub fn read(&mut self, body: &Body, sensor: &str, other: &Id, thousandths: i64, now_ms: u64) {
        for (name, threshold) in body.percept.iter().filter(|(_, threshold)| threshold.sensor == sensor) {
            let key = (name.clone(), other.clone());
            let held = self.0.get(&key).is_some_and(|watch| watch.holds);
            match (threshold.holds(held, thousandths), held) {
                (false, false) => drop(self.0.remove(&key)),
                (true, false) if self.0.len() >= MAX_WATCHED && !self.0.contains_key(&key) => {}
                (holds, _) => {
                    let watch = self.0.entry(key).or_default();
                    let due = watch.flips.unwrap_or(now_ms + u64::from(threshold.for_ms.unwrap_or(150)));
                    watch.flips = (holds != held).then_some(due);
                }
            }
        }
    }

    /// Ends at once the percepts that are `lost`, by their name and subject.
    pub fn lose(&mut self, now_ms: u64, lost: impl Fn(&Name, &Id) -> bool) {
        self.0.retain(|(name, other), watch| watch.holds || !lost(name, other));
        self.0
            .iter_mut()
            .filter(|((name, other), _)| lost(name, other))
            .for_each(|(_, watch)| watch.flips = Some(now_ms));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next_wake_ms(&self) -> Option<u64> {
        self.0.values().filter_map(|watch| watch.flips).min()
    }

    /// Those that have begun or ended by now.
    pub fn changes(&mut self, now_ms: u64) -> Vec<Percept> {
        let mut changes = Vec::new();
        self.0.retain(|(name, other), watch| {
            if watch.flips.take_if(|due| *due <= now_ms).is_some() {
                watch.holds = !watch.holds;
                changes.push(Percept {
                    name: name.clone(),
                    other: other.clone(),
                    ticks: if watch.holds { u32::MAX } else { 0 },
                });
            }
            watch.holds || watch.flips.is_some()
        });
        changes
    }
}

/// Where a driver last said that each thing was, and how fast it is going.
#[derive(Clone, Default)]
pub(crate) struct Tracks(pub BTreeMap<Id, Track>);

#[derive(Clone, Copy)]
pub(crate) struct Track {
    at: (i64, i64),
    when_ms: u64,
    velocity: Option<(i64, i64)>,
}

fn length((x, y): (i64, i64)) -> i64 {
    (i128::from(x).pow(2) + i128::from(y).pow(2)).isqrt() as i64
}

impl Tracks {
    pub fn follow(&mut self, poses: Vec<Pose>, now_ms: u64) {
        let tracks = poses.into_iter().map(|Pose { id, at }| {
            let track = match self.0.get(&id) {
                Some(old) if now_ms.saturating_sub(old.when_ms) < LEAST_INTERVAL_MS => *old,
                Some(old) => {
                    let rate = |now: i64, then: i64| (now - then) * 1000 / (now_ms - old.when_ms) as i64;
                    Track {
                        at,
                        when_ms: now_ms,
                        velocity: Some((rate(at.0, old.at.0), rate(at.1, old.at.1))),
                    }
                }
                None => Track { at, when_ms: now_ms, velocity: None },
            };
            (id, track)
        });
        self.0 = tracks.collect();
    }
}

impl Track {
    /// The [`DERIVED`] sensors for `other`. Its closing is its own doing, however this one moves.
    pub fn sense(&self, other: &Track) -> [Option<i64>; 3] {
        let gap = (self.at.0 - other.at.0, self.at.1 - other.at.1);
        let toward = |(x, y): (i64, i64)| {
            (i128::from(x) * i128::from(gap.0) + i128::from(y) * i128::from(gap.1))
                / i128::from(length(gap).max(1))
        };
        [
            Some(length(gap)),
            other.velocity.map(|velocity| toward(velocity) as i64),
            other.velocity.map(length),
        ]
    }
}
