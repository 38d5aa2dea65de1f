//! The decision cycle's parts: the agenda that chooses a behaviour, and the executor that runs it.

pub(crate) mod agenda;
pub(crate) mod appraisal;
pub(crate) mod cached;
pub(crate) mod choice;
mod context;
pub(crate) mod executor;
pub(crate) mod navigation;
mod outlook;
pub(crate) mod reasons;
pub(crate) mod recollection;
pub(crate) mod regard;
pub(crate) mod routes;
pub(crate) mod stimuli;
pub(crate) mod streams;
pub(crate) mod task;
pub(crate) mod turns;
pub(crate) mod wording;

pub use agenda::{Agenda, Proposal};
pub use choice::Choice;
pub use context::Context;
pub use outlook::Outlook;
pub(crate) use troupe_model::portrait::Rank;
