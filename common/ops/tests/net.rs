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
use troupe_ops::access::{Authority, KeysError, Security};
use troupe_ops::health::{Condition, Health};
use troupe_ops::net::{self, Channel, Listener, ServeError};
use troupe_ops::settings::SecuritySettings;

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

fn listen(address: SocketAddr, or_any_port: bool) -> Result<Listener, KeysError> {
    Security::default().gate()?.listen_for_grpc(address, or_any_port)
}

async fn connect(addresses: impl ToString) -> Result<Channel, Status> {
    Security::default().peer(&addresses.to_string()).unwrap().connect().await
}

type Server = JoinHandle<Result<(), ServeError>>;

fn serve_on(listener: Listener, health: &Health, stop: &CancellationToken) -> (SocketAddr, Server) {
    let (address, service) = (listener.address, TraceServiceServer::new(Stub));
    (address, tokio::spawn(net::serve_grpc(listener, service, &[], health.subscribe(), stop.clone())))
}

fn serve(stop: &CancellationToken) -> (SocketAddr, Server) {
    serve_on(listen(any_port(), false).unwrap(), &Health::new(Condition::Serving), stop)
}

async fn health_of(channel: Channel) -> ServingStatus {
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.unwrap().get_ref().status()
}

#[tokio::test]
async fn a_taken_port_is_an_error_unless_any_port_will_do() {
    let first = listen(any_port(), false).unwrap();
    let error = listen(first.address, false).err().unwrap().to_string();
    assert!(error.starts_with(&format!("cannot listen on {}: ", first.address)), "{error}");
    assert_ne!(listen(first.address, true).unwrap().address, first.address);
}

#[tokio::test]
async fn resumable_a_client_passes_over_a_frozen_peer_and_a_standby() {
    let (stop, frozen) = (CancellationToken::new(), listen(any_port(), false).unwrap());
    let health = Health::new(Condition::Standby("standing by".into()));
    let (standby, _server) = serve_on(listen(any_port(), false).unwrap(), &health, &stop);
    let (serving, _server) = serve(&stop);
    let all = format!("{}, {standby}, localhost:{}", frozen.address, serving.port());
    assert_eq!(health_of(connect(all).await.unwrap()).await, ServingStatus::Serving);

    // With none serving, the standby is reached, so that it can say why.
    let rest = format!("{},{standby}", frozen.address);
    assert_eq!(health_of(connect(&rest).await.unwrap()).await, ServingStatus::NotServing);
    let waiting = tokio::spawn(connect(rest));
    Condition::Serving.report(&health);
    assert_eq!(health_of(waiting.await.unwrap().unwrap()).await, ServingStatus::Serving);
}

#[tokio::test]
async fn a_server_is_believed_only_under_its_own_name_and_our_authority() {
    let (folder, stop) = (tempfile::tempdir().unwrap(), CancellationToken::new());
    let security = |lab: &str, role| {
        Authority::equip(&folder.path().join(lab), &Default::default()).unwrap();
        Security::new(&SecuritySettings { keys: Some(folder.path().join(lab)), ..Default::default() }, role)
    };
    let serve = |security: Security| {
        let listener = security.gate().unwrap().listen_for_grpc(any_port(), false).unwrap();
        serve_on(listener, &Health::new(Condition::Serving), &stop).0.to_string()
    };
    let client = security("ours", "player");
    let refusal = async |client: &Security, at: &str| {
        client.peer(at).unwrap().connect().await.err().map(|why| why.message().to_owned())
    };
    let world = serve(security("ours", "world"));
    assert_eq!(refusal(&client, &world).await, None);
    for (client, address, complaint) in [
        (&client, serve(security("theirs", "world")), "not made together"),
        (&client, serve(security("ours", "agent")), "not valid for that name"),
        (&client, serve(Security::default()), "no keys"),
        (&Security::default(), world, "pass --keys"),
    ] {
        let refusal = refusal(client, &address).await.unwrap();
        assert!(refusal.contains(complaint), "{complaint:?} is not in {refusal:?}");
    }
}

#[tokio::test]
async fn health_answers_for_the_process_and_for_the_service() {
    let (address, _server) = serve(&CancellationToken::new());
    let mut health = HealthClient::new(connect(address).await.unwrap());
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

            let (address, _server) = serve(&CancellationToken::new());
            let mut client = ServerReflectionClient::new(connect(address).await.unwrap());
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
    let (address, server) = serve(&stop);
    // Connections are accepted in order, so the stream's first message shows that this one is in.
    let mut silent = TcpStream::connect(address).await.unwrap();
    let mut health = HealthClient::new(connect(address).await.unwrap());
    let mut stream = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    stream.message().await.unwrap();

    stop.cancel();
    timeout(Duration::from_secs(1), server).await.unwrap().unwrap().unwrap();
    assert_eq!(stream.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert!(timeout(PATIENCE, stream.message()).await.unwrap().is_err());
    let _closed_or_reset = timeout(PATIENCE, silent.read_to_end(&mut Vec::new())).await.unwrap();
    listen(address, false).unwrap();
}

#[tokio::test]
async fn a_peer_that_never_answers_is_given_up_on() {
    let mute = listen(any_port(), false).unwrap();
    assert_eq!(
        timeout(PATIENCE, connect(mute.address)).await.unwrap().err().unwrap().message(),
        "no answer in 2s"
    );
}

#[tokio::test]
async fn a_failed_connection_gives_its_root_cause() {
    // Bound but not listening, so the port stays ours and refuses.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(any_port()).unwrap();
    let address = closed.local_addr().unwrap().to_string();
    let error = connect(address).await.err().unwrap();
    assert_eq!(error.code(), tonic::Code::Unavailable);
    // Other systems may let such an attempt time out instead.
    #[cfg(target_os = "linux")]
    assert!(error.message().contains("refused"), "{error}");
    assert!(matches!(Security::default().peer("no port"), Err(KeysError::BadRequest(_))));
}
