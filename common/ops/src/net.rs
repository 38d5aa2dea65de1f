//! How one Troupe process reaches another.

mod client;
mod connection;
mod retry;
mod server;

use std::error::Error;
use std::time::Duration;

pub use client::{ConnectError, connect};
pub use retry::Retry;
pub use server::{ListenError, ServeError, listen, serve_grpc};

/// Both ends ping, so each notices a vanished peer within the sum of these two.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(3);

/// tonic's own message is only "transport error".
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
