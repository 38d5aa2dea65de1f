//! How one Troupe process reaches another.

mod connection;
mod listener;
mod peer;
mod retry;
mod server;

use std::error::Error;
use std::time::Duration;

pub use connection::Connection;
pub(crate) use listener::listen;
pub use listener::{Caller, ListenError, Listener};
pub(crate) use peer::Credentials;
pub use peer::{Channel, Peer, is_refusal, is_unreached};
pub use retry::Retry;
pub use server::{ServeError, serve_grpc};

/// Both ends ping, so each notices a vanished peer within the sum of these two. That leaves a frozen
/// agent's characters two seconds of the five in which they are to act again.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// tonic's own message is only "transport error".
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
