//! The bridge's shell: gRPC to hosts, directors, renderers and the world, and the stage on the web.
//!
//! One task owns the bridge's core, and every link reports to it through one inbox.

pub mod conform;
mod grpc;
mod inquiry;
mod link;
mod relay;
mod service;
mod session;
mod uplink;
mod web;
mod websocket;

pub use service::{BridgeService, Config, ServiceError, Source};
