//! The world as a pure state machine.
//!
//! [`World`] takes messages and ticks, and gives journal entries and messages. Whoever drives it
//! must commit the entries before it sends the messages. It knows no clock, socket or file, and
//! no particular world.

mod amendments;
mod identity;
mod journal;
mod language;
mod playback;
mod provenance;
mod script;
pub mod spec;
mod stage;
mod state;
mod story;
mod views;
mod world;

pub use identity::Home;
pub use journal::{Entry, Happening, Record};
pub use playback::Playback;
pub use provenance::Provenance;
pub use script::{Script, ScriptLine};
pub use spec::Edition;
pub use stage::{Possible, Stage};
pub use state::State;
pub use story::{PackError, Reply};
pub use world::{CatchUp, Delivery, Input, Options, Output, World, direct_stored};
