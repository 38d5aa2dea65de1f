//! The world's shell: gRPC, the journal and telnet.
//!
//! One thread, the keeper, owns the world's core and the store. Connections hand it inputs, and
//! are handed nothing that it has not committed.

mod audit;
mod clock;
mod grpc;
mod journal;
mod keeper;
mod link;
mod minds;
mod search;
mod service;
mod spans;
mod telnet;
mod watch;

pub use audit::{Audit, Salvage};
pub use journal::{Journal, Scribe, amend};
pub use keeper::Keeping;
pub use service::{Config, Editor, ServiceError, WorldService};
