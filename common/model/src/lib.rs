//! What crosses a process boundary, as plain data.
//!
//! The three cores share these types and nothing else. `troupe-proto` puts them on the wire, and
//! `troupe-sim` passes them from core to core directly.

mod action_schema;
mod annotation;
mod attendance;
mod behaviour;
mod by_name;
pub mod choice;
mod command;
mod definitions;
mod direction;
mod engine_request;
mod event;
pub mod headway;
pub mod interest;
mod lease;
mod mood;
mod offers;
pub mod operator;
pub mod payload;
pub mod portrait;
pub mod protocol;
pub mod reason;
pub mod recollection;
pub mod render;
pub mod route;
mod seat;
mod seed;
pub mod text;
mod time;

pub use action_schema::{ActionSchema, Timing};
pub use annotation::{Annotation, Answer, Question};
pub use attendance::Attendance;
pub use behaviour::{Behaviour, Step};
pub use by_name::ByName;
pub use command::{Act, Command, Ending, Outcome, Percept, Receipt, Verdict};
pub use definitions::{Definitions, Recount, Signature, SpecJson, TimeMode, WorldInfo};
pub use direction::{Autonomy, Demand, Direction, Giver};
pub use engine_request::{Addition, Change, EngineRequest, Tempo, Timeline};
pub use event::{Changes, Event, OwnCommand, Shown, Sight, Trace, Witnessed};
pub use lease::{Checkpoint, Epoch, Grant, HostId, HostKey, Lease, LeasePass};
pub use mood::{Mood, MoodPurpose};
pub use offers::{Constraint, DirectionStatus, Offer, Offers, Trait};
pub use seat::{Claim, SeatConflict, SeatHolder, Secret};
pub use seed::{Dice, Seed, digest};
pub use time::{Position, Round, Tick};

/// The id of a place, a thing or a person. It is the atom that stands for it in facts.
pub type Id = troupe_logic::Name;

/// For `skip_serializing_if`, so that stored data leaves out what was never set.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
