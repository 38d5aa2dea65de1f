//! Compiles what both worlds and characters write: conditions, acts, lines and behaviours.
//!
//! Each is checked against one world's vocabulary, so that a misspelt word is a located mistake
//! and not a condition that quietly never holds.

mod act;
mod behaviour;
mod compiler;
mod template;

pub use behaviour::{BehaviourSpec, GIVEN, StepSpec};
pub use compiler::{Compiler, Reader, Seen};
pub use template::{Bit, Form, Referent, Template};
