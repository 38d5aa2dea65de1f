//! A mind at one moment, as its faculties may read it.

use std::cell::Cell;
use std::sync::Arc;

use troupe_logic::{Bindings, Facts, Gauges, Knowledge, Name, Query};
use troupe_model::{Annotation, Behaviour, Dice, Id, Lore, Mood, Tick};

use crate::beliefs::Beliefs;
use crate::enquiries::Enquiries;
use crate::history::History;
use crate::{Persona, Stimulus};

/// A behaviour suits a mood that is no further than this from its typical one.
const SUITS_WITHIN: i32 = 22;

/// How far a behaviour with no typical mood is taken to be: it suits, but one made for the mood
/// suits better.
const NEUTRAL_DISTANCE: i32 = 16;

/// Long enough for one character to answer, and for the next to hear that it has.
const TURN_TICKS: u64 = 4;

pub struct Context<'a> {
    pub me: &'a Id,
    pub now: Tick,
    pub lore: &'a Lore,
    pub persona: &'a Persona,
    pub mood: Mood,
    /// Those of the place where it is.
    pub annotations: &'a [Arc<Annotation>],
    /// What it has noticed and not yet answered, oldest first.
    pub stimuli: &'a [Stimulus],
    pub(crate) beliefs: &'a Beliefs,
    pub(crate) history: &'a History,
    pub(crate) enquiries: &'a Enquiries,
    /// Where this mind starts among a step's wordings.
    pub(crate) quirk: u32,
    pub(crate) failure: &'a Cell<Option<String>>,
}

/// A behaviour that can start now, with values for its variables.
#[derive(Debug, Clone)]
pub struct Choice {
    pub behaviour: Arc<Behaviour>,
    pub bindings: Bindings,
}

impl Gauges for Context<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        if name == "tick" { self.now.0.try_into().ok() } else { self.mood.get(name).copied().map(i64::from) }
    }
}

impl<'a> Context<'a> {
    pub fn facts(&self) -> &'a Facts {
        &self.beliefs.facts
    }

    /// Just `Me`.
    pub fn bindings(&self) -> Bindings {
        Bindings::default().with("Me", self.me)
    }

    /// A condition that cannot be evaluated within its budget counts as false, and is reported.
    pub fn prove(&self, query: &Query, given: &Bindings) -> Option<Bindings> {
        let proof =
            Knowledge { theory: &self.lore.theory, facts: self.facts(), gauges: self }.first(query, given);
        proof.unwrap_or_else(|error| {
            self.failure
                .set(Some(format!("in a mind, the condition `{query}` counts as false, because {error}")));
            None
        })
    }

    pub fn is_a(&self, id: &Id, class: &str) -> bool {
        Knowledge::new(&self.lore.theory, self.facts()).is_a(id, class)
    }

    /// All that it perceives of `class`, itself aside.
    pub fn in_view<'b>(&'b self, class: &'b str) -> impl Iterator<Item = &'a Id> + use<'a, 'b> {
        self.beliefs.in_view.iter().filter(move |id| *id != self.me && self.is_a(id, class))
    }

    pub fn company(&self) -> impl Iterator<Item = &'a Id> + use<'a, '_> {
        self.in_view("person")
    }

    /// The ticks that it leaves to the other characters here, when only one of them need speak. Each
    /// works out the same order from the same `round`.
    pub fn turn_delay(&self, round: u64) -> u64 {
        let others = self.in_view("character");
        let (before, count) =
            others.fold((0, 1), |(before, count), other| (before + u64::from(other < self.me), count + 1));
        TURN_TICKS * ((before + round % count) % count)
    }

    pub fn annotated<'b>(&self, kind: &'b str) -> impl Iterator<Item = &'a Arc<Annotation>> + use<'a, 'b> {
        self.annotations.iter().filter(move |annotation| annotation.kind() == kind)
    }

    pub fn last_did(&self, behaviour: &Behaviour) -> Option<Tick> {
        self.history.last(&behaviour.id)
    }

    /// How far the present mood is from a behaviour's typical one, from 0 to 100, on the
    /// dimension where they differ most.
    pub fn distance(&self, behaviour: &Behaviour) -> i32 {
        let gaps = behaviour.mood.iter().filter_map(|(name, typical)| {
            Some((typical - self.mood.get(name)?).abs() * 100 / (100 - self.lore.moods.get(name)?).max(1))
        });
        gaps.max().unwrap_or(NEUTRAL_DISTANCE)
    }

    pub fn suits(&self, behaviour: &Behaviour) -> bool {
        self.distance(behaviour) <= SUITS_WITHIN
    }

    /// `behaviour`, if it has rested and its condition holds.
    pub fn ready(&self, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
        if self.last_did(behaviour).is_some_and(|last| self.now.since(last) < behaviour.rest.into()) {
            return None;
        }
        Some(Choice { behaviour: behaviour.clone(), bindings: self.prove(&behaviour.when, given)? })
    }

    /// The best of `behaviours` that can start. Of those that suit the mood, none is repeated
    /// while another has never been done, and then the stalest come first. If none suits, the nearest is taken.
    pub fn best<'b>(
        &self,
        behaviours: impl Iterator<Item = &'b Arc<Behaviour>>,
        given: &Bindings,
        dice: &mut Dice,
    ) -> Option<Choice> {
        let ranked = behaviours.map(|behaviour| {
            let distance = self.distance(behaviour);
            let unsuited = if distance <= SUITS_WITHIN { 0 } else { distance };
            // The time is blurred by a share of its age, so that a second round has a new order.
            let staleness = self
                .last_did(behaviour)
                .map(|last| last + dice.below(30) as u64 * self.now.since(last) / 100);
            ((unsuited, staleness, distance + dice.below(40) as i32), behaviour)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().find_map(|(_, behaviour)| self.ready(behaviour, given))
    }
}
