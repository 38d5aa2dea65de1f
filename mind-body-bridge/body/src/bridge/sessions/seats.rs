//! The players that a renderer has seated. Each seat is a player's link of its own to the world.

use std::collections::VecDeque;
use std::sync::Arc;

use troupe_model::protocol::{CloseReason, LinkId, PlayerToWorld, WorldToPlayer};
use troupe_model::render::{BridgeToRenderer, Viewpoint};
use troupe_model::text::clean;
use troupe_model::{Claim, Id, Secret};

use super::{Accepted, Bridge, Outcome, RequestId, Session};

const MAX_ENGINE_SEATS: usize = 256;

/// The most requests that one seat may have unanswered.
const MAX_UNANSWERED: usize = 128;

#[derive(Clone)]
pub(super) struct Seat {
    /// The name that the renderer gave, in lower case.
    player: Id,
    /// The id that the world gives to that name.
    id_in_world: Id,
    /// The numbers of the requests that the world has yet to answer: the join, and then lines.
    unanswered: VecDeque<u32>,
    /// The last text that the player was sent. After a refused line, it is the refusal.
    last_text: Arc<str>,
    /// The seat ends once its requests are answered, and takes no more.
    is_leaving: bool,
}

impl Session {
    /// The seats that are not leaving, with their numbers.
    pub(super) fn seated(&mut self) -> impl Iterator<Item = (&u32, &mut Seat)> {
        self.seats.iter_mut().filter(|(_, seat)| !seat.is_leaving)
    }

    fn seat_of(&mut self, player: &Id) -> Result<(u32, &mut Seat), String> {
        let found = self.seated().find(|(_, seat)| seat.player == *player);
        found
            .map(|(number, seat)| (*number, seat))
            .ok_or_else(|| format!("No player \"{player}\" is seated here. Join first."))
    }
}

impl Bridge {
    pub(super) fn join(&mut self, id: RequestId, player: Id, name: &str, secret: Option<Secret>) -> Outcome {
        if self.session(id.renderer).seat_of(&player).is_ok() {
            return Err("That player is seated already.".into());
        }
        let (seated, hello) = (self.session(id.renderer).seated().count(), self.hello_of(id.renderer));
        match seated {
            1.. if !hello.engine => return Err("Only an engine may seat more than one player.".into()),
            1.. if hello.viewpoint == Viewpoint::Player => {
                return Err("A player's view can seat only one player.".into());
            }
            MAX_ENGINE_SEATS.. => {
                return Err(format!("An engine may seat at most {MAX_ENGINE_SEATS} players."));
            }
            _ => {}
        }
        let claim =
            if hello.is_vouched { Claim::Token } else { secret.map_or(Claim::Private, Claim::Secret) };
        let join = PlayerToWorld::Join { name: name.into(), resume_after: None, claim };
        self.output.to_seats.push((id, Some(join)));
        let seat = Seat {
            player,
            id_in_world: clean(name).to_lowercase().into(),
            unanswered: [id.number].into(),
            last_text: Arc::default(),
            is_leaving: false,
        };
        self.session(id.renderer).seats.insert(id.number, seat);
        Ok(Accepted::Pending)
    }

    /// The world answers a seat's messages in order, each with one `Done` or `Choices`.
    pub(super) fn ask_as_player(&mut self, id: RequestId, player: &Id, message: PlayerToWorld) -> Outcome {
        let (number, seat) = self.session(id.renderer).seat_of(player)?;
        if seat.unanswered.len() >= MAX_UNANSWERED {
            return Err("Too many lines are waiting.".into());
        }
        seat.unanswered.push_back(id.number);
        self.output.to_seats.push((RequestId { number, ..id }, Some(message)));
        Ok(Accepted::Pending)
    }

    pub(super) fn leave(&mut self, renderer: LinkId, player: &Id) -> Outcome {
        let (number, seat) = self.session(renderer).seat_of(player)?;
        seat.is_leaving = true;
        if seat.unanswered.is_empty() {
            self.end_seat(RequestId { renderer, number });
        }
        Ok(Accepted::Done)
    }

    /// Takes a message that the world has sent on a seat's link, or the reason why the link has ended.
    pub fn hear_seat(&mut self, id: RequestId, message: Result<WorldToPlayer, CloseReason>) {
        let Some(seat) = self.sessions.get_mut(&id.renderer).and_then(|all| all.seats.get_mut(&id.number))
        else {
            return;
        };
        let (refusal, welcomed) = match message {
            Ok(WorldToPlayer::Text { text, .. }) => {
                seat.last_text = text.clone();
                let told = BridgeToRenderer::Told { player: seat.player.clone(), text };
                return self.renderers.tell(id.renderer, told);
            }
            Ok(WorldToPlayer::Welcome { .. }) => (None, Some(seat.id_in_world.clone())),
            Ok(WorldToPlayer::Done { refused, .. }) => (refused.then(|| seat.last_text.to_string()), None),
            Ok(WorldToPlayer::Choices(choices)) => {
                let Some(&number) = seat.unanswered.front() else { return };
                let player = seat.player.clone();
                self.renderers.tell(id.renderer, BridgeToRenderer::Choices { number, player, choices });
                (None, None)
            }
            Err(why) => return self.lose_seat(id, &why),
        };
        let answered = seat.unanswered.pop_front();
        let has_left = seat.is_leaving && seat.unanswered.is_empty();
        if let Some(number) = answered {
            self.answer_request(RequestId { number, ..id }, refusal);
        }
        if has_left {
            self.end_seat(id);
        } else if welcomed.is_some() {
            self.set_player(id, welcomed);
        }
        self.welcome_waiting();
    }

    /// A refused name, or a seat that is taken away, ends only that seat. Anything else is an outage of
    /// the world, and ends the renderer's link.
    fn lose_seat(&mut self, id: RequestId, why: &CloseReason) {
        let is_taken_away = match why {
            CloseReason::Invalid(_) | CloseReason::Taken(_) => false,
            CloseReason::Replaced(_) | CloseReason::Kicked(_) => true,
            CloseReason::Ahead(_) | CloseReason::Away(_) | CloseReason::RunIsOver => {
                return self.close_renderer(id.renderer, crate::no_world());
            }
        };
        let Some(Seat { player, unanswered, .. }) = self.end_seat(id) else { return };
        if is_taken_away {
            self.renderers.tell(id.renderer, BridgeToRenderer::Told { player, text: why.to_string().into() });
        }
        for number in unanswered {
            self.answer_request(RequestId { number, ..id }, Some(why.to_string()));
        }
        self.welcome_waiting();
    }

    /// Ends the player's view together with the link, because somebody else may take the name next.
    fn end_seat(&mut self, id: RequestId) -> Option<Seat> {
        let seat = self.sessions.get_mut(&id.renderer)?.seats.remove(&id.number)?;
        self.set_player(id, None);
        self.output.to_seats.push((id, None));
        Some(seat)
    }

    fn set_player(&mut self, seat: RequestId, player: Option<Id>) {
        self.flush_renderers(None);
        self.renderers.set_player(seat, player);
    }
}
