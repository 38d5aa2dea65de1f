//! The three cores wired together without sockets, and the checks that span them.
//!
//! [`load`] reads and checks a pack for all three. [`Sim`] drives the same protocol as the
//! services do, so a lockstep story is the same here as on many hosts.

mod load;
mod sim;
pub mod story;

pub use load::{LoadError, Production, Request, built_in_worlds, load, load_character, load_script};
pub use sim::{Party, Sim, SimOptions};
