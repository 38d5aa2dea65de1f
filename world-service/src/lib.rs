//! The world's shell: gRPC, the journal and telnet.
//!
//! One thread, the keeper, owns the world's core and the store. Connections hand it inputs, and
//! are handed nothing that it has not committed.

mod audit;
mod clock;
mod data_folder;
mod grpc;
mod journal;
mod link;
mod minds;
mod search;
mod service;
mod spans;
mod telnet;
mod watch;
mod world_thread;

pub use audit::{Audit, Salvage};
pub use data_folder::{DATA_ROOT, DataFolder};
pub use journal::{Journal, JournalWriter, amend};
pub use service::{Config, PackReloader, ServiceError, WorldService};
pub use world_thread::StorageConfig;
