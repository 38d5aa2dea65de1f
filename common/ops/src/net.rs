//! How one Troupe process reaches another.

mod connection;
mod listener;
mod peer;
mod retry;
mod server;

use std::error::Error;

pub use connection::Connection;
pub(crate) use listener::listen;
pub use listener::{Caller, ListenError, Listener};
pub(crate) use peer::Credentials;
pub use peer::{Channel, Peer, is_refusal, is_unreached};
pub use retry::Retry;
pub use server::{ServeError, serve_grpc, silence};

/// tonic's own message is only "transport error".
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
