//! Plans over a mind's beliefs and a world's actions, whose conditions are in the rule language.
//!
//! The planner's own facts have names that start with `$`. Only those about the time stay in a plan.

mod attempt;
mod brief;
mod circuit;
mod encode;
mod formula;
mod ground;
mod missing;
mod relaxed;
mod replay;
mod round;
mod rule;
mod scope;
mod waits;

pub use attempt::Attempt;
pub use brief::{Brief, Other, Stance};
pub use rule::ungroundable;
