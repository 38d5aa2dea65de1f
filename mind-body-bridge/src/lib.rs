//! The bridge's shell: gRPC to hosts, to directors and to the world.
//!
//! One task owns the bridge's core, and every link reports to it through one inbox.

mod grpc;
mod link;
mod relay;
mod service;
mod uplink;
mod web;

pub use service::{BridgeService, Config, ServiceError};
