//! Finds plans. It has no clock and counts its work in nodes, so a search can be replayed.

mod task;

pub use task::{Atom, Operator, Task};
