//! Compiles what both worlds and characters write: conditions, acts, lines and behaviours.
//!
//! Each is checked against one world's vocabulary, so that a misspelt word is a located mistake
//! and not a condition that quietly never holds.

mod act;
mod behaviour;
mod compiler;
pub mod grounds;
mod step;
mod template;
mod written;

pub use behaviour::BehaviourSpec;
pub use compiler::{Compiler, MEMORY_FACTS, MINDS_FACTS, MINDS_GAUGES, OF_FREE_NAMES, Reader, Seen};
pub use step::StepSpec;
pub use written::{typed, typed_preferring};
