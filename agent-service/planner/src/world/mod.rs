//! Plans over a mind's beliefs and a world's actions, whose conditions are in the rule language.

mod attempt;
mod formula;
mod ground;
mod missing;
mod rule;
mod scope;

pub use attempt::{Attempt, Brief, Other, Stance};
pub use rule::ungroundable;
