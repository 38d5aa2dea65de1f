//! Clients of the world's gRPC service.

use tonic::Status;
use tonic::transport::Channel;
use troupe_model::choice::{Choice, Picked};
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_model::{Claim, Position, Trace};
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Link, v1};

use super::soon;

/// On a connection of its own, and with tonic's usual limit of 4 MiB for a message.
pub async fn client(world: &str) -> WorldServiceClient<Channel> {
    WorldServiceClient::connect(format!("http://{world}")).await.unwrap()
}

/// For tests that are not async themselves.
pub fn status(world: &str) -> v1::GetStatusResponse {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let ask = async { client(world).await.get_status(v1::GetStatusRequest {}).await.unwrap().into_inner() };
    runtime.block_on(soon("the world's status", ask))
}

/// One `Play` stream.
pub struct Player {
    link: Link<PlayerToWorld, WorldToPlayer>,
    pub texts: Vec<String>,
    /// The position to resume after.
    pub seen: Position,
    /// From the welcome.
    pub last_number: Option<u64>,
    dones: usize,
    choices: Option<Vec<Choice>>,
}

impl Player {
    pub async fn join(world: &str, name: &str, resume_after: Option<Position>) -> Result<Self, Status> {
        Self::join_with(world, name, resume_after, Claim::Open).await
    }

    pub async fn join_with(
        world: &str,
        name: &str,
        resume_after: Option<Position>,
        claim: Claim,
    ) -> Result<Self, Status> {
        let (mut client, join) =
            (client(world).await, PlayerToWorld::Join { name: name.into(), resume_after, claim });
        let link = Link::open(join, |messages| client.play(messages)).await?;
        let mut player =
            Self { link, texts: Vec::new(), seen: Position(0), last_number: None, dones: 0, choices: None };
        // An empty line's `done` comes after everything that joining caused.
        player.play([(0, String::new())]).await?;
        Ok(player)
    }

    pub async fn line(&mut self, number: u64, text: &str) -> Result<(), Status> {
        self.play([(number, text.into())]).await
    }

    /// Sends numbered lines, and waits until each is done.
    pub async fn play(&mut self, lines: impl IntoIterator<Item = (u64, String)>) -> Result<(), Status> {
        let line = |(number, text)| PlayerToWorld::Line { number, text, trace: Trace::default() };
        let lines: Vec<_> = lines.into_iter().map(line).collect();
        let wanted = self.dones + lines.len();
        self.link.send(lines).await;
        while self.dones < wanted {
            self.receive().await?;
        }
        Ok(())
    }

    /// Hands in numbered choices and asks for the list in one batch, and waits for that.
    pub async fn choose(&mut self, ids: &[(u64, &str)]) -> Result<Vec<Choice>, Status> {
        let lines = ids.iter().map(|&(number, id)| PlayerToWorld::Choose {
            number,
            picked: Picked { id: id.into(), fill: Vec::new() },
            trace: Trace::default(),
        });
        let wanted = self.dones + ids.len();
        self.link.send(lines.chain([PlayerToWorld::ListChoices]).collect()).await;
        loop {
            if let Some(choices) = self.choices.take() {
                assert_eq!(self.dones, wanted, "the list comes after the lines before it");
                return Ok(choices);
            }
            self.receive().await?;
        }
    }

    /// Waits for the stream to end.
    pub async fn ending(&mut self) -> Status {
        loop {
            if let Err(status) = self.receive().await {
                return status;
            }
        }
    }

    async fn receive(&mut self) -> Result<(), Status> {
        for message in soon("the world's reply", self.link.receive()).await? {
            match message {
                WorldToPlayer::Welcome { last_number, .. } => self.last_number = Some(last_number),
                _ if self.last_number.is_none() => panic!("{message:?} came before the welcome"),
                WorldToPlayer::Text { text, position, .. } => {
                    self.texts.push(text.to_string());
                    self.seen = self.seen.max(position);
                }
                WorldToPlayer::Done { .. } => self.dones += 1,
                WorldToPlayer::Choices(choices) => self.choices = Some(choices),
            }
        }
        Ok(())
    }
}
