//! A mind's passing opinions of other people: guesses, slights and blame. What lasts is in `bonds.rs`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::{Fact, Name};
use troupe_model::{Id, Tick, is_default};
use troupe_planner::Stance;

use super::absences::Absences;
use super::edits::Edits;
use crate::character::Persona;

/// How long each sort of opinion lasts.
const DISPOSITION_TICKS: u64 = 600;
const INTENTION_TICKS: u64 = 40;
const LOOK_TICKS: u64 = 40;
const SLIGHT_TICKS: u64 = 120;
const BLAME_TICKS: u64 = 300;

/// Past this many people, the impression that was formed longest ago is forgotten.
const MAX_IMPRESSIONS: usize = 32;

/// Holds only people of whom the mind has some opinion.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Relationships(BTreeMap<Id, Relationship>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Relationship {
    #[serde(skip_serializing_if = "is_default")]
    pub impression: Option<Impression>,
    /// The feeling that they last showed, and when.
    #[serde(skip_serializing_if = "is_default")]
    pub look: Option<(Name, Tick)>,
    /// When they left this character unanswered.
    #[serde(skip_serializing_if = "is_default")]
    pub ignored: Option<Tick>,
    /// The goals that they have thwarted, and when.
    #[serde(skip_serializing_if = "is_default")]
    pub blamed_for: BTreeMap<Name, Tick>,
}

/// Guesses about a person, each with the tick at which it lapses. They come only from what was seen, so they can
/// be wrong (Hayes-Roth and van Gent, section 1).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Impression {
    seems: Option<(Name, Tick)>,
    intends: Option<(Name, Tick)>,
    /// When the last guess was made.
    read: Tick,
}

/// A change in what a mind thinks of somebody.
#[derive(Debug, Clone)]
pub enum Opinion {
    /// A guess at their disposition, their intention, or both.
    Guess { who: Id, seems: Option<Name>, intends: Option<Name> },
    /// They have shown this feeling.
    Looks(Id, Name),
    /// They have left this character unanswered.
    Ignored(Id),
    /// They have spoken, so they no longer count as ignoring it.
    Spoke(Id),
    /// They have thwarted this goal, and nobody else is blamed for it any more.
    Blames(Id, Name),
    /// Nobody is blamed for this goal any more.
    Forgives(Name),
}

fn current(guess: &Option<(Name, Tick)>, now: Tick) -> Option<&Name> {
    guess.as_ref().filter(|(_, until)| now < *until).map(|(name, _)| name)
}

impl Impression {
    pub fn seems(&self, now: Tick) -> Option<&Name> {
        current(&self.seems, now)
    }

    pub fn intends(&self, now: Tick) -> Option<&Name> {
        current(&self.intends, now)
    }
}

impl Relationships {
    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Relationship)> {
        self.0.iter()
    }

    pub fn impression(&self, who: &Id) -> Option<&Impression> {
        self.0.get(who)?.impression.as_ref()
    }

    fn impressions(&self) -> impl Iterator<Item = (&Id, &Impression)> {
        self.iter().filter_map(|(who, relationship)| Some((who, relationship.impression.as_ref()?)))
    }

    /// Whether it still holds this goal's failure against anybody.
    pub fn blames_for(&self, goal: &Name, now: Tick) -> bool {
        let mut blamed = self.0.values().filter_map(|relationship| relationship.blamed_for.get(goal));
        blamed.any(|when| now.since(*when) < BLAME_TICKS)
    }

    /// Its guesses as `seems/2` and `intends/2`, for conditions to read.
    pub fn facts(&self, now: Tick) -> impl Iterator<Item = Fact> {
        let guesses = self.impressions().flat_map(move |(who, impression)| {
            [("seems", impression.seems(now)), ("intends", impression.intends(now))]
                .map(|(name, guess)| Some(Fact::new(name, [who.into(), guess?.into()])))
        });
        guesses.flatten()
    }

    pub fn form(&mut self, opinion: Opinion, now: Tick) {
        match opinion {
            Opinion::Guess { who, seems, intends } => {
                let impression = self.of(who).impression.get_or_insert_default();
                impression.seems =
                    seems.map(|seems| (seems, now + DISPOSITION_TICKS)).or(impression.seems.take());
                impression.intends =
                    intends.map(|intends| (intends, now + INTENTION_TICKS)).or(impression.intends.take());
                impression.read = now;
                if self.impressions().count() > MAX_IMPRESSIONS
                    && let Some((stalest, _)) =
                        self.impressions().min_by_key(|(_, impression)| impression.read)
                {
                    self.of(stalest.clone()).impression = None;
                }
            }
            Opinion::Looks(who, feeling) => self.of(who).look = Some((feeling, now)),
            Opinion::Ignored(who) => self.of(who).ignored = Some(now),
            Opinion::Spoke(who) => self.of(who).ignored = None,
            Opinion::Blames(who, goal) => {
                self.forgive(&goal);
                self.of(who).blamed_for.insert(goal, now);
            }
            Opinion::Forgives(goal) => self.forgive(&goal),
        }
        self.0.retain(|_, relationship| !is_default(relationship));
    }

    /// Whether [`Self::expire`] could have anything to do.
    pub fn may_expire(&self) -> bool {
        self.0
            .values()
            .any(|other| other.look.is_some() || other.ignored.is_some() || !other.blamed_for.is_empty())
    }

    /// Forgets old slights and blame, and the looks that are old or out of sight.
    pub fn expire(&mut self, now: Tick, absences: &Absences, is_here: impl Fn(&Id) -> bool) {
        self.0.retain(|who, relationship| {
            let age = |when: Tick| absences.waited(when, now, |other| other == who);
            relationship.look.take_if(|(_, when)| !is_here(who) || age(*when) >= LOOK_TICKS);
            relationship.ignored.take_if(|when| now.since(*when) >= SLIGHT_TICKS);
            relationship.blamed_for.retain(|_, when| now.since(*when) < BLAME_TICKS);
            !is_default(relationship)
        });
    }

    fn of(&mut self, who: Id) -> &mut Relationship {
        self.0.entry(who).or_default()
    }

    fn forgive(&mut self, goal: &Name) {
        for relationship in self.0.values_mut() {
            relationship.blamed_for.remove(goal);
        }
    }
}

/// The stance that the character's author or a director has given it toward `who` in particular.
pub(crate) fn stance_toward(persona: &Persona, edits: &Edits, who: &Id) -> Option<Stance> {
    match edits.get(|| format!("toward.{who}.stance")) {
        Some(edited) => Stance::named(edited),
        None => persona.toward.get(who)?.stance,
    }
}
