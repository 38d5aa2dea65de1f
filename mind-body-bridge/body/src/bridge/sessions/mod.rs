//! A renderer's session: checks each message that it sends, and gives each numbered request one answer.

mod seats;
mod takes;

use std::collections::BTreeMap;

use troupe_model::protocol::{CloseReason, LinkId, PlayerToWorld};
use troupe_model::render::{BridgeToRenderer, Hello, RendererToBridge, Request, Viewpoint};
use troupe_model::{Id, Trace};

use super::Bridge;

/// One request of one renderer. It also identifies what the request opened: a seat, or a taken character.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestId {
    pub renderer: LinkId,
    pub number: u32,
}

/// One message from a renderer, after the shell has parsed it and checked it against the token.
#[derive(Debug, Clone, PartialEq)]
pub enum RendererInput {
    Message(RendererToBridge),
    /// A message that could not be parsed, with what is wrong.
    Malformed(String),
    /// A request that the token does not allow.
    Forbidden {
        number: u32,
        refusal: String,
    },
}

#[derive(Clone, Default)]
pub(super) struct Session {
    /// The highest request number so far. A request that is not above it is a duplicate.
    last_number: u32,
    /// Input that came before the welcome. It waits, so that the welcome is the first message sent.
    early: Vec<RendererInput>,
    /// By the number of the `join` request.
    seats: BTreeMap<u32, seats::Seat>,
    /// By the number of the first `take` request.
    takes: BTreeMap<u32, takes::Take>,
}

/// What became of a request that was not refused.
enum Accepted {
    Done,
    /// The world or a mind has yet to answer.
    Pending,
}

/// The error is the refusal: a sentence for the renderer to show.
type Outcome = Result<Accepted, String>;

impl Bridge {
    /// Takes one message from a renderer. The first on a link must be its hello.
    pub fn hear_renderer(&mut self, link: LinkId, input: RendererInput, now_ms: u64) {
        self.clock.set(now_ms);
        match (input, self.sessions.get_mut(&link)) {
            (RendererInput::Message(RendererToBridge::Hello(hello)), None) => self.open_session(link, hello),
            (_, None) => {
                self.close_renderer(link, CloseReason::Invalid("the first message must be a hello".into()));
            }
            (input, Some(session)) if !(self.renderers.is_welcome(link) && session.early.is_empty()) => {
                session.early.push(input);
            }
            (input, Some(_)) => self.hear_in_session(link, input),
        }
    }

    fn open_session(&mut self, link: LinkId, hello: Hello) {
        self.sessions.insert(link, Session::default());
        self.renderers.admit(link, hello);
        self.welcome_waiting();
    }

    /// Handles the input that each newly welcomed renderer sent early.
    pub(super) fn hear_early_input(&mut self) {
        let ready = self
            .sessions
            .iter_mut()
            .filter(|(link, session)| !session.early.is_empty() && self.renderers.is_welcome(**link));
        let ready: Vec<_> =
            ready.map(|(link, session)| (*link, std::mem::take(&mut session.early))).collect();
        for (link, inputs) in ready {
            for input in inputs {
                self.hear_in_session(link, input);
            }
        }
    }

    fn hear_in_session(&mut self, link: LinkId, input: RendererInput) {
        match input {
            RendererInput::Message(RendererToBridge::Hello(_)) => {
                self.close_renderer(link, CloseReason::Invalid("a link has only one hello".into()));
            }
            RendererInput::Message(RendererToBridge::Report(report)) => self.hear_report(link, report),
            RendererInput::Message(RendererToBridge::Request { number, request }) => {
                self.hear_request(RequestId { renderer: link, number }, Ok(request));
            }
            RendererInput::Forbidden { number, refusal } => {
                self.hear_request(RequestId { renderer: link, number }, Err(refusal));
            }
            RendererInput::Malformed(why) => {
                self.renderers.tell(link, BridgeToRenderer::warning("malformed", why, ""));
            }
        }
    }

    fn hear_request(&mut self, id: RequestId, request: Result<Request, String>) {
        let Some(session) = self.sessions.get_mut(&id.renderer) else { return };
        if id.number <= session.last_number {
            let why = format!(
                "request {} was not done; number the next one above {}",
                id.number, session.last_number
            );
            return self.renderers.tell(id.renderer, BridgeToRenderer::warning("duplicate", why, ""));
        }
        session.last_number = id.number;
        match request.and_then(|request| self.carry_out(id, request)) {
            Ok(Accepted::Done) => self.answer_request(id, None),
            Ok(Accepted::Pending) => {}
            Err(refusal) => self.answer_request(id, Some(refusal)),
        }
        self.welcome_waiting();
        self.route_director_messages();
    }

    fn carry_out(&mut self, id: RequestId, request: Request) -> Outcome {
        let key = |name: &Id| Id::from(name.to_lowercase());
        let has_player_view = self.hello_of(id.renderer).viewpoint == Viewpoint::Player;
        match request {
            Request::Take { .. } | Request::Join { .. } if self.is_replay => {
                Err("This is a replay, which can only be watched.".into())
            }
            Request::Take { .. } | Request::Inspect(_) if has_player_view => {
                Err("A player's view cannot direct or inspect. Ask for the whole view first.".into())
            }
            Request::View(viewpoint) => self.change_view(id.renderer, viewpoint),
            Request::History => self.tell_history(id).map(|()| Accepted::Done),
            Request::Inspect(inquiry) => self.inspect_for(id, inquiry).map(|()| Accepted::Pending),
            Request::Take { character, autonomy } => self.take(id, key(&character), autonomy),
            Request::Release { character } => self.release(id.renderer, &key(&character)),
            Request::Direct { character, text } => self.direct(id, &key(&character), text),
            Request::Join { player, secret } => self.join(id, key(&player), &player, secret),
            Request::Line { player, text } => self.ask_as_player(
                id,
                &key(&player),
                PlayerToWorld::Line { number: 0, text, trace: Trace::default() },
            ),
            Request::Choose { player, picked } => self.ask_as_player(
                id,
                &key(&player),
                PlayerToWorld::Choose { number: 0, picked, trace: Trace::default() },
            ),
            Request::ListChoices { player } => {
                self.ask_as_player(id, &key(&player), PlayerToWorld::ListChoices)
            }
            Request::Leave { player } => self.leave(id.renderer, &key(&player)),
            Request::EngineRequest(request) => self.ask_as_engine(id, request).map(|()| Accepted::Pending),
        }
    }

    /// Changing to a player's view releases the taken characters, because their offers show their minds.
    fn change_view(&mut self, link: LinkId, viewpoint: Viewpoint) -> Outcome {
        if viewpoint == Viewpoint::Player {
            if self.session(link).seated().count() > 1 {
                return Err("A player's view is of one player, and several are seated.".into());
            }
            self.release_all(link);
        }
        self.flush_renderers(None);
        self.renderers.set_viewpoint(link, viewpoint);
        Ok(Accepted::Done)
    }

    pub(super) fn answer_request(&mut self, id: RequestId, refusal: Option<String>) {
        self.renderers.tell(id.renderer, BridgeToRenderer::Answer { number: id.number, refusal });
    }

    /// Sends the renderer what is waiting for it, and then ends its link.
    fn close_renderer(&mut self, link: LinkId, why: CloseReason) {
        self.flush_renderers(None);
        self.output.to_renderers.push((link, Err(why)));
        self.forget_link(link);
    }

    /// Ends the seats, takes and inquiries of a renderer that has gone.
    pub(super) fn end_session(&mut self, renderer: LinkId) {
        let Some(Session { seats, takes, .. }) = self.sessions.remove(&renderer) else { return };
        let id = |number| RequestId { renderer, number };
        self.output.to_seats.extend(seats.into_keys().map(|number| (id(number), None)));
        for number in takes.into_keys() {
            self.directors.lose(id(number).into());
        }
        self.inquiries.forget(renderer);
    }

    /// The session of the renderer whose request is being carried out.
    fn session(&mut self, link: LinkId) -> &mut Session {
        self.sessions.get_mut(&link).expect("a request is carried out only in a session")
    }

    /// The hello of the renderer whose request is being carried out.
    pub(super) fn hello_of(&self, link: LinkId) -> &Hello {
        self.renderers.hello(link).expect("a renderer with a session has been admitted")
    }
}
