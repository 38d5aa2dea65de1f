//! `troupe.v1.BridgeService`: joins each host's, director's and renderer's stream to the relay.

use std::collections::VecDeque;

use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use troupe_body::InquiryError;
use troupe_model::portrait::Inquiry;
use troupe_model::protocol::{DirectorToBridge, LinkId};
use troupe_ops::access::{Bearer, Right};
use troupe_ops::net;
use troupe_proto::v1::bridge_service_server::BridgeService;
use troupe_proto::{Batched, Replies, Version, Wire, v1};

use crate::connection::{self, READ_PATIENCE, Socket};
use crate::link::{LinkSender, PERSON_BACKLOG, RelayHandle, SERVICE_BACKLOG, stopping};
use crate::relay::Input;

pub(crate) struct Grpc(pub RelayHandle);

impl Grpc {
    async fn link<In, Out>(
        &self,
        request: Request<Streaming<In::Batch>>,
        right: Right,
        opened: fn(LinkId, LinkSender<Out>) -> Input,
        heard: fn(LinkId, Vec<In>) -> Input,
    ) -> Result<Response<Replies<Out::Batch>>, Status>
    where
        In: Batched + Send + 'static,
        Out: Batched + Send + 'static,
    {
        let mut bearer = self.0.guard.admit_call(&request, right)?;
        let backlog = if right == Right::Direct { PERSON_BACKLOG } else { SERVICE_BACKLOG };
        let (relay, silence) = (self.0.clone(), net::silence(&request));
        let (mut incoming, replies, response) = troupe_proto::accept::<In, Out>(request, silence)?;
        let (link, mut feed) = relay.open(backlog, opened).await?;
        tokio::spawn(async move {
            let lapsed = bearer.lapsed();
            let hear = async {
                while let Some(messages) = incoming.receive().await? {
                    relay.send(authorise(&mut bearer, heard(link, messages)).await?).await;
                }
                Ok(())
            };
            let why = tokio::select! {
                heard = hear => heard.err(),
                why = lapsed => Some(why),
            };
            relay.send(Input::Closed(link, why)).await;
        });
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
        Ok(response)
    }
}

/// Checks a director's messages against its token. A host's are checked against its leases instead.
async fn authorise(bearer: &mut Bearer, input: Input) -> Result<Input, Status> {
    if let Input::Director(_, messages) = &input {
        for message in messages {
            if let DirectorToBridge::Hello { character, .. } = message {
                bearer.may_touch(character)?;
            }
            bearer.throttle().await?;
        }
    }
    Ok(input)
}

#[tonic::async_trait]
impl BridgeService for Grpc {
    type DriveStream = Replies<v1::DriveResponse>;
    type DirectStream = Replies<v1::DirectResponse>;
    type RenderStream = Replies<v1::RenderResponse>;

    async fn render(
        &self,
        request: Request<Streaming<v1::RenderRequest>>,
    ) -> Result<Response<Self::RenderStream>, Status> {
        let bearer = self.0.guard.admit_call(&request, Right::Look)?;
        let (replies, stream) = mpsc::channel(16);
        tokio::spawn(connection::run(
            self.0.clone(),
            Call { incoming: request.into_inner(), unread: VecDeque::new(), replies },
            |_| Ok(bearer),
        ));
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn inspect(
        &self,
        request: Request<v1::InspectRequest>,
    ) -> Result<Response<v1::InspectResponse>, Status> {
        let bearer = self.0.guard.admit_call(&request, Right::ReadMinds)?;
        let inquiry = Inquiry::from_proto(request.into_inner())?;
        bearer.may_touch(&inquiry.character)?;
        let (reply, result) = oneshot::channel();
        self.0.send(Input::Inspect(inquiry, reply)).await;
        match result.await.map_err(|_| stopping())? {
            Ok(portrait) => Ok(Response::new(portrait.to_proto())),
            Err(error @ InquiryError::NoWorld) => Err(Status::unavailable(error.to_string())),
            Err(error) => Err(Status::failed_precondition(error.to_string())),
        }
    }

    async fn drive(
        &self,
        request: Request<Streaming<v1::DriveRequest>>,
    ) -> Result<Response<Self::DriveStream>, Status> {
        // An outside mind names no version, and this hello does not tell it from an agent. The world's does.
        if let Some(version) = Version::announced(request.metadata()) {
            version.check("agent", "bridge")?;
        }
        self.link(request, Right::HostMinds, Input::HostUp, Input::Host).await
    }

    async fn direct(
        &self,
        request: Request<Streaming<v1::DirectRequest>>,
    ) -> Result<Response<Self::DirectStream>, Status> {
        self.link(request, Right::Direct, Input::DirectorUp, Input::Director).await
    }
}

/// One `Render` call.
struct Call {
    incoming: Streaming<v1::RenderRequest>,
    unread: VecDeque<v1::RendererToBridge>,
    replies: mpsc::Sender<Result<v1::RenderResponse, Status>>,
}

impl Socket for Call {
    /// A watcher may close its side of the call after the hello, and go on watching.
    async fn receive(&mut self) -> Result<Option<Result<v1::RendererToBridge, String>>, Status> {
        while self.unread.is_empty() {
            let Some(batch) = self.incoming.message().await? else {
                self.replies.closed().await;
                return Ok(None);
            };
            self.unread.extend(batch.messages);
        }
        Ok(self.unread.pop_front().map(Ok))
    }

    async fn send(&mut self, messages: Vec<v1::BridgeToRenderer>) -> Result<(), Status> {
        for message in messages {
            let batch = v1::RenderResponse { messages: vec![message] };
            self.replies.send(Ok(batch)).await.map_err(|_| Status::cancelled("the renderer has gone"))?;
        }
        Ok(())
    }

    async fn close(self, why: Option<Status>) {
        if let Some(why) = why {
            let _ = tokio::time::timeout(READ_PATIENCE, self.replies.send(Err(why))).await;
        }
    }
}
