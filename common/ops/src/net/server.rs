//! Serves a gRPC service on an address until told to stop.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::server::NamedService;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tonic_reflection::pb::{v1, v1alpha};

use super::{Listener, root_cause};
use crate::health::Condition;
use crate::settings::Liveness;

/// How long calls in flight get to finish before their connections are cut.
const GRACE: Duration = Duration::from_millis(500);

/// The calls that may be open at once on one connection.
const MAX_STREAMS: u32 = 128;

/// Serves a generated tonic server, with health checks and reflection of `descriptor_set`.
///
/// Returns within a second of `stop`. Connections that are still open by then are cut, so their
/// streams end with an error. A stream that should end with a status of its own must watch `stop` too.
pub async fn serve_grpc<S>(
    mut listener: Listener,
    service: S,
    descriptor_set: &'static [u8],
    mut condition: watch::Receiver<Condition>,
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
    let status = |condition: &Condition| match condition {
        Condition::Serving => ServingStatus::Serving,
        _ => ServingStatus::NotServing,
    };
    let first = status(&condition.borrow_and_update());
    report(first).await;

    let (liveness, cut) = (listener.liveness, CancellationToken::new());
    let _cut_on_return = cut.clone().drop_guard();
    let (accepted, incoming) = mpsc::channel::<io::Result<_>>(1);
    let attend = async {
        loop {
            tokio::select! {
                connection = listener.accept() => drop(accepted.send(Ok(connection.until(&cut))).await),
                Ok(()) = condition.changed() => {
                    let now = status(&condition.borrow_and_update());
                    report(now).await;
                }
            }
        }
    };
    let router = Server::builder()
        .max_concurrent_streams(MAX_STREAMS)
        .http2_keepalive_interval(Some(liveness.ping_interval()))
        .http2_keepalive_timeout(Some(liveness.ping_timeout()))
        .layer(axum::Extension(liveness))
        .add_service(service)
        .add_service(health_service)
        .add_service(reflection_v1.build_v1().map_err(|error| failed(&error))?)
        .add_service(reflection_v1alpha.build_v1alpha().map_err(|error| failed(&error))?);
    let out_of_time = async {
        stop.run_until_cancelled(attend).await;
        report(ServingStatus::NotServing).await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = router.serve_with_incoming_shutdown(ReceiverStream::new(incoming), stop.cancelled()) => {
            served.map_err(|error| failed(&error))
        }
        () = out_of_time => Ok(()),
    }
}

/// How long a link may be silent, by the settings of the server that has taken this call.
pub fn silence<T>(request: &tonic::Request<T>) -> Duration {
    request.extensions().get::<Liveness>().copied().unwrap_or_default().silence()
}

#[derive(Debug, thiserror::Error)]
#[error("cannot serve {service}: {cause}")]
pub struct ServeError {
    service: &'static str,
    cause: String,
}
