//! One `Play` stream, from dialling to its end.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use troupe_model::Position;
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_ops::net::Peer;
use troupe_proto::Batched;
use troupe_proto::v1::PlayRequest;
use troupe_proto::v1::world_service_client::WorldServiceClient;

/// Beyond this the stream is not read, and the world decides how far behind a player may fall.
const MAX_UNREAD: usize = 64;

/// Dropping it hangs up.
pub struct Link {
    /// It holds at most the join and one line, since the next waits for that one's answer.
    requests: mpsc::UnboundedSender<PlayRequest>,
    heard: mpsc::Receiver<Result<WorldToPlayer, Status>>,
    _stream: AbortOnDropHandle<()>,
}

impl Link {
    /// Dials after `delay`, and joins.
    pub fn open(world: &Peer, name: &str, resume_after: Option<Position>, delay: Duration) -> Self {
        let (requests, unsent) = mpsc::unbounded_channel();
        let (hear, heard) = mpsc::channel(MAX_UNREAD);
        let world = world.clone();
        let stream = tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            if let Err(status) = stream(&world, unsent, &hear).await {
                let _ = hear.send(Err(status)).await;
            }
        });
        let link = Self { requests, heard, _stream: AbortOnDropHandle::new(stream) };
        link.send(PlayerToWorld::Join { name: name.into(), resume_after });
        link
    }

    /// If the link has broken, [`Self::next`] will say so.
    pub fn send(&self, message: PlayerToWorld) {
        for batch in PlayerToWorld::pack(vec![message]) {
            let _ = self.requests.send(batch);
        }
    }

    /// The next message, or why there will be no more. It loses nothing if cancelled.
    pub async fn next(&mut self) -> Result<WorldToPlayer, Status> {
        self.heard.recv().await.unwrap_or_else(|| Err(Status::unavailable("the stream ended")))
    }
}

async fn stream(
    world: &Peer,
    unsent: mpsc::UnboundedReceiver<PlayRequest>,
    hear: &mpsc::Sender<Result<WorldToPlayer, Status>>,
) -> Result<(), Status> {
    let mut client = WorldServiceClient::new(world.connect().await?);
    let mut batches = client.play(UnboundedReceiverStream::new(unsent)).await?.into_inner();
    while let Some(batch) = batches.message().await? {
        let unreadable = |error| Status::aborted(format!("cannot read what {world} sent: {error}"));
        for message in WorldToPlayer::unpack(batch).map_err(unreadable)? {
            let _ = hear.send(Ok(message)).await;
        }
    }
    Ok(())
}
