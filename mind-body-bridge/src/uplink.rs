//! Keeps the bridge connected to the world.

use std::convert::Infallible;

use tokio::sync::mpsc;
use tonic::Status;
use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_ops::net::{self, Retry};
use troupe_proto::Link;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use crate::link::SERVICE_BACKLOG;
use crate::relay::News;

pub(crate) struct Uplink {
    pub world: String,
    pub hello: BridgeToWorld,
    pub inbox: mpsc::Sender<News>,
}

impl Uplink {
    pub async fn run(&self) -> Infallible {
        let mut retry = Retry::new(format!("the world at {}", self.world));
        loop {
            let Err(why) = self.converse(&mut retry).await;
            let _ = self.inbox.send(News::WorldDown).await;
            retry.wait(why.message()).await;
        }
    }

    async fn converse(&self, retry: &mut Retry) -> Result<Infallible, Status> {
        let mut client = WorldServiceClient::new(
            net::connect(&self.world).await.map_err(|error| Status::unavailable(error.to_string()))?,
        );
        let mut link =
            Link::<_, WorldToBridge>::open(self.hello.clone(), |messages| client.host_bodies(messages))
                .await?;
        let (sender, mut acts) = mpsc::channel(SERVICE_BACKLOG);
        let _ = self.inbox.send(News::WorldUp(sender)).await;
        loop {
            let mut outgoing = Vec::new();
            tokio::select! {
                messages = link.receive() => {
                    let _ = self.inbox.send(News::World(messages?)).await;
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
