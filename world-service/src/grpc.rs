//! `troupe.v1.WorldService`: converts, calls the world thread, and converts back.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use tracing::Span;
use troupe_model::operator::{Intervention, WorldStatus};
use troupe_model::protocol::{BridgeToWorld, HostToWorld, LinkId, PlayerToWorld};
use troupe_model::{Position, Question};
use troupe_ops::access::{Bearer, Right};
use troupe_ops::net;
use troupe_ops::telemetry::{self, serve_call};
use troupe_proto::v1::world_service_server::WorldService;
use troupe_proto::{Batched, Replies, Version, Wire, v1};
use troupe_world::{Delivery, Edition, Input};

use crate::link::{LinkReceiver, PLAYER_BACKLOG, SERVICE_BACKLOG, WorldHandle, stopping, trimmed};
use crate::spans;
use crate::watch::watch;

/// Room for a pack with as many pictures as it may have.
const MAX_PACK_BYTES: usize = 64 << 20;

/// The pages that may wait for the network on one watcher's stream.
const PAGES_IN_FLIGHT: usize = 2;

/// How many different refusals of old services are logged. Each such service tries twice a second.
const MAX_LOGGED_REFUSALS: usize = 16;

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Grpc(pub WorldHandle);

impl Grpc {
    /// The token comes first, so that a stranger is not told why the world is down.
    fn admit<T>(&self, request: &Request<T>, right: Right) -> Result<Bearer, Status> {
        let bearer = self.0.guard.admit_call(request, right)?;
        self.0.condition.borrow().check().map(|()| bearer)
    }

    /// Joins a two-way stream to the world thread.
    async fn link<In, Out>(
        &self,
        request: Request<Streaming<In::Batch>>,
        right: Right,
        input: fn(LinkId, In) -> Input,
        output: fn(Delivery) -> Option<Out>,
    ) -> Reply<Replies<Out::Batch>>
    where
        In: Batched + Send + 'static,
        Out: Batched + Send + 'static,
    {
        let mut bearer = self.admit(&request, right)?;
        let (version, silence) = (Version::of_caller(request.metadata()), net::silence(&request));
        let (mut incoming, replies, response) = troupe_proto::accept::<In, Out>(request, silence)?;
        let handle = self.0.clone();
        let (link, feed) =
            handle.open(if right == Right::Play { PLAYER_BACKLOG } else { SERVICE_BACKLOG }).await?;
        tokio::spawn(async move {
            let lapsed = bearer.lapsed();
            let hear = async {
                while let Some(messages) = incoming.receive().await? {
                    for message in messages {
                        let input = input(link, message);
                        check_version(version.as_ref(), &input)?;
                        let mut input = authorise(&mut bearer, input).await?;
                        handle.prepare_join(&bearer, &mut input).await?;
                        handle.send(input).await;
                    }
                }
                Ok(())
            };
            let listen = async {
                let why = tokio::select! {
                    heard = hear => heard.err(),
                    why = lapsed => Some(why),
                };
                handle.close(link, why).await;
                std::future::pending::<()>().await;
            };
            tokio::select! {
                () = listen => {}
                () = speak(feed, output, &replies) => {}
                () = replies.closed() => {}
            }
            handle.close(link, None).await;
        });
        Ok(response)
    }
}

/// Refuses the hello of an agent or a bridge that is too old. Players and outside minds use only the
/// public contracts, which every version keeps.
fn check_version(version: Option<&Version>, input: &Input) -> Result<(), Status> {
    static LOGGED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let checked = match (version, input) {
        (Some(version), Input::Host(_, HostToWorld::Hello(hello))) if hello.takes.is_empty() => {
            version.check("agent", "world")
        }
        (Some(version), Input::Bridge(_, BridgeToWorld::Hello { .. })) => version.check("bridge", "world"),
        _ => Ok(()),
    };
    checked.inspect_err(|refusal| {
        let mut logged = LOGGED.lock().unwrap_or_else(PoisonError::into_inner);
        if logged.len() < MAX_LOGGED_REFUSALS && logged.insert(refusal.message().into()) {
            tracing::warn!("a link was refused: {}", refusal.message());
        }
    })
}

/// Holds a message to what its sender's token allows.
async fn authorise(bearer: &mut Bearer, mut input: Input) -> Result<Input, Status> {
    match &mut input {
        Input::Player(_, PlayerToWorld::Join { name, .. }) => bearer.may_touch(name)?,
        Input::Player(..) => bearer.throttle().await?,
        Input::Host(_, HostToWorld::Hello(hello)) => {
            let mut named = hello.brings.iter().map(|(character, _)| character).chain(&hello.takes);
            named.try_for_each(|character| bearer.may_touch(character))?;
            hello.only = bearer.only().iter().map(|name| name.as_str().into()).collect();
        }
        _ => {}
    }
    Ok(input)
}

/// Every intervention is logged, with who made it.
fn announce(said: Result<String, String>, by: &Bearer, span: &Span) -> Result<String, Status> {
    let said = said.map_err(|why| troupe_proto::refusal(&why))?;
    let trace_id = telemetry::trace_id(telemetry::context_of(span).as_deref());
    tracing::info!(operator = by.name(), trace_id, "{said}");
    Ok(said)
}

async fn speak<Out: Batched>(
    mut feed: LinkReceiver,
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
        self.link(request, Right::Play, Input::Player, |next| {
            if let Delivery::Player(message) = next { Some(message) } else { None }
        })
        .await
    }

    async fn host_minds(
        &self,
        request: Request<Streaming<v1::HostMindsRequest>>,
    ) -> Reply<Self::HostMindsStream> {
        self.link(request, Right::HostMinds, Input::Host, |next| {
            if let Delivery::Host(message) = next { Some(spans::stamp(message)) } else { None }
        })
        .await
    }

    async fn host_bodies(
        &self,
        request: Request<Streaming<v1::HostBodiesRequest>>,
    ) -> Reply<Self::HostBodiesStream> {
        self.link(request, Right::HostBodies, Input::Bridge, |next| {
            if let Delivery::Bridge(message) = next { Some(message) } else { None }
        })
        .await
    }

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Reply<Self::WatchStream> {
        let bearer = self.admit(&request, Right::Watch)?;
        let (v1::WatchRequest { after, place }, handle) = (request.into_inner(), self.0.clone());
        // A world that has been replaced finds that out here, before it calls a good position bad.
        handle.read(|_| ()).await?;
        let head = handle.head.borrow().clone();
        if after > head.position.0 {
            return Err(Status::out_of_range(format!(
                "the journal ends at position {}; watch from {}, or from no later than that",
                head.position, head.store.start
            )));
        } else if after < head.store.start.0 {
            return Err(trimmed(head.store.start));
        }
        let (pages, stream) = mpsc::channel(PAGES_IN_FLIGHT);
        tokio::spawn(async move {
            let watched = tokio::select! {
                biased;
                why = bearer.lapsed() => Err(why),
                watched = watch(handle.clone(), Position(after), place, bearer.only(), &pages) => watched,
                // The story may be going on at another world.
                why = handle.outage() => Err(why),
            };
            if let Err(why) = watched {
                let _ = pages.send(Err(why)).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn query(&self, request: Request<v1::QueryRequest>) -> Reply<v1::QueryResponse> {
        self.admit(&request, Right::Inspect)?;
        let (headers, _, v1::QueryRequest { question }) = request.into_parts();
        serve_call("troupe.v1.WorldService/Query", headers, async |_| {
            let question = Question::from_proto(
                question.ok_or_else(|| Status::invalid_argument("question: it is missing"))?,
            )?;
            let unknown = Status::not_found(format!("this world has no answer to `{question}`"));
            let reply = self.0.read(move |world| world.answer(&question)).await?.ok_or(unknown)?;
            let answer = tokio::task::spawn_blocking(|| reply.finish()).await.map_err(|_| stopping())?;
            Ok(Response::new(answer.to_proto()))
        })
        .await
    }

    async fn get_status(&self, request: Request<v1::GetStatusRequest>) -> Reply<v1::GetStatusResponse> {
        self.admit(&request, Right::Inspect)?;
        serve_call("troupe.v1.WorldService/GetStatus", request.into_parts().0, async |_| {
            let status = self.0.read(|world| world.status()).await?;
            Ok(Response::new(WorldStatus { store: self.0.head.borrow().store.clone(), ..status }.to_proto()))
        })
        .await
    }

    async fn operate(&self, request: Request<v1::OperateRequest>) -> Reply<v1::OperateResponse> {
        let bearer = self.admit(&request, Right::Operate)?;
        let (headers, _, request) = request.into_parts();
        serve_call("troupe.v1.WorldService/Operate", headers, async |span| {
            let (what, by) = (Intervention::from_proto(request)?, bearer.name().to_owned());
            let said = self.0.change(move |world, given| world.intervene(what, &by, given)).await?;
            Ok(Response::new(v1::OperateResponse { said: announce(said, &bearer, &span)? }))
        })
        .await
    }

    async fn push_pack(
        &self,
        request: Request<Streaming<v1::PushPackRequest>>,
    ) -> Reply<v1::PushPackResponse> {
        let bearer = self.admit(&request, Right::Operate)?;
        let (headers, _, mut parts) = request.into_parts();
        serve_call("troupe.v1.WorldService/PushPack", headers, async |span| {
            let mut json = Vec::new();
            while let Some(v1::PushPackRequest { part }) = parts.message().await? {
                if json.len() + part.len() > MAX_PACK_BYTES {
                    return Err(Status::invalid_argument(format!(
                        "a pack may take at most {MAX_PACK_BYTES} bytes"
                    )));
                }
                json.extend(part);
            }
            let edition: Edition = serde_json::from_slice(&json).map_err(|error| {
                Status::invalid_argument(format!(
                    "that is not a pack of this version of Troupe: {:.200}",
                    error.to_string()
                ))
            })?;
            bearer.check()?;
            let said = self.0.change(|world, given| world.push(edition, given)).await?;
            Ok(Response::new(v1::PushPackResponse { said: announce(said, &bearer, &span)? }))
        })
        .await
    }
}
