//! Serves and dials real gRPC on loopback.

use std::net::SocketAddr;
use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    SERVICE_NAME, TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use troupe_ops::net::{self, ConnectError, ServeError};

const PATIENCE: Duration = Duration::from_secs(20);

/// Any generated service will do.
struct Stub;

#[tonic::async_trait]
impl TraceService for Stub {
    async fn export(
        &self,
        _: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        Ok(Response::new(Default::default()))
    }
}

fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

async fn serve(stop: &CancellationToken) -> (SocketAddr, JoinHandle<Result<(), ServeError>>) {
    let listener = net::listen(any_port(), false).await.unwrap();
    let address = listener.local_addr().unwrap();
    (address, tokio::spawn(net::serve_grpc(listener, TraceServiceServer::new(Stub), &[], stop.clone())))
}

#[tokio::test]
async fn a_taken_port_is_an_error_unless_any_port_will_do() {
    let first = net::listen(any_port(), false).await.unwrap();
    let taken = first.local_addr().unwrap();
    let error = net::listen(taken, false).await.unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot listen on {taken}: ")), "{error}");
    assert_ne!(net::listen(taken, true).await.unwrap().local_addr().unwrap(), taken);
}

#[tokio::test]
async fn health_answers_for_the_process_and_for_the_service() {
    let (address, _server) = serve(&CancellationToken::new()).await;
    let mut health = HealthClient::new(net::connect(&address.to_string()).await.unwrap());
    for service in ["", SERVICE_NAME] {
        let answer = health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
        assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
    }
}

/// The two versions have the same messages as distinct types.
macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::ServerReflectionRequest;
            use tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient;
            use tonic_reflection::pb::$version::server_reflection_request::MessageRequest;

            let (address, _server) = serve(&CancellationToken::new()).await;
            let mut client = ServerReflectionClient::new(net::connect(&address.to_string()).await.unwrap());
            for (question, expected) in [
                (MessageRequest::ListServices(String::new()), SERVICE_NAME),
                (
                    MessageRequest::FileContainingSymbol("grpc.health.v1.Health".into()),
                    "FileDescriptorResponse",
                ),
            ] {
                let request =
                    ServerReflectionRequest { host: String::new(), message_request: Some(question) };
                let mut answers = client.server_reflection_info(tokio_stream::once(request)).await.unwrap();
                let answer = format!("{:?}", answers.get_mut().message().await.unwrap());
                assert!(answer.contains(expected), "{answer}");
            }
        }
    };
}
reflection_test!(reflection_v1_lists_and_describes, v1);
reflection_test!(reflection_v1alpha_lists_and_describes, v1alpha);

#[tokio::test]
async fn stopping_ends_open_streams_and_silent_connections_and_frees_the_address() {
    let stop = CancellationToken::new();
    let (address, server) = serve(&stop).await;
    // Connections are accepted in order, so the stream's first message shows that this one is in.
    let mut silent = TcpStream::connect(address).await.unwrap();
    let mut health = HealthClient::new(net::connect(&address.to_string()).await.unwrap());
    let mut stream = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    stream.message().await.unwrap();

    stop.cancel();
    timeout(Duration::from_secs(1), server).await.unwrap().unwrap().unwrap();
    assert_eq!(stream.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert!(timeout(PATIENCE, stream.message()).await.unwrap().is_err());
    let _closed_or_reset = timeout(PATIENCE, silent.read_to_end(&mut Vec::new())).await.unwrap();
    net::listen(address, false).await.unwrap();
}

#[tokio::test]
async fn a_call_to_a_peer_that_never_answers_fails() {
    let mute = net::listen(any_port(), false).await.unwrap();
    let channel = net::connect(&mute.local_addr().unwrap().to_string()).await.unwrap();
    let answer = timeout(PATIENCE, HealthClient::new(channel).check(HealthCheckRequest::default())).await;
    assert!(answer.unwrap().is_err());
}

#[tokio::test]
async fn a_failed_connection_gives_its_root_cause() {
    // Bound but not listening, so the port stays ours and refuses.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(any_port()).unwrap();
    let address = closed.local_addr().unwrap().to_string();
    let error = net::connect(&address).await.unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot connect to {address}: ")), "{error}");
    // Other systems may let such an attempt time out instead.
    #[cfg(target_os = "linux")]
    assert!(error.contains("refused"), "{error}");
    assert!(matches!(net::connect("no port").await, Err(ConnectError::BadAddress { .. })));
}
