//! Services of different versions. `.ci/slow` tries the same with a build of the release itself.

use std::convert::Infallible;

use tokio_stream::StreamExt;
use tokio_stream::wrappers::TcpListenerStream;
use tonic::transport::Server;
use tonic::{Code, Request, Status};
use troupe_model::HostKey;
use troupe_model::protocol::{BridgeToWorld, CloseReason, HostHello, HostToWorld};
use troupe_proto::{Batched, v1};

use crate::harness::{Folder, World, assert_has, client, soon};

const OURS: &str = concat!("Troupe ", env!("CARGO_PKG_VERSION"), " (link revision 8)");
const RELEASE: &str = "Troupe 0.1.0 (link revision 1)";

/// A call as the release makes it, with no version in its headers.
fn as_release<M: Batched>(hello: M) -> Request<impl tokio_stream::Stream<Item = M::Batch>> {
    Request::new(tokio_stream::iter(M::pack(vec![hello])).chain(tokio_stream::pending()))
}

fn host_hello(takes: &[&str]) -> HostToWorld {
    HostToWorld::Hello(HostHello {
        name: "old".into(),
        key: HostKey([7; 16]),
        bridge: "old".into(),
        brings: Vec::new(),
        takes: takes.iter().map(|id| (*id).into()).collect(),
        only: Vec::new(),
    })
}

#[track_caller]
fn check_refusal(refusal: &Status, service: &str) {
    assert_eq!(refusal.code(), Code::FailedPrecondition);
    for part in [RELEASE, OURS, &format!("upgrade the {service}")] {
        assert_has(refusal.message(), part);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_agent_or_bridge_is_refused_at_its_hello_and_an_outside_mind_is_not() {
    let folder = Folder::new();
    let mut world = World::start(&folder, &["pyramid"]);
    let mut client = client(&world.address).await;

    let mut agent = client.host_minds(as_release(host_hello(&[]))).await.unwrap().into_inner();
    check_refusal(&soon("a refusal", agent.message()).await.unwrap_err(), "agent");
    let hello = BridgeToWorld::Hello { name: "old".into() };
    let mut bridge = client.host_bodies(as_release(hello)).await.unwrap().into_inner();
    check_refusal(&soon("a refusal", bridge.message()).await.unwrap_err(), "bridge");
    world.process.expect(&format!("the agent is {RELEASE}"));
    let harker = &client.get_status(v1::GetStatusRequest {}).await.unwrap().into_inner().cast[0];
    assert_eq!((harker.epoch, &harker.host, &harker.parked), (0, &None, &None));

    let mut mind = client.host_minds(as_release(host_hello(&["harker"]))).await.unwrap().into_inner();
    assert!(soon("a primer", mind.message()).await.unwrap().is_some());
}

#[test]
fn the_end_of_a_run_has_a_trailer_and_still_the_status_that_released_clients_compare() {
    let status = troupe_proto::close_status(CloseReason::RunIsOver);
    assert_eq!((status.code(), status.message()), (Code::Unavailable, "the run is over"));
    assert_eq!(status.metadata().get("troupe-run-is-over").unwrap(), "true");
    assert!(troupe_proto::close_status(CloseReason::Away("the run is over".into())).metadata().is_empty());
}

/// Accepts every link and names no version, as the release does. It has no health service.
async fn old_service() -> String {
    let link = async |request: axum::extract::Request| {
        let response = axum::response::Response::builder().header("content-type", "application/grpc");
        let silence = tokio_stream::pending::<Result<Vec<u8>, Infallible>>();
        match request.uri().path().starts_with("/troupe.v1.") {
            true => response.body(axum::body::Body::from_stream(silence)).unwrap(),
            false => Status::unimplemented("").into_http(),
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = Server::builder().add_routes(axum::Router::new().fallback(link).into());
    tokio::spawn(server.serve_with_incoming(TcpListenerStream::new(listener)));
    address
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_service_says_that_its_peer_is_too_old() {
    let (folder, old) = (Folder::new(), old_service().await);
    let [listen] = crate::harness::free_addresses();
    let complaint = |peer, own| format!("the {peer} is {RELEASE}, which is too old for the {own}'s {OURS}");
    let mut bridge = folder.spawn(&["bridge", "--world", &old, "--listen", &listen]);
    let mut of_world = folder.spawn(&["agent", "--world", &old, "--bridge", &listen]);
    let mut of_bridge = folder.spawn(&["agent", "--world", &old, "--bridge", &old]);
    bridge.expect(&complaint("world", "bridge"));
    of_world.expect(&complaint("world", "agent"));
    of_bridge.expect(&complaint("bridge", "agent"));
}
