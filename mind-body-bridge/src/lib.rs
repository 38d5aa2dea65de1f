//! The bridge's shell: gRPC to hosts, directors, renderers and the world, and the stage on the web.
//!
//! One task owns the bridge's core, and every link reports to it through one inbox.

pub mod conform;
mod connection;
mod grpc;
mod link;
mod relay;
mod seats;
mod service;
mod uplink;
mod web;
mod websocket;

pub use service::{BridgeService, Config, ServiceError, Source};
