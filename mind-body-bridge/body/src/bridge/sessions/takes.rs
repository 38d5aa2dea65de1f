//! The characters that a renderer has taken. The bridge runs a director for each on the renderer's behalf.

use std::collections::VecDeque;

use troupe_model::protocol::{BridgeToDirector, CloseReason, DirectorToBridge, LinkId};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Autonomy, Id, Trace};

use super::{Accepted, Bridge, Outcome, RequestId, Session};
use crate::directors::DirectorId;

const MAX_TAKEN: usize = 64;

/// The most bytes of a character's name that go into its director's name.
const MAX_NAME_BYTES: usize = 100;

#[derive(Clone)]
pub(super) struct Take {
    /// The name that the renderer gave, in lower case.
    character: Id,
    /// The numbers of the requests that the director has yet to answer: the take, and then directions.
    unanswered: VecDeque<u32>,
    /// The take ends once its requests are answered, and accepts no more.
    is_released: bool,
}

impl Session {
    /// The takes that are not released, with their numbers.
    fn taken(&mut self) -> impl Iterator<Item = (&u32, &mut Take)> {
        self.takes.iter_mut().filter(|(_, take)| !take.is_released)
    }

    fn take_of(&mut self, character: &Id) -> Result<(u32, &mut Take), String> {
        let found = self.taken().find(|(_, take)| take.character == *character);
        found.map(|(number, take)| (*number, take)).ok_or_else(|| format!("Take \"{character}\" first."))
    }
}

impl Bridge {
    pub(super) fn take(&mut self, id: RequestId, character: Id, autonomy: Option<Autonomy>) -> Outcome {
        let session = self.session(id.renderer);
        if let Ok((number, _)) = session.take_of(&character) {
            self.send_as_director(RequestId { number, ..id }, DirectorToBridge::Hold(autonomy));
            return Ok(Accepted::Done);
        }
        if session.taken().count() >= MAX_TAKEN {
            return Err(format!("At most {MAX_TAKEN} characters may be taken at once."));
        }
        let take = Take { character: character.clone(), unanswered: [id.number].into(), is_released: false };
        session.takes.insert(id.number, take);
        // The world drops a direction whose number is not above its director's last. Directions for two
        // characters may reach it out of order, so each character has a director of another name.
        let name = &character[..character.floor_char_boundary(MAX_NAME_BYTES)];
        let director = format!("{}/{name}", self.hello_of(id.renderer).session).into();
        self.send_as_director(id, DirectorToBridge::Hello { director, character });
        self.send_as_director(id, DirectorToBridge::Hold(autonomy));
        Ok(Accepted::Pending)
    }

    pub(super) fn direct(&mut self, id: RequestId, character: &Id, text: String) -> Outcome {
        let (number, take) = self.session(id.renderer).take_of(character)?;
        take.unanswered.push_back(id.number);
        let direction = DirectorToBridge::Direct { number: id.number.into(), text, trace: Trace::default() };
        self.send_as_director(RequestId { number, ..id }, direction);
        Ok(Accepted::Pending)
    }

    pub(super) fn release(&mut self, renderer: LinkId, character: &Id) -> Outcome {
        let (number, _) = self.session(renderer).take_of(character)?;
        self.release_take(RequestId { renderer, number });
        Ok(Accepted::Done)
    }

    pub(super) fn release_all(&mut self, renderer: LinkId) {
        let numbers: Vec<u32> = self.session(renderer).taken().map(|(number, _)| *number).collect();
        for number in numbers {
            self.release_take(RequestId { renderer, number });
        }
    }

    fn release_take(&mut self, id: RequestId) {
        if let Some(take) = self.find_take(id) {
            take.is_released = true;
        }
        self.send_as_director(id, DirectorToBridge::Hold(None));
        self.end_take_if_answered(id);
    }

    fn send_as_director(&mut self, id: RequestId, message: DirectorToBridge) {
        if let Err(why) = self.directors.hear(id.into(), message) {
            self.directors.close(id.into(), why);
        }
    }

    /// Passes each message for a director to its link, or to the renderer that has taken the character.
    pub(in crate::bridge) fn route_director_messages(&mut self) {
        for (director, message) in std::mem::take(&mut self.directors.output.messages) {
            match director {
                DirectorId::Link(link) => self.output.to_directors.push((link, message)),
                DirectorId::Take(id) => self.hear_as_director(id, message),
            }
        }
    }

    fn hear_as_director(&mut self, id: RequestId, message: Result<BridgeToDirector, CloseReason>) {
        let Some(take) = self.find_take(id) else { return };
        let mut answer =
            |refusal| take.unanswered.pop_front().map(|number| BridgeToRenderer::Answer { number, refusal });
        let message = match message {
            Ok(BridgeToDirector::Welcome { .. }) => answer(None),
            Ok(BridgeToDirector::Answer { refusal, .. }) => answer(refusal),
            Ok(BridgeToDirector::GaveUp { number, reason }) => {
                number.try_into().ok().map(|number| BridgeToRenderer::GaveUp { number, reason })
            }
            Ok(BridgeToDirector::Offers(offers)) => {
                Some(BridgeToRenderer::Offers { character: take.character.clone(), offers })
            }
            // A renderer is sent the story as performances.
            Ok(BridgeToDirector::Story { .. }) => None,
            Err(CloseReason::Invalid(why)) if take.unanswered.front() == Some(&id.number) => {
                return self.refuse_take(id, &why);
            }
            Err(why) => return self.close_renderer(id.renderer, why),
        };
        if let Some(message) = message {
            self.renderers.tell(id.renderer, message);
        }
        self.end_take_if_answered(id);
    }

    /// Refuses a take whose director was never welcomed, and the directions that were sent after it.
    fn refuse_take(&mut self, id: RequestId, why: &str) {
        let Some(take) = self.session(id.renderer).takes.remove(&id.number) else { return };
        for number in take.unanswered {
            self.answer_request(RequestId { number, ..id }, Some(why.into()));
        }
    }

    fn end_take_if_answered(&mut self, id: RequestId) {
        if self.find_take(id).is_some_and(|take| take.is_released && take.unanswered.is_empty()) {
            self.session(id.renderer).takes.remove(&id.number);
            self.directors.lose(id.into());
        }
    }

    fn find_take(&mut self, id: RequestId) -> Option<&mut Take> {
        self.sessions.get_mut(&id.renderer)?.takes.get_mut(&id.number)
    }
}
