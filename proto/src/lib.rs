//! The troupe.v1 contracts, and the only conversions between them and `troupe-model`.
//!
//! A message is checked once, here, as it enters. The `.proto` files state each call's contract.

mod annotation;
mod batch;
mod bodies;
mod choice;
mod command;
mod definitions;
mod direct;
mod error;
mod event;
mod heartbeat;
mod inspect;
mod lease;
mod link;
mod meaning;
mod operator;
pub mod render;
mod stream;
mod term;
mod version;
mod wire;

pub use batch::Batched;
pub use error::{WireError, close_status, refusal};
pub use stream::{Incoming, Link, Replies, accept};
pub use version::Version;
pub use wire::{MAX_MOOD_DIMENSIONS, MAX_NAME_BYTES, MAX_REASON_BYTES, MAX_TRACEPARENT_BYTES, Wire};

/// The generated messages, clients and servers.
#[allow(clippy::all, reason = "generated")]
pub mod v1 {
    tonic::include_proto!("troupe.v1");
    include!(concat!(env!("OUT_DIR"), "/troupe.v1.serde.rs"));
}

/// The encoded `FileDescriptorSet` of both services, with its comments, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
