//! How well a mind knows each person, and how far what they have done has moved its liking and its trust.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_model::{Id, Tick, is_default};

use super::episodes::Episode;

/// Past this many people, the one who matters least is forgotten.
const MAX_BONDS: usize = 64;

/// Half of a liking, a grudge or a mistrust is gone after this many ticks in which nothing renews it.
const HALF_LIFE: u64 = 7200;

/// They change only on committed events, and fading is computed from ticks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bonds(BTreeMap<Id, Bond>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bond {
    /// When and where the two first had to do with each other. There is none for somebody known only by report.
    #[serde(skip_serializing_if = "is_default")]
    pub met: Option<(Tick, Id)>,
    /// From 0 to 100.
    pub familiarity: u8,
    /// From -100 to 100, as they stood at `changed`.
    pub liking: i32,
    pub trust: i32,
    pub changed: Tick,
    /// The episode that did most for them, and the one that did most against them.
    #[serde(skip_serializing_if = "is_default")]
    pub best: Option<Box<Cause>>,
    #[serde(skip_serializing_if = "is_default")]
    pub worst: Option<Box<Cause>>,
}

/// An episode, kept for as long as the relationship that it moved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cause {
    /// The change in liking.
    pub by: i32,
    pub episode: Episode,
}

fn faded(value: i32, since: Tick, now: Tick) -> i32 {
    let elapsed = now.since(since);
    let halved = i64::from(value) * 1024 / (1 << (elapsed / HALF_LIFE).min(30));
    let left = halved - halved * (elapsed % HALF_LIFE) as i64 / (2 * HALF_LIFE as i64);
    ((left + 512 * left.signum()) / 1024) as i32
}

/// The nearer a value is to the end that it moves toward, the less it moves.
fn moved(value: i32, by: i32) -> i32 {
    (value + by * (100 - value * by.signum()) / 100).clamp(-100, 100)
}

impl Bond {
    pub fn liking(&self, now: Tick) -> i32 {
        faded(self.liking, self.changed, now)
    }

    pub fn trust(&self, now: Tick) -> i32 {
        faded(self.trust, self.changed, now)
    }

    /// The episode that best accounts for its liking.
    pub fn cause(&self, now: Tick) -> Option<&Episode> {
        let cause = if self.liking(now) < 0 { &self.worst } else { &self.best };
        Some(&cause.as_ref()?.episode)
    }

    pub fn shift(&mut self, liking: i32, trust: i32, now: Tick) {
        (self.liking, self.trust) = (moved(self.liking(now), liking), moved(self.trust(now), trust));
        self.changed = now;
    }

    /// Changes its liking, and keeps `episode` if nothing that it remembers of them weighs more.
    pub fn credit(&mut self, episode: &Episode, by: i32, now: Tick) {
        self.shift(by, 0, now);
        let kept = if by < 0 { &mut self.worst } else { &mut self.best };
        if kept.as_ref().is_none_or(|old| faded(old.by, old.episode.learned, now).abs() <= by.abs()) {
            *kept = Some(Box::new(Cause { by, episode: Episode { shared: Vec::new(), ..episode.clone() } }));
        }
    }

    /// Takes back what `episode` did, now that it is no longer believed.
    pub fn retract(&mut self, episode: &Episode, now: Tick) {
        let is_it = |cause: &mut Box<Cause>| cause.episode.claim == episode.claim && !cause.episode.is_seen();
        if let Some(cause) = self.worst.take_if(is_it).or_else(|| self.best.take_if(is_it)) {
            self.shift(-faded(cause.by, cause.episode.learned, now), 0, now);
        }
    }
}

impl Bonds {
    pub fn with(&self, who: &Id) -> Option<&Bond> {
        self.0.get(who)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Bond)> {
        self.0.iter()
    }

    /// The bond with `who`, which begins now if there is none.
    pub fn of(&mut self, who: &Id, now: Tick) -> &mut Bond {
        if self.0.len() >= MAX_BONDS && !self.0.contains_key(who) {
            let weight =
                |bond: &Bond| bond.liking(now).abs() + bond.trust(now).abs() + i32::from(bond.familiarity);
            if let Some((least, _)) = self.0.iter().min_by_key(|(_, bond)| weight(bond)) {
                self.0.remove(&least.clone());
            }
        }
        self.0.entry(who.clone()).or_default()
    }

    /// Notes that the character has had to do with `who`, face to face.
    pub fn meet(&mut self, who: &Id, place: &Id, now: Tick) {
        let bond = self.of(who, now);
        bond.met.get_or_insert_with(|| (now, place.clone()));
        bond.familiarity = bond.familiarity.saturating_add(1).min(100);
    }
}
