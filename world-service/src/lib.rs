//! The world's shell: gRPC, the journal and telnet.
//!
//! One thread, the world thread, owns the world's core and the store. Connections send it inputs, and
//! receive only what it has committed.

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
