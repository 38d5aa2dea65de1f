//! Finds plans. It has no clock and counts its work in nodes, so a search can be replayed.

mod network;
pub mod pddl;
mod plan;
mod search;
mod stand_ins;
mod task;
mod world;

pub use network::Link;
pub use plan::{Aim, CONSENT, Conditions, Plan, Step};
pub use search::{Limits, Progress, Search};
pub use stand_ins::class_of;
pub use task::{Atom, Axiom, Effect, Operator, Task};
pub use world::{Attempt, Brief, Other, Stance, ungroundable};
