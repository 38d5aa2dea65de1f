//! Dials a gRPC service.

use std::time::Duration;

use tonic::transport::{Channel, Endpoint};

use super::{PING_INTERVAL, PING_TIMEOUT, root_cause};
use crate::address::is_host_and_port;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// Connects to `HOST:PORT` once. Calls on the channel fail within seconds of the peer going silent.
pub async fn connect(address: &str) -> Result<Channel, ConnectError> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))
        .ok()
        .filter(|_| is_host_and_port(address))
        .ok_or_else(|| ConnectError::BadAddress { address: address.into() })?;
    endpoint
        .connect_timeout(CONNECT_TIMEOUT)
        .tcp_nodelay(true)
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .keep_alive_while_idle(true)
        .connect()
        .await
        .map_err(|error| ConnectError::Unreachable { address: address.into(), cause: root_cause(&error) })
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    /// Retrying will not help.
    #[error("cannot connect to {address:?}: an address is HOST:PORT, such as localhost:7411")]
    BadAddress { address: String },
    #[error("cannot connect to {address}: {cause}")]
    Unreachable { address: String, cause: String },
}
