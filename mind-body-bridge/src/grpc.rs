//! `troupe.v1.BridgeService`: joins each host's and director's stream to the relay.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use troupe_model::protocol::LinkId;
use troupe_proto::v1::bridge_service_server::BridgeService;
use troupe_proto::{Batched, receive, v1};

use crate::link::{Door, Outlet, PERSON_BACKLOG, SERVICE_BACKLOG};
use crate::relay::News;

pub(crate) struct Grpc(pub Door);

type Replies<Batch> = ReceiverStream<Result<Batch, Status>>;

impl Grpc {
    async fn link<In, Out>(
        &self,
        request: Request<Streaming<In::Batch>>,
        backlog: usize,
        opened: fn(LinkId, Outlet<Out>) -> News,
        heard: fn(LinkId, Vec<In>) -> News,
    ) -> Result<Response<Replies<Out::Batch>>, Status>
    where
        In: Batched<Batch: 'static> + Send + 'static,
        Out: Batched<Batch: 'static> + Send + 'static,
    {
        let (link, mut feed) = self.0.open(backlog, opened).await?;
        let (door, mut incoming) = (self.0.clone(), request.into_inner());
        tokio::spawn(async move {
            let why = loop {
                match receive(&mut incoming).await {
                    Ok(Some(messages)) => door.send(heard(link, messages)).await,
                    ended => break ended.err(),
                }
            };
            door.send(News::Closed(link, why)).await;
        });
        let (replies, stream) = mpsc::channel(2);
        tokio::spawn(async move {
            while let Some(burst) = feed.next().await.transpose() {
                let batches = burst.map_or_else(
                    |why| vec![Err(why)],
                    |burst| Out::pack(burst).into_iter().map(Ok).collect(),
                );
                for batch in batches {
                    let _ = replies.send(batch).await;
                }
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

#[tonic::async_trait]
impl BridgeService for Grpc {
    type DriveStream = Replies<v1::DriveResponse>;
    type DirectStream = Replies<v1::DirectResponse>;

    async fn drive(
        &self,
        request: Request<Streaming<v1::DriveRequest>>,
    ) -> Result<Response<Self::DriveStream>, Status> {
        self.link(request, SERVICE_BACKLOG, News::HostUp, News::Host).await
    }

    async fn direct(
        &self,
        request: Request<Streaming<v1::DirectRequest>>,
    ) -> Result<Response<Self::DirectStream>, Status> {
        self.link(request, PERSON_BACKLOG, News::DirectorUp, News::Director).await
    }
}
