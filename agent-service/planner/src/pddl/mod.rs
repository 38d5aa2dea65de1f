//! Reads PDDL domains and problems, and grounds them into tasks. `docs/author/pddl.md` gives the subset.
//!
//! Every name is folded to lower case. A mistake's `within` holds its bytes in the text that was read.

mod domain;
mod facts;
mod formula;
mod ground;
mod join;
mod names;
mod problem;
mod syntax;

pub use domain::{Action, Domain, Object, Parameter, Predicate, Type};
pub use formula::{Argument, Cost, EQUALS, Literal};
pub use ground::{Grounded, TooLarge, ground};
pub use names::Names;
pub use problem::Problem;
