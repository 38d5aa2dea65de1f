//! Directors: a direction goes to the world, and is answered once its mind has heard it.

use std::collections::{BTreeMap, VecDeque};

use troupe_diagnostics::choices;
use troupe_model::protocol::{BridgeToDirector, CloseReason, DirectionRequest, DirectorToBridge, LinkId};
use troupe_model::text::clean;
use troupe_model::{
    Autonomy, Demand, DirectionStatus, Event, Id, Offers, Position, Tick, TimeMode, Trace, WorldInfo,
};

use crate::RequestId;
use crate::scene::Scene;

/// How long a committed direction waits for its mind to accept or refuse it. After that it counts as
/// accepted, because the mind may have no host just now, or be on another bridge.
const PATIENCE_MS: u64 = 3000;

/// The most directions that one director may have unanswered: as many as a mind remembers refusals for.
const MAX_UNANSWERED: usize = DirectionStatus::MAX_REFUSALS;

/// A director's hold on a character's autonomy is a direction that is renewed halfway through its
/// life, so that it ends by itself if this bridge dies.
const HOLD_TICKS: u64 = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DirectorId {
    /// A director with a link of its own.
    Link(LinkId),
    /// A character that a renderer has taken with this request.
    Take(RequestId),
}

impl From<LinkId> for DirectorId {
    fn from(link: LinkId) -> Self {
        Self::Link(link)
    }
}

impl From<RequestId> for DirectorId {
    fn from(take: RequestId) -> Self {
        Self::Take(take)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Directors {
    directors: BTreeMap<DirectorId, Director>,
    /// The latest offers and status from each mind that has a director here.
    minds: BTreeMap<Id, (Box<Offers>, DirectionStatus)>,
    last_ticket: u64,
    tick_ms: u64,
    pub output: Output,
}

#[derive(Clone, Default)]
pub(crate) struct Output {
    pub direction_requests: Vec<DirectionRequest>,
    pub messages: Vec<(DirectorId, Result<BridgeToDirector, CloseReason>)>,
    /// The characters that have gained their first director, or lost their last.
    pub attention: Vec<(Id, bool)>,
}

#[derive(Clone)]
struct Director {
    name: Id,
    /// The name that was asked for until the director is welcomed, and then the character's id.
    character: Id,
    is_welcome: bool,
    /// In the order in which they were sent, and will be answered.
    unanswered: VecDeque<Sent>,
    /// The numbers of recently accepted directions, by position, in case the mind gives up on one.
    accepted: VecDeque<(Position, u64)>,
    /// The autonomy that it holds the character to, and when to say so again.
    hold: Option<(Autonomy, u64)>,
}

#[derive(Clone)]
struct Sent {
    request: DirectionRequest,
    /// The world's answer, and when to stop waiting for the mind's.
    committed: Option<(Result<Position, String>, u64)>,
}

impl Director {
    /// A direction that the bridge sends on the director's behalf. Nobody waits for its answer.
    fn own_request(&self, text: String) -> DirectionRequest {
        DirectionRequest {
            ticket: 0,
            director: self.name.clone(),
            number: 0,
            character: self.character.clone(),
            text,
            trace: Trace::default(),
        }
    }
}

impl Directors {
    pub fn is_empty(&self) -> bool {
        self.directors.is_empty()
    }

    pub fn attends(&self, character: &Id) -> bool {
        self.directors.values().any(|director| director.is_welcome && director.character == *character)
    }

    pub fn hear(&mut self, id: DirectorId, message: DirectorToBridge) -> Result<(), CloseReason> {
        match (message, self.directors.get_mut(&id)) {
            (DirectorToBridge::Hello { director: name, character }, None) => {
                let (unanswered, accepted) = Default::default();
                self.directors.insert(
                    id,
                    Director { name, character, is_welcome: false, unanswered, accepted, hold: None },
                );
            }
            (DirectorToBridge::Direct { .. }, Some(director))
                if director.unanswered.len() >= MAX_UNANSWERED =>
            {
                return Err(CloseReason::Invalid(format!(
                    "at most {MAX_UNANSWERED} directions may be unanswered"
                )));
            }
            (DirectorToBridge::Direct { number, text, trace }, Some(director)) => {
                self.last_ticket += 1;
                let (name, character) = (director.name.clone(), director.character.clone());
                let request = DirectionRequest {
                    ticket: self.last_ticket,
                    director: name,
                    number,
                    character,
                    text,
                    trace,
                };
                self.output.direction_requests.extend(director.is_welcome.then(|| request.clone()));
                director.unanswered.push_back(Sent { request, committed: None });
            }
            (DirectorToBridge::Hold(Some(autonomy)), Some(director)) => director.hold = Some((autonomy, 0)),
            (DirectorToBridge::Hold(None), Some(_)) => self.let_go(id),
            _ => return Err(CloseReason::Invalid("a stream has one hello, and it comes first".into())),
        }
        Ok(())
    }

    pub fn is_answered(&self, id: DirectorId) -> bool {
        self.directors.get(&id).is_none_or(|director| director.is_welcome && director.unanswered.is_empty())
    }

    pub fn lose(&mut self, id: DirectorId) {
        self.let_go(id);
        if let Some(gone) =
            self.directors.remove(&id).filter(|gone| gone.is_welcome && !self.attends(&gone.character))
        {
            self.minds.remove(&gone.character);
            self.output.attention.push((gone.character, false));
        }
    }

    /// The character gets its own autonomy back, or else what another director holds it to.
    fn let_go(&mut self, id: DirectorId) {
        let Some(director) = self.directors.get_mut(&id) else { return };
        if director.hold.take().is_some() && director.is_welcome {
            self.output.direction_requests.push(director.own_request("withdraw autonomy".into()));
            let character = director.character.clone();
            let others = self.directors.values_mut().filter(|other| other.character == character);
            others.filter_map(|other| other.hold.as_mut()).for_each(|(_, due)| *due = 0);
        }
    }

    /// Closes every director. The fate of unanswered directions is unknown, so each must be sent again.
    pub fn lose_world(&mut self) {
        for id in self.directors.keys().copied().collect::<Vec<_>>() {
            self.close(id, crate::no_world());
        }
        self.output.direction_requests.clear();
    }

    pub fn close(&mut self, id: DirectorId, why: CloseReason) {
        self.lose(id);
        self.output.messages.push((id, Err(why)));
    }

    /// Welcomes the directors that have been waiting for the scene.
    pub fn welcome(&mut self, scene: &Scene, info: &WorldInfo) {
        self.tick_ms =
            if let TimeMode::RealTime { tick_ms } = info.time_mode { tick_ms.into() } else { Tick::MS };
        let waiting = self.directors.iter().filter(|(_, director)| !director.is_welcome);
        for (id, asked) in waiting.map(|(id, director)| (*id, clean(&director.character))).collect::<Vec<_>>()
        {
            let is_meant = |character: &&Id| {
                [character.to_string(), scene.name(character).to_lowercase()].contains(&asked.to_lowercase())
            };
            let Some(character) = scene.of_kind("character").find(is_meant) else {
                let cast = choices(&asked, scene.of_kind("character").map(Id::as_str));
                self.close(id, CloseReason::Invalid(format!("No character is named \"{asked}\". {cast}")));
                continue;
            };
            self.output.attention.extend((!self.attends(character)).then(|| (character.clone(), true)));
            let Some(director) = self.directors.get_mut(&id) else { continue };
            (director.character, director.is_welcome) = (character.clone(), true);
            self.output
                .direction_requests
                .extend(director.unanswered.iter().map(|sent| sent.request.clone()));
            let welcome = BridgeToDirector::Welcome {
                name: scene.name(character),
                moods: info.definitions.moods.clone(),
            };
            let offers =
                self.minds.get(character).map(|(offers, _)| BridgeToDirector::Offers(offers.clone()));
            self.output.messages.extend([welcome].into_iter().chain(offers).map(|message| (id, Ok(message))));
        }
    }

    pub fn hear_directed(&mut self, ticket: u64, result: Result<Position, String>, now_ms: u64) {
        let mut unanswered = self.directors.values_mut().flat_map(|director| &mut director.unanswered);
        if let Some(sent) = unanswered.find(|sent| sent.request.ticket == ticket) {
            sent.committed = Some((result, now_ms + PATIENCE_MS));
        }
    }

    pub fn hear_mind(&mut self, character: Id, offers: Box<Offers>, status: DirectionStatus) {
        if !self.attends(&character) {
            return;
        }
        let is_new = self.minds.get(&character).is_none_or(|(old, _)| *old != offers);
        let directors = self
            .directors
            .iter()
            .filter(|(_, director)| is_new && director.is_welcome && director.character == character);
        self.output
            .messages
            .extend(directors.map(|(id, _)| (*id, Ok(BridgeToDirector::Offers(offers.clone())))));
        self.minds.insert(character, (offers, status));
    }

    /// The directors who are told of an event. Call it after the event's changes, so that both ends of a
    /// walk are included.
    pub fn witnesses(&self, scene: &Scene, event: &Event) -> Vec<DirectorId> {
        let is_near = |character: &Id| {
            let here = scene.place_of(character);
            here == Some(&event.place)
                || event.actor.as_ref().is_some_and(|actor| scene.place_of(actor) == here)
        };
        let near = self
            .directors
            .iter()
            .filter(|(_, director)| event.is_story() && director.is_welcome && is_near(&director.character));
        near.map(|(id, _)| *id).collect()
    }

    /// Renews every hold at once, for a story that may have gone back to before them.
    pub fn renew_holds(&mut self) {
        self.directors
            .values_mut()
            .filter_map(|director| director.hold.as_mut())
            .for_each(|(_, due)| *due = 0);
    }

    pub fn next_wake_ms(&self) -> Option<u64> {
        let answers = self
            .directors
            .values()
            .filter_map(|director| Some(director.unanswered.front()?.committed.as_ref()?.1));
        let holds = self
            .directors
            .values()
            .filter(|director| director.is_welcome)
            .filter_map(|director| Some(director.hold?.1));
        answers.chain(holds).min()
    }

    /// Renews holds, and gives each answer that is known or has been waited for long enough.
    pub fn wake(&mut self, now_ms: u64) {
        for director in self.directors.values_mut().filter(|director| director.is_welcome) {
            if let Some((autonomy, _)) = director.hold.filter(|(_, due)| *due <= now_ms) {
                director.hold = Some((autonomy, now_ms + HOLD_TICKS / 2 * self.tick_ms));
                self.output
                    .direction_requests
                    .push(director.own_request(format!("{} for {HOLD_TICKS}", Demand::Autonomy(autonomy))));
            }
        }
        for (id, director) in &mut self.directors {
            let status = self.minds.get(&director.character).map(|(_, status)| status);
            let refusal =
                |position| Some(status?.refusals.iter().find(|(refused, _)| *refused == position)?.1.clone());
            let mut tell = |message| self.output.messages.push((*id, Ok(message)));
            while let Some(Sent { request, committed: Some((result, patience)) }) =
                director.unanswered.front()
            {
                let refusal = match result {
                    Err(why) => Some(why.clone()),
                    Ok(position)
                        if now_ms < *patience && status.is_none_or(|status| status.heard < *position) =>
                    {
                        break;
                    }
                    Ok(position) => refusal(*position),
                };
                if let (Ok(position), None) = (result, &refusal) {
                    director.accepted.drain(..director.accepted.len().saturating_sub(MAX_UNANSWERED - 1));
                    director.accepted.push_back((*position, request.number));
                }
                tell(BridgeToDirector::Answer { number: request.number, refusal });
                director.unanswered.pop_front();
            }
            director.accepted.retain(|(position, number)| {
                refusal(*position)
                    .map(|reason| tell(BridgeToDirector::GaveUp { number: *number, reason }))
                    .is_none()
            });
        }
    }
}
