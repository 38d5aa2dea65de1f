//! The players that a renderer has seated. Each is a `Play` link of its own to the world.

use std::collections::VecDeque;

use tokio::sync::mpsc::{self, error::TrySendError};
use tonic::{Code, Status};
use tracing::{Span, info_span};
use troupe_model::protocol::{LinkId, PlayerToWorld, WorldToPlayer};
use troupe_model::render::{BridgeToRenderer, Viewpoint};
use troupe_model::text::clean;
use troupe_model::{Claim, Id, Secret, Trace};
use troupe_ops::net::Peer;
use troupe_ops::telemetry;
use troupe_proto::Link;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use super::{Aside, Session};
use crate::link::RelayHandle;
use crate::relay::Input;

const MAX_ENGINE_SEATS: usize = 256;

/// The lines of one player that may be unanswered, and that may wait besides.
const MAX_LINES: usize = 64;

/// Dropping it makes the player leave, once their lines are answered.
pub(super) struct Seat(mpsc::Sender<(u32, String)>);

struct Player {
    id: Id,
    lines: mpsc::Receiver<(u32, String)>,
    /// The requests that await their answers: the join, and then lines. A line has a span until then.
    unanswered: VecDeque<(u32, Span)>,
    asides: mpsc::Sender<Aside>,
    relay: RelayHandle,
    /// The renderer's link, and the number of its request to join.
    request: (LinkId, u32),
}

impl Session<'_> {
    pub(super) fn count_seats(&mut self) -> usize {
        self.seats.retain(|_, seat| !seat.0.is_closed());
        self.seats.len()
    }

    pub(super) fn join(
        &mut self,
        number: u32,
        id: Id,
        name: &str,
        secret: Option<Secret>,
    ) -> Result<(), String> {
        match self.count_seats() {
            _ if self.seats.contains_key(&id) => return Err("That player is seated already.".into()),
            1.. if !self.hello.engine => return Err("Only an engine may seat more than one player.".into()),
            1.. if self.hello.viewpoint == Viewpoint::Player => {
                return Err("A player's view can seat only one player.".into());
            }
            MAX_ENGINE_SEATS.. => {
                return Err(format!("An engine may seat at most {MAX_ENGINE_SEATS} players."));
            }
            _ => {}
        }
        let (seat, lines) = mpsc::channel(MAX_LINES);
        let player = Player {
            id: id.clone(),
            lines,
            unanswered: [(number, Span::none())].into(),
            asides: self.asides.clone(),
            relay: self.relay.clone(),
            request: (self.link, number),
        };
        // A limited token has been checked against the name already.
        let claim = if self.bearer.only().is_empty() {
            secret.map_or(Claim::Private, Claim::Secret)
        } else {
            Claim::Token
        };
        let world = self.relay.world.clone().ok_or("There is no world to join.")?;
        tokio::spawn(player.run(world, name.into(), claim));
        self.seats.insert(id, Seat(seat));
        Ok(())
    }

    pub(super) fn type_line(&mut self, number: u32, player: &Id, text: String) -> Result<(), String> {
        match self.seats.get(player).map(|seat| seat.0.try_send((number, text))) {
            Some(Ok(())) => Ok(()),
            Some(Err(TrySendError::Full(_))) => Err("Too many lines are waiting.".into()),
            Some(Err(TrySendError::Closed(_))) | None => Err(unseated(player)),
        }
    }

    pub(super) fn leave(&mut self, player: &Id) -> Result<(), String> {
        self.seats.remove(player).map(drop).ok_or_else(|| unseated(player))
    }
}

fn unseated(player: &Id) -> String {
    format!("No player \"{player}\" is seated here. Join first.")
}

impl Player {
    async fn run(mut self, world: Peer, name: String, claim: Claim) {
        let asides = self.asides.clone();
        let played = tokio::select! {
            played = self.play(&world, name, claim) => played,
            () = asides.closed() => Ok(()),
        };
        let Err(why) = played else { return };
        self.announce(None).await;
        if !matches!(why.code(), Code::InvalidArgument | Code::AlreadyExists | Code::Aborted) {
            return drop(asides.send(Err(Status::unavailable("the bridge has no world just now"))).await);
        }
        // A name that is refused, or a seat that is taken over, is the end of this player alone.
        self.lines.close();
        self.unanswered.extend(
            std::iter::from_fn(|| self.lines.try_recv().ok()).map(|(number, _)| (number, Span::none())),
        );
        let told = (why.code() == Code::Aborted)
            .then(|| BridgeToRenderer::Told { player: self.id, text: why.message().into() });
        let answers = self
            .unanswered
            .into_iter()
            .map(|(number, _)| BridgeToRenderer::Answer { number, refusal: Some(why.message().into()) });
        for message in told.into_iter().chain(answers) {
            let _ = asides.send(Ok(message)).await;
        }
    }

    /// Tells the relay whose view this seat gives, if anybody's.
    async fn announce(&self, player: Option<Id>) {
        let (link, number) = self.request;
        self.relay.send(Input::Seat(link, number, player)).await;
    }

    async fn play(&mut self, world: &Peer, name: String, claim: Claim) -> Result<(), Status> {
        let id_in_world = Id::from(clean(&name).to_lowercase());
        let mut client = WorldServiceClient::new(world.connect().await?);
        let join = PlayerToWorld::Join { name, resume_after: None, claim };
        let mut link = Link::<_, WorldToPlayer>::open(join, |messages| client.play(messages)).await?;
        let (mut last_text, mut is_leaving) = (String::new(), false);
        while !(is_leaving && self.unanswered.is_empty()) {
            tokio::select! {
                line = self.lines.recv(), if !is_leaving && self.unanswered.len() < MAX_LINES => match line {
                    Some((number, text)) => {
                        let span = info_span!(parent: None, "type line", otel.kind = "client");
                        let trace = Trace::from(telemetry::sent_by(&span, "troupe.v1.WorldService/Play"));
                        self.unanswered.push_back((number, span));
                        link.send(vec![PlayerToWorld::Line { number: 0, text, trace }]).await;
                    }
                    None => is_leaving = true,
                },
                messages = link.receive() => for message in messages? {
                    if let WorldToPlayer::Welcome { .. } = message {
                        self.announce(Some(id_in_world.clone())).await;
                    }
                    let mut answer = |refusal| self.unanswered.pop_front().map(|(number, _)| BridgeToRenderer::Answer { number, refusal });
                    let aside = match message {
                        WorldToPlayer::Welcome { .. } => answer(None),
                        WorldToPlayer::Done { refused, .. } => answer(refused.then(|| last_text.clone())),
                        WorldToPlayer::Text { text, .. } => {
                            last_text = text.to_string();
                            Some(BridgeToRenderer::Told { player: self.id.clone(), text })
                        }
                    };
                    if let Some(aside) = aside {
                        let _ = self.asides.send(Ok(aside)).await;
                    }
                },
            }
        }
        // The view ends first, since somebody else may have the name next.
        self.announce(None).await;
        link.close().await;
        Ok(())
    }
}
