//! The decision cycle's parts: the agenda that chooses a behaviour, and the executor that runs it.

pub(crate) mod agenda;
mod choice;
mod context;
pub(crate) mod executor;
pub(crate) mod navigation;
mod task;
mod wording;

pub use agenda::{Agenda, Proposal};
pub use choice::Choice;
pub use context::Context;
pub(crate) use troupe_model::portrait::Rank;
