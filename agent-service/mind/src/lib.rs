//! Minds, and the host that runs them, as pure state machines.
//!
//! A [`Mind`] senses, lets its faculties propose to one agenda, and commands its body. It never
//! acts on the world itself, shares nothing with other minds, and knows no particular world.
//! A [`Host`] runs any number of minds under their leases.

mod absence;
mod affect;
mod agenda;
mod attendance;
mod attention;
mod beliefs;
mod choice;
mod constraints;
mod context;
mod duty;
mod english;
mod enquiries;
mod executor;
pub mod faculty;
mod hearsay;
mod history;
mod host;
mod interaction;
mod journey;
mod mind;
mod names;
mod origin;
mod outlook;
mod persona;
mod places;
mod repertoire;
mod social;
pub mod spec;
mod task;
mod wording;

pub use agenda::{Agenda, Proposal};
pub use attention::Stimulus;
pub use choice::Choice;
pub use context::Context;
pub use duty::Duty;
pub use host::{Backlog, Chore, Host, HostOptions, HostOutput};
pub use mind::{Intent, Mind, RestoreError};
pub use persona::Persona;
pub use repertoire::Repertoire;
use troupe_model::portrait::Rank;
