//! The world's shell: gRPC, the journal and telnet.
//!
//! One thread, the keeper, owns the world's core and the store. Connections hand it inputs, and
//! are handed nothing that it has not committed.

mod grpc;
mod keeper;
mod link;
mod search;
mod service;
mod store;
mod telnet;
mod watch;

pub use service::{Config, Editor, ServiceError, WorldService};
pub use store::{Reader, StoreError, amend};
