//! Bodies, and the bridge that moves them, as pure state machines.
//!
//! A [`Body`] says what act a command becomes, what instructions show an event, and what percepts
//! sensor data amount to. A [`Bridge`] takes commands from hosts, hands acts to the world, shows the
//! story to renderers, and gives each command exactly one outcome.

mod account;
mod body;
mod bridge;
mod clock;
mod directors;
mod percept;
mod perform;
mod player_view;
mod renderers;
mod scene;
mod time_of_day;

pub use body::{Bodies, Body, Motion};
pub use bridge::{Bridge, BridgeOutput, InquiryError, RendererInput, RequestId};
use troupe_model::protocol::CloseReason;

/// Why the links of directors and renderers end when the world is away.
pub fn no_world() -> CloseReason {
    CloseReason::Away("the bridge has no world just now".into())
}
