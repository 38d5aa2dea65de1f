//! Keeps the bridge connected to the world.

use std::convert::Infallible;

use tokio::sync::mpsc;
use tonic::{Code, Status};
use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_ops::access::Guard;
use troupe_ops::health::{Condition, Health};
use troupe_ops::net::{Peer, Retry};
use troupe_proto::Link;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use crate::Source;
use crate::link::SERVICE_BACKLOG;
use crate::relay::Input;

pub(crate) struct Uplink {
    pub hello: BridgeToWorld,
    pub inbox: mpsc::Sender<Input>,
    pub guard: Guard,
    pub health: Health,
}

impl Uplink {
    /// Returns only if the world will never take this bridge.
    pub async fn run(&self, source: Source) -> Status {
        match source {
            Source::World(world) => self.follow(&world).await,
            Source::Replay(requests, mut story) => {
                let _ = requests.send(self.hello.clone()).await;
                let _ = self.inbox.send(Input::WorldUp(requests)).await;
                Condition::Serving.report(&self.health);
                while let Some(messages) = story.recv().await {
                    let _ = self.inbox.send(Input::World(messages)).await;
                }
                Status::unavailable("the replay has stopped")
            }
        }
    }

    async fn follow(&self, world: &Peer) -> Status {
        let mut retry = Retry::new(format!("the world at {world}"));
        loop {
            let Err(why) = self.converse(world, &mut retry).await;
            if matches!(why.code(), Code::Unauthenticated | Code::PermissionDenied) {
                return why;
            }
            Condition::Failing(format!("waiting for the world at {world}: {}", why.message()))
                .report(&self.health);
            let _ = self.inbox.send(Input::WorldDown).await;
            retry.wait(why.message()).await;
        }
    }

    async fn converse(&self, world: &Peer, retry: &mut Retry) -> Result<Infallible, Status> {
        let mut client = WorldServiceClient::new(world.connect().await?);
        let mut link =
            Link::<_, WorldToBridge>::open_between("bridge", "world", self.hello.clone(), |messages| {
                client.host_bodies(messages)
            })
            .await?;
        let (sender, mut acts) = mpsc::channel(SERVICE_BACKLOG);
        let _ = self.inbox.send(Input::WorldUp(sender)).await;
        loop {
            let mut outgoing = Vec::new();
            tokio::select! {
                messages = link.receive() => {
                    let messages = messages?;
                    for message in &messages {
                        match message {
                            WorldToBridge::Revoked(tokens) => self.guard.revoke(tokens.iter().cloned()),
                            WorldToBridge::WorldInfo(_) => drop(Condition::Serving.report(&self.health)),
                            _ => {}
                        }
                    }
                    let _ = self.inbox.send(Input::World(messages)).await;
                    retry.succeeded();
                }
                count = acts.recv_many(&mut outgoing, SERVICE_BACKLOG) => match count {
                    0 => return Err(Status::resource_exhausted("it is not keeping up")),
                    _ => link.send(outgoing).await,
                },
            }
        }
    }
}
