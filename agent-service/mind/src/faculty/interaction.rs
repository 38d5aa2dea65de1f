//! Reads the others, takes up what they offer, and starts interactions of its own.
//!
//! A reading comes only from what was seen, so it can be wrong (Hayes-Roth and van Gent, section 1).

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Id, Tick};

use super::{Faculty, Upshot, first_version};
use crate::character::Persona;
use crate::cycle::{Agenda, Context, Proposal};
use crate::memory::Stimulus;

/// How long a guess at a disposition and at an intention lasts, and how long it is worth showing.
const DISPOSITION_TICKS: u64 = 600;
const INTENTION_TICKS: u64 = 40;
const SHOWN_TICKS: u64 = 8;

/// Past this many people, the one read longest ago is forgotten.
const MAX_READ: usize = 32;

/// Taking up an offer beats an answer to an overheard remark, and showing a new reading comes first.
const OFFER_FIT: i32 = 110;
const SHOWING_FIT: i32 = 130;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Interaction {
    others: BTreeMap<Id, Impression>,
}

#[derive(Default, Serialize, Deserialize)]
struct Impression {
    /// Each with the tick at which it lapses.
    seems: Option<(Name, Tick)>,
    intends: Option<(Name, Tick)>,
    /// The reading that changed its mind, until that has been shown.
    unshown: Option<(Name, Tick)>,
    read: Tick,
}

fn current(guess: &Option<(Name, Tick)>, now: Tick) -> Option<&Name> {
    guess.as_ref().filter(|(_, until)| now < *until).map(|(name, _)| name)
}

impl Faculty for Interaction {
    fn name(&self) -> Name {
        Name::fixed("interaction")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace * 2
    }

    /// The first reading that gives a disposition counts, and the first that gives an intention.
    fn witness(&mut self, cx: &Context<'_>, event: &Event, stimulus: &Stimulus) -> Vec<Upshot> {
        let (Some(who), now) = (&event.actor, event.tick) else { return Vec::new() };
        let fitting = cx.persona.readings.iter().filter(|(_, reading)| {
            let seen = reading.on.iter().find_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
            seen.is_some_and(|(_, given)| cx.prove(&reading.when, &given).is_some())
        });
        let mut is_guessed = [false; 2];
        for (name, reading) in fitting {
            let impression = self.others.entry(who.clone()).or_default();
            let guesses = [
                (&mut impression.seems, &reading.seems, DISPOSITION_TICKS),
                (&mut impression.intends, &reading.intends, INTENTION_TICKS),
            ];
            for ((held, guess, ticks), is_guessed) in guesses.into_iter().zip(&mut is_guessed) {
                let Some(guess) = guess.as_ref().filter(|_| !std::mem::replace(is_guessed, true)) else {
                    continue;
                };
                if reading.shown.is_some() && current(held, now) != Some(guess) {
                    impression.unshown = Some((name.clone(), now + SHOWN_TICKS));
                }
                *held = Some((guess.clone(), now + ticks));
            }
            impression.read = now;
        }
        if self.others.len() > MAX_READ
            && let Some((stalest, _)) = self.others.iter().min_by_key(|(_, impression)| impression.read)
        {
            self.others.remove(&stalest.clone());
        }
        Vec::new()
    }

    fn suppose(&self, now: Tick) -> Vec<Fact> {
        let guesses = self.others.iter().flat_map(|(who, impression)| {
            [("seems", &impression.seems), ("intends", &impression.intends)]
                .map(|(name, guess)| Some(Fact::new(name, [who.into(), current(guess, now)?.into()])))
        });
        guesses.flatten().collect()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for (who, impression) in &self.others {
            let reading = current(&impression.unshown, cx.now).and_then(|name| cx.persona.readings.get(name));
            let shown = reading
                .and_then(|reading| cx.ready(reading.shown.as_ref()?, &cx.bindings().with("Who", who)));
            if let Some(choice) = shown {
                let reason = format!("it has changed its mind about {who}");
                agenda.propose_answer(Proposal {
                    choice,
                    answers: None,
                    fit: SHOWING_FIT,
                    mark: who.into(),
                    reason,
                });
            }
        }
        // Each is proposed, so that one that it may not take up leaves the way open for another.
        for name in cx.persona.repertoire.members("reflex") {
            let Some(choice) = agenda.fresh(cx, name) else { continue };
            let who = choice.bindings.get("Who");
            let cause = cx
                .stimuli
                .iter()
                .rfind(|stimulus| stimulus.bindings.get("Who") == who && stimulus.is("offer"));
            let reason = format!("{} takes up an offer", choice.behaviour.id);
            let answers = cause.map(|stimulus| stimulus.seq);
            agenda.propose_answer(Proposal { choice, answers, fit: OFFER_FIT, mark: Term::TRUE, reason });
        }
        if let Some(choice) = agenda.fresh(cx, "impulse").filter(|choice| cx.suits(&choice.behaviour)) {
            let (fit, reason) =
                (30 - cx.distance(&choice.behaviour), format!("{} suits its mood", choice.behaviour.id));
            agenda.propose(Proposal { choice, answers: None, fit, mark: Term::TRUE, reason });
        }
    }

    fn began(&mut self, mark: &Term, _: Tick) {
        if let Some(impression) = mark.as_atom().and_then(|who| self.others.get_mut(who)) {
            impression.unshown = None;
        }
    }

    fn save(&self) -> Option<(u32, Value)> {
        Some((1, serde_json::to_value(self).ok()?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        first_version(version, state).map(|restored| *self = restored)
    }
}
