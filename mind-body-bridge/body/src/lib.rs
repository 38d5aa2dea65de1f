//! Bodies, and the bridge that moves them, as pure state machines.
//!
//! A [`Body`] says what act a command becomes and how long it takes. A [`Bridge`] takes commands
//! from hosts, hands acts to the world, and gives each command exactly one outcome.

mod body;
mod bridge;
mod directors;
mod scene;

pub use body::{Bodies, Body, Motion};
pub use bridge::{Bridge, BridgeOutput};
