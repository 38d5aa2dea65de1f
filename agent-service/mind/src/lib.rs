//! Minds, and the host that runs them, as pure state machines.
//!
//! A [`Mind`] senses, lets its faculties propose to one agenda, and commands its body. It never
//! acts on the world itself, shares nothing with other minds, and knows no particular world.
//! A [`Host`] runs any number of minds under their leases.

mod character;
mod cycle;
mod explain;
pub mod faculty;
mod host;
mod memory;
mod mind;

pub use character::{Persona, Repertoire, spec};
pub use cycle::{Agenda, Choice, Context, Proposal};
pub use faculty::duty::Duty;
pub use host::{Backlog, Chore, Host, HostOptions, HostOutput};
pub use memory::Stimulus;
pub use mind::{Intent, Mind, RestoreError};
