//! What a gRPC hop and a commit take on this machine, back to back and with nothing else to do.

use std::path::Path;
use std::time::{Duration, Instant};

use tokio_stream::StreamExt;
use tokio_util::sync::CancellationToken;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status, Streaming};
use troupe_model::protocol::{BridgeToDirector, DirectorToBridge};
use troupe_ops::health::Health;
use troupe_ops::net::serve_grpc;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_proto::v1::bridge_service_server::{BridgeService, BridgeServiceServer};
use troupe_proto::{Link, v1};
use troupe_store::{Claim, Commit, Location, Row, Writer};

use crate::figures::percentile;
use crate::services::{ANY_PORT, loopback_security, with_timeout};

/// About the size of an act's entry.
const ENTRY_BYTES: usize = 1000;

/// Answers each of a director's batches with an empty one.
struct Echo;

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl BridgeService for Echo {
    type DirectStream = BoxStream<v1::DirectResponse>;
    type DriveStream = BoxStream<v1::DriveResponse>;
    type RenderStream = BoxStream<v1::RenderResponse>;

    async fn direct(&self, request: Request<Streaming<v1::DirectRequest>>) -> Reply<Self::DirectStream> {
        Ok(Response::new(Box::pin(request.into_inner().map(|batch| batch.map(|_| Default::default())))))
    }

    async fn drive(&self, _: Request<Streaming<v1::DriveRequest>>) -> Reply<Self::DriveStream> {
        Err(only_an_echo())
    }

    async fn render(&self, _: Request<Streaming<v1::RenderRequest>>) -> Reply<Self::RenderStream> {
        Err(only_an_echo())
    }

    async fn inspect(&self, _: Request<v1::InspectRequest>) -> Reply<v1::InspectResponse> {
        Err(only_an_echo())
    }
}

fn only_an_echo() -> Status {
    Status::unimplemented("this is only an echo")
}

/// Half the median round trip on an open stream, to a server that has a thread of its own.
pub(crate) async fn hop_ms(count: usize) -> anyhow::Result<f64> {
    let (stop, (bound, address)) = (CancellationToken::new(), tokio::sync::oneshot::channel());
    let _running = stop.clone().drop_guard();
    let serve = async move {
        let (listener, health) =
            (loopback_security().gate()?.listen_for_grpc(ANY_PORT.parse()?, false)?, Health::default());
        let _ = bound.send(listener.address.to_string());
        let service = BridgeServiceServer::new(Echo);
        anyhow::Ok(serve_grpc(listener, service, troupe_proto::DESCRIPTORS, health.subscribe(), stop).await?)
    };
    std::thread::spawn(|| {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve)
    });

    let mut client = BridgeServiceClient::new(loopback_security().peer(&address.await?)?.connect().await?);
    let direction = DirectorToBridge::Direct { number: 1, text: "do bow".into(), trace: Default::default() };
    let mut link =
        Link::<_, BridgeToDirector>::open(direction.clone(), |messages| client.direct(messages)).await?;
    with_timeout("an echo", link.receive()).await?;
    let mut times = Vec::new();
    for _ in 0..count {
        let began = Instant::now();
        link.send(vec![direction.clone()]).await;
        with_timeout("an echo", link.receive()).await?;
        times.push(began.elapsed() / 2);
    }
    Ok(percentile(&mut times, 50))
}

/// The median for one entry, fsynced.
pub(crate) fn commit_ms(folder: &Path, count: usize) -> anyhow::Result<f64> {
    let claim = Claim { name: "bench".into(), lease: Duration::from_secs(10) };
    let (mut writer, mut times) = (Writer::acquire(&Location::Folder(folder.into()), &claim)?, Vec::new());
    for position in 1..=count as u64 {
        let row = Row { position, is_event: true, json: " ".repeat(ENTRY_BYTES) };
        let began = Instant::now();
        writer.commit(&Commit { rows: vec![row], ..Commit::default() })?;
        times.push(began.elapsed());
    }
    Ok(percentile(&mut times, 50))
}
