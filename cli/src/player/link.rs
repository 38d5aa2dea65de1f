//! One `Play` stream, from dialling to its end.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_model::{Claim, Position};
use troupe_ops::net::Peer;
use troupe_proto::v1::world_service_client::WorldServiceClient;

/// Beyond this the stream is not read, and the world decides how far behind a player may fall.
const MAX_UNREAD: usize = 64;

/// How long the world has to acknowledge that the player has left.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Dropping it hangs up.
pub struct Link {
    /// It holds at most one line, since the next waits for that one's answer.
    requests: mpsc::UnboundedSender<PlayerToWorld>,
    heard: mpsc::Receiver<Result<WorldToPlayer, Status>>,
    stream: AbortOnDropHandle<()>,
}

impl Link {
    /// Dials after `delay`, and joins.
    pub fn open(
        world: &Peer,
        name: &str,
        claim: &Claim,
        resume_after: Option<Position>,
        delay: Duration,
    ) -> Self {
        let (requests, unsent) = mpsc::unbounded_channel();
        let (hear, heard) = mpsc::channel(MAX_UNREAD);
        let (world, join) =
            (world.clone(), PlayerToWorld::Join { name: name.into(), resume_after, claim: claim.clone() });
        let stream = tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            let Err(status) = stream(&world, join, unsent, &hear).await;
            let _ = hear.send(Err(status)).await;
        });
        Self { requests, heard, stream: AbortOnDropHandle::new(stream) }
    }

    /// If the link has broken, [`Self::next`] will say so.
    pub fn send(&self, message: PlayerToWorld) {
        let _ = self.requests.send(message);
    }

    /// Hangs up, and waits until the world has let the player go. Otherwise a world that is stopped just
    /// afterwards would keep the seat, and make the next run wait for it.
    pub async fn close(self) {
        drop((self.requests, self.heard));
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.stream).await;
    }

    /// The next message, or why there will be no more. It loses nothing if cancelled.
    pub async fn next(&mut self) -> Result<WorldToPlayer, Status> {
        self.heard.recv().await.unwrap_or_else(|| Err(Status::unavailable("the stream ended")))
    }
}

async fn stream(
    world: &Peer,
    join: PlayerToWorld,
    mut unsent: mpsc::UnboundedReceiver<PlayerToWorld>,
    hear: &mpsc::Sender<Result<WorldToPlayer, Status>>,
) -> Result<Infallible, Status> {
    let mut client = WorldServiceClient::new(world.connect().await?);
    let mut link =
        troupe_proto::Link::<_, WorldToPlayer>::open(join, |messages| client.play(messages)).await?;
    loop {
        tokio::select! {
            messages = link.receive() => for message in messages? {
                let _ = hear.send(Ok(message)).await;
            },
            message = unsent.recv() => match message {
                Some(message) => link.send(vec![message]).await,
                None => break,
            },
        }
    }
    link.close().await;
    Err(Status::cancelled("the player has left"))
}
