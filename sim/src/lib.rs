//! The three cores wired together without sockets.
//!
//! [`Sim`] drives the same protocol as the services do, so a lockstep story is the same here as on many hosts.
//! [`run`] is its public face, and [`extend`] adds what a faculty of one's own needs.

mod character_export;
pub mod divergence;
pub mod dry_run;
pub mod explain;
#[warn(missing_docs)]
pub mod extend;
pub mod fork;
pub mod grounded;
pub mod interview;
pub mod observing;
pub mod outside;
pub mod replay;
mod rerun;
pub mod run;
mod sim;
mod stored;
pub mod story;
pub mod story_test;
pub mod tellers;

pub use character_export::{ExportError, export_character};
pub use rerun::{Rerun, RerunError};
pub use sim::{Party, Past, Segment, Sim, SimOptions};
pub use stored::{Entries, StoredError, StoredRun};
