//! `troupe.v1.WorldService`: converts, calls the keeper, and converts back.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use troupe_model::protocol::LinkId;
use troupe_model::{Position, Question};
use troupe_proto::v1::world_service_server::WorldService;
use troupe_proto::{Batched, Wire, receive, v1};
use troupe_world::{Delivery, Input};

use crate::link::{Door, Feed, PLAYER_BACKLOG, SERVICE_BACKLOG, stopping};
use crate::watch::watch;

/// The batches that may wait for the network on one stream.
const BATCHES_IN_FLIGHT: usize = 2;

type Replies<T> = ReceiverStream<Result<T, Status>>;
type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Grpc(pub Door);

impl Grpc {
    /// Joins a two-way stream to the keeper.
    async fn link<In, Out>(
        &self,
        request: Request<Streaming<In::Batch>>,
        backlog: usize,
        input: fn(LinkId, In) -> Input,
        output: fn(Delivery) -> Option<Out>,
    ) -> Reply<Replies<Out::Batch>>
    where
        In: Batched + Send + 'static,
        Out: Batched + Send + 'static,
    {
        let (link, feed) = self.0.open(backlog).await?;
        let (door, mut incoming) = (self.0.clone(), request.into_inner());
        let (replies, stream) = mpsc::channel(BATCHES_IN_FLIGHT);
        tokio::spawn(async move {
            let listen = async {
                let why = loop {
                    match receive::<In>(&mut incoming).await {
                        Ok(Some(messages)) => {
                            for message in messages {
                                door.send(input(link, message)).await;
                            }
                        }
                        ended => break ended.err(),
                    }
                };
                door.close(link, why).await;
                std::future::pending::<()>().await;
            };
            tokio::select! {
                () = listen => {}
                () = speak(feed, output, &replies) => {}
                () = replies.closed() => {}
            }
            door.close(link, None).await;
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

async fn speak<Out: Batched>(
    mut feed: Feed,
    output: fn(Delivery) -> Option<Out>,
    replies: &mpsc::Sender<Result<Out::Batch, Status>>,
) {
    while let Some(next) = feed.next().await.transpose() {
        match next {
            Ok(deliveries) => {
                for batch in Out::pack(deliveries.into_iter().filter_map(output).collect()) {
                    let _ = replies.send(Ok(batch)).await;
                }
            }
            Err(why) => return drop(replies.send(Err(why)).await),
        }
    }
}

#[tonic::async_trait]
impl WorldService for Grpc {
    type PlayStream = Replies<v1::PlayResponse>;
    type WatchStream = Replies<v1::WatchResponse>;
    type HostMindsStream = Replies<v1::HostMindsResponse>;
    type HostBodiesStream = Replies<v1::HostBodiesResponse>;

    async fn play(&self, request: Request<Streaming<v1::PlayRequest>>) -> Reply<Self::PlayStream> {
        self.link(request, PLAYER_BACKLOG, Input::Player, |next| {
            if let Delivery::Player(message) = next { Some(message) } else { None }
        })
        .await
    }

    async fn host_minds(
        &self,
        request: Request<Streaming<v1::HostMindsRequest>>,
    ) -> Reply<Self::HostMindsStream> {
        self.link(request, SERVICE_BACKLOG, Input::Host, |next| {
            if let Delivery::Host(message) = next { Some(message) } else { None }
        })
        .await
    }

    async fn host_bodies(
        &self,
        request: Request<Streaming<v1::HostBodiesRequest>>,
    ) -> Reply<Self::HostBodiesStream> {
        self.link(request, SERVICE_BACKLOG, Input::Bridge, |next| {
            if let Delivery::Bridge(message) = next { Some(message) } else { None }
        })
        .await
    }

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Reply<Self::WatchStream> {
        let (v1::WatchRequest { after, place }, door) = (request.into_inner(), self.0.clone());
        let head = door.head.borrow().position;
        if after > head.0 {
            return Err(Status::out_of_range(format!(
                "the journal ends at position {head}; watch from 0, or from no later than that"
            )));
        }
        let (pages, stream) = mpsc::channel(BATCHES_IN_FLIGHT);
        tokio::spawn(async move {
            if let Err(why) = watch(door, Position(after), place, &pages).await {
                let _ = pages.send(Err(why)).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn query(&self, request: Request<v1::QueryRequest>) -> Reply<v1::QueryResponse> {
        let question = Question::from_proto(
            request
                .into_inner()
                .question
                .ok_or_else(|| Status::invalid_argument("question: it is missing"))?,
        )?;
        let unknown = Status::not_found(format!("this world has no answer to `{question}`"));
        let reply = self.0.read(move |world| world.answer(&question)).await?.ok_or(unknown)?;
        let answer = tokio::task::spawn_blocking(|| reply.finish()).await.map_err(|_| stopping())?;
        Ok(Response::new(answer.to_proto()))
    }

    async fn get_status(&self, _: Request<v1::GetStatusRequest>) -> Reply<v1::GetStatusResponse> {
        Ok(Response::new(self.0.read(|world| world.status()).await?.to_proto()))
    }
}
