//! Serves a gRPC service on an address until told to stop.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::TcpListenerStream;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::server::NamedService;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tonic_reflection::pb::{v1, v1alpha};

use super::connection::Connection;
use super::{PING_INTERVAL, PING_TIMEOUT, root_cause};

/// Room for every client to reconnect at once after a restart. Beyond it they wait and try again.
const BACKLOG: u32 = 1024;
/// How long calls in flight get to finish before their connections are cut.
const GRACE: Duration = Duration::from_millis(500);
/// Running out of file descriptors fails every accept at once, which would otherwise spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Listens on `address`, or on a free port of the same interface if it is taken and `or_any_port` allows.
pub async fn listen(address: SocketAddr, or_any_port: bool) -> Result<TcpListener, ListenError> {
    match bind(address) {
        Err(error) if or_any_port && error.kind() == io::ErrorKind::AddrInUse => {
            bind(SocketAddr::new(address.ip(), 0))
        }
        result => result,
    }
    .map_err(|cause| ListenError { address, cause })
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets a restarted process rebind while its old connections linger. Windows allows that anyway,
    // and takes this option to mean that a live listener's port may be stolen.
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves a generated tonic server, with health checks and reflection of `descriptor_set`.
///
/// Returns within a second of `stop`. Connections that are still open by then are cut, so their
/// streams end with an error. A stream that should end with a status of its own must watch `stop` too.
pub async fn serve_grpc<S>(
    listener: TcpListener,
    service: S,
    descriptor_set: &'static [u8],
    stop: CancellationToken,
) -> Result<(), ServeError>
where
    S: Service<http::Request<Body>, Response = http::Response<Body>, Error = Infallible>,
    S: NamedService + Clone + Send + Sync + 'static,
    S::Future: Send + 'static,
{
    let failed = |error: &dyn std::error::Error| ServeError { service: S::NAME, cause: root_cause(error) };
    let reflection = || {
        // Named one by one, because the set also describes services that other processes serve.
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(descriptor_set)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .with_service_name(S::NAME)
            .with_service_name(tonic_health::pb::health_server::SERVICE_NAME)
    };
    let reflection_v1 = reflection().with_service_name(v1::server_reflection_server::SERVICE_NAME);
    let reflection_v1alpha = reflection().with_service_name(v1alpha::server_reflection_server::SERVICE_NAME);
    let (health, health_service) = tonic_health::server::health_reporter();
    let report = async |status| {
        for name in ["", S::NAME] {
            health.set_service_status(name, status).await;
        }
    };
    report(ServingStatus::Serving).await;

    let cut = CancellationToken::new();
    let _cut_on_return = cut.clone().drop_guard();
    let incoming = TcpListenerStream::new(listener).then(|accepted| async {
        if accepted.is_err() {
            tokio::time::sleep(ACCEPT_PAUSE).await;
        }
        Connection::new(accepted?, &cut)
    });
    let router = Server::builder()
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_TIMEOUT))
        .add_service(service)
        .add_service(health_service)
        .add_service(reflection_v1.build_v1().map_err(|error| failed(&error))?)
        .add_service(reflection_v1alpha.build_v1alpha().map_err(|error| failed(&error))?);
    let out_of_time = async {
        stop.cancelled().await;
        report(ServingStatus::NotServing).await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = router.serve_with_incoming_shutdown(incoming, stop.cancelled()) => {
            served.map_err(|error| failed(&error))
        }
        () = out_of_time => Ok(()),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}")]
pub struct ListenError {
    pub address: SocketAddr,
    pub cause: io::Error,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot serve {service}: {cause}")]
pub struct ServeError {
    service: &'static str,
    cause: String,
}
