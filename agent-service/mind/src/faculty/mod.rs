//! The faculties: each keeps its own state, and proposes behaviours to the agenda.
//!
//! A new faculty is a new module and a line in [`standard`]. The scheduler does not change.

mod believability;
mod direction;
mod game;
mod hint;
mod interaction;
mod response;
mod thread;

use serde_json::Value;
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Tick};

use crate::{Agenda, Context, Persona, Stimulus};

/// A faculty must decide with integers and the agenda's dice, so that a seed replays it.
pub trait Faculty: Send {
    /// The `source` of its acts, and the name of its section in a checkpoint.
    fn name(&self) -> Name;

    /// The usual ticks in which it builds up the energy to act unprompted.
    fn period(&self, persona: &Persona) -> u32;

    /// Whether any answer uses up its energy too, so that a character does not chatter over a
    /// conversation.
    fn only_fills_silence(&self) -> bool {
        false
    }

    /// Whether a step that the world refuses is tried again for a while, before all is given up.
    fn persists(&self) -> bool {
        false
    }

    /// Whether the behaviour with this mark is given up when another takes the character elsewhere.
    fn is_local(&self, _mark: &Term) -> bool {
        false
    }

    /// Takes in another's act. It may name a behaviour of its own that this makes as good as done.
    fn witness(&mut self, _cx: &Context<'_>, _event: &Event, _stimulus: &Stimulus) -> Option<Name> {
        None
    }

    /// What it takes to be true without having seen it. Conditions can read these facts.
    fn suppose(&self, _now: Tick) -> Vec<Fact> {
        Vec::new()
    }

    /// Updates its state from what the mind has sensed. It is called before each decision.
    fn reflect(&mut self, _cx: &Context<'_>) {}

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>);

    /// The proposal with this mark has begun. A new host replays this call from the journal, so
    /// what is recorded here survives a crash.
    fn began(&mut self, _mark: &Term, _now: Tick) {}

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
        Box::new(thread::Thread::Duty),
        Box::new(thread::Thread::Own),
        Box::new(believability::Believability),
    ]
}

/// Reads a section that has only ever had one form.
pub(crate) fn first_version<T: serde::de::DeserializeOwned>(version: u32, state: Value) -> Result<T, String> {
    match version {
        1 => serde_json::from_value(state).map_err(|error| error.to_string()),
        _ => Err(format!("it has version {version}, which needs a newer Troupe")),
    }
}
