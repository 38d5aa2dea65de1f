//! Reads PDDL domains and problems, and grounds them into tasks. `docs/author/pddl.md` gives the subset.
//!
//! Every name is folded to lower case. A mistake's `within` holds its bytes in the text that was read.

mod domain;
mod facts;
mod formula;
mod ground;
mod instances;
mod join;
mod names;
mod problem;
mod reach;
mod rules;
mod scope;
mod syntax;

pub use domain::{Action, Derivation, Domain, Object, Predicate, Type};
pub use formula::{Argument, Cost, EQUALS, Effect, Formula, Literal, Variable};
pub use ground::{Grounded, Part, TooLarge, ground};
pub use names::Names;
pub use problem::Problem;
