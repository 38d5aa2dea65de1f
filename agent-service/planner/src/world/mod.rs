//! Plans over a mind's beliefs and a world's actions, whose conditions are in the rule language.

mod attempt;
mod brief;
mod formula;
mod ground;
mod missing;
mod rule;
mod scope;

pub use attempt::Attempt;
pub use brief::{Brief, Other, Stance};
pub use rule::ungroundable;
