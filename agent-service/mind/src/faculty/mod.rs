//! The faculties: each keeps its own state, and proposes behaviours to the agenda.
//!
//! A new faculty is a new module and a line in [`standard`]. The scheduler does not change.

mod believability;
mod common;
mod direction;
pub(crate) mod duty;
mod game;
mod hint;
mod interaction;
mod learning;
pub(crate) mod plan;
mod response;
mod thread;

use std::sync::Arc;

use serde_json::Value;
use troupe_logic::{Fact, Name, Term};
use troupe_model::portrait::{Portrait, Verdict};
use troupe_model::{Answer, Event, Mood, Question, Tick};

use crate::character::Persona;
use crate::cycle::{Agenda, Context};
use crate::faculty::duty::Duty;
use crate::memory::Stimulus;
use crate::memory::history::History;

/// When a faculty last tried each thing, by its mark.
type Recent = History<Term>;

/// A change that a faculty makes to what the whole mind shares.
#[derive(Debug)]
pub enum Upshot {
    /// A behaviour of its own is as good as done.
    Done(Name),
    /// One is as if it had never been done.
    Undone(Name),
    /// The event is this faculty's business, and wants no other answer.
    Heeded,
    /// A fact to believe on somebody's word.
    Told(Fact),
    /// Something out of sight that is no longer to be believed.
    Denied(Fact),
    Learned(Arc<Duty>),
    /// A change of mood that is already the character's own, and not a typical one's.
    Feels(Mood),
    /// A question for the world. The answer comes to [`Faculty::hear_answer`].
    Asks(Question),
}

/// A faculty must decide with integers and the agenda's dice, so that a seed replays it.
pub trait Faculty: Send {
    /// The name of its section in a checkpoint.
    fn name(&self) -> Name;

    /// The `source` of the acts of the behaviour with this mark.
    fn source(&self, _mark: &Term) -> Name {
        self.name()
    }

    /// The usual ticks in which it builds up the energy to act unprompted.
    fn period(&self, persona: &Persona) -> u32;

    /// Whether any answer uses up its energy too, so that a character does not chatter over a
    /// conversation.
    fn only_fills_silence(&self) -> bool {
        false
    }

    /// Whether a refused step of the behaviour with this mark is tried again for a while.
    fn persists(&self, _mark: &Term) -> bool {
        false
    }

    /// Whether the behaviour with this mark is given up when another takes the character elsewhere.
    fn is_local(&self, _mark: &Term) -> bool {
        false
    }

    /// Takes in another's act. A new host replays this call from the journal.
    fn witness(&mut self, _cx: &Context<'_>, _event: &Event, _stimulus: &Stimulus) -> Vec<Upshot> {
        Vec::new()
    }

    /// The same for the character's own act, once it is committed.
    fn acted(&mut self, _cx: &Context<'_>, _event: &Event) -> Vec<Upshot> {
        Vec::new()
    }

    /// What it takes to be true without having seen it. Conditions can read these facts.
    fn suppose(&self, _now: Tick) -> Vec<Fact> {
        Vec::new()
    }

    /// Updates its state from what the mind has sensed. It is called before each decision.
    fn reflect(&mut self, _cx: &Context<'_>) -> Vec<Upshot> {
        Vec::new()
    }

    fn hear_answer(&mut self, _cx: &Context<'_>, _answer: &Answer) -> Vec<Upshot> {
        Vec::new()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>);

    /// The proposal with this mark has begun. A new host replays this call from the journal, so
    /// what is recorded here survives a crash.
    fn began(&mut self, _mark: &Term, _now: Tick) {}

    /// Adds what it holds to a portrait of the mind.
    fn describe(&self, _cx: &Context<'_>, _portrait: &mut Portrait) {}

    /// Why it proposes nothing for whatever of its own has this name.
    fn excuse(&self, _cx: &Context<'_>, _name: &Name) -> Vec<Verdict> {
        Vec::new()
    }

    /// Its state, and the version of the form that it is in.
    fn save(&self) -> Option<(u32, Value)> {
        None
    }

    fn restore(&mut self, _version: u32, _state: Value) -> Result<(), String> {
        Ok(())
    }
}

/// The faculties of Troupe's own minds.
pub fn standard() -> Vec<Box<dyn Faculty>> {
    vec![
        Box::new(direction::Direction),
        Box::new(interaction::Interaction::default()),
        Box::new(response::Response),
        Box::new(hint::Hint::default()),
        Box::new(game::Game),
        Box::new(duty::Duties::default()),
        Box::new(thread::Thread),
        Box::new(believability::Believability),
        Box::new(learning::Learning::default()),
        Box::new(plan::Planning::default()),
    ]
}

/// Gathers what each faculty makes of something.
pub(crate) fn upshots(
    faculties: &mut [Box<dyn Faculty>],
    mut consult: impl FnMut(&mut dyn Faculty) -> Vec<Upshot>,
) -> Vec<Upshot> {
    let mut upshots = Vec::new();
    faculties.iter_mut().for_each(|faculty| upshots.append(&mut consult(faculty.as_mut())));
    upshots
}

/// Reads a section that has only ever had one form.
pub(crate) fn first_version<T: serde::de::DeserializeOwned>(version: u32, state: Value) -> Result<T, String> {
    match version {
        1 => serde_json::from_value(state).map_err(|error| error.to_string()),
        _ => Err(format!("it has version {version}, which needs a newer Troupe")),
    }
}
