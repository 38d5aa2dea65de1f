//! Finds plans. It has no clock and counts its work in nodes, so a search can be replayed.

pub mod pddl;
mod search;
mod task;

pub use search::{Limits, Progress, Search};
pub use task::{Atom, Operator, Task};
