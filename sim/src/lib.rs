//! The three cores wired together without sockets, and the checks that span them.
//!
//! [`load`] reads and checks a pack for all three. [`Sim`] drives the same protocol as the
//! services do, so a lockstep story is the same here as on many hosts.

pub mod character;
pub mod explain;
#[warn(missing_docs)]
pub mod extend;
mod load;
pub mod parting;
pub mod replay;
mod rerun;
pub mod schema;
mod sim;
pub mod starter;
pub mod story;
pub mod story_test;

pub use load::{
    LoadError, Personas, Production, Request, built_in_worlds, file_id, load, load_character, load_script,
};
pub use rerun::{Rerun, RerunError};
pub use sim::{Party, Past, Sim, SimOptions, Stretch};
