//! The world as a pure state machine.
//!
//! [`World`] takes messages and ticks, and gives journal entries and messages. Whoever drives it
//! must commit the entries before it sends the messages. It knows no clock, socket or file, and
//! no particular world.

mod amendments;
mod compile;
mod identity;
mod journal;
mod links;
mod open_lines;
mod playback;
mod provenance;
mod recent;
mod rules;
mod script;
pub mod spec;
mod state;
mod views;

pub use compile::{CompiledPack, Reachability};
pub use identity::Home;
pub use journal::{Entry, EventRecord, Record};
pub use links::{CatchUp, Delivery, Input, Options, Output, Room, World, direct_stored};
pub use playback::Playback;
pub use provenance::Provenance;
pub use rules::{MAX_POSSIBLE_CHOICES, PackError, Reply};
pub use script::{Script, ScriptLine};
pub use spec::{Edition, Library};
pub use state::State;
