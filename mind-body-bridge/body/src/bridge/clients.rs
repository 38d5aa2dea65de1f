//! The bridge's dealings with those who look on: directors, renderers and engines.

use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, CloseReason, DirectorToBridge, LinkId,
};
use troupe_model::render::{BridgeToRenderer, Hello, Report, Viewpoint};
use troupe_model::{EngineRequest, Id, Shown, Tempo};

use super::Bridge;
use crate::renderers::Release;
use crate::scene::{SceneContext, SceneState};

/// The most requests that one engine may have waiting for the world.
const MAX_UNANSWERED: usize = 256;

/// The view, from fields of a bridge, so that its other fields can change meanwhile.
macro_rules! view {
    ($bridge:expr) => {
        $bridge.scene.current().zip($bridge.world.as_ref()).map(|(scene, (info, bodies))| SceneContext {
            scene,
            definitions: &info.definitions,
            bodies,
        })
    };
}

impl Bridge {
    /// After an error the link is to be ended.
    pub fn hear_director(&mut self, link: LinkId, message: DirectorToBridge) -> Result<(), CloseReason> {
        self.directors.hear(link, message).map(|()| self.welcome_waiting())
    }

    /// Whether all that this director has sent has had its answer.
    pub fn has_answered(&self, director: LinkId) -> bool {
        self.directors.is_answered(director)
    }

    pub fn admit_renderer(&mut self, link: LinkId, hello: Hello) {
        self.renderers.admit(link, hello);
        self.welcome_waiting();
    }

    pub fn hear_renderer(&mut self, link: LinkId, report: Report, now_ms: u64) {
        self.clock.set(now_ms);
        self.renderers.hear(view!(self), link, report, self.clock.story_ms());
        self.release_bodies();
    }

    /// Notes the player that a renderer's request has seated, or with `None`, that they have left.
    pub fn seat(&mut self, link: LinkId, request: u32, player: Option<Id>) {
        self.flush_renderers(None);
        self.renderers.seat(link, request, player);
        self.welcome_waiting();
    }

    pub fn set_viewpoint(&mut self, link: LinkId, viewpoint: Viewpoint) {
        self.flush_renderers(None);
        self.renderers.set_viewpoint(link, viewpoint);
        self.welcome_waiting();
    }

    /// Passes on what waits for renderers, as their views allow.
    pub(super) fn flush_renderers(&mut self, shown: Option<&Shown>) {
        let messages = self.renderers.take_filtered(self.scene.current(), shown);
        self.output.to_renderers.extend(messages.into_iter().map(|(link, message)| (link, Ok(message))));
    }

    /// For a renderer that has missed some of the scene.
    pub fn resynchronise(&mut self, link: LinkId) {
        self.renderers.resynchronise(Some(link));
        self.welcome_waiting();
    }

    pub fn hear_engine_request(&mut self, link: LinkId, number: u32, mut request: EngineRequest) {
        let refusal = match self.renderers.hello(link) {
            Some(hello) if !hello.engine => {
                "Only an engine may do that. Say `\"engine\": true` in the hello."
            }
            _ if self.world.is_none() => "The bridge has no world just now.",
            _ if self.engine_requests.values().filter(|(other, _)| *other == link).count()
                >= MAX_UNANSWERED =>
            {
                "Too many requests are waiting for the world."
            }
            Some(hello) => {
                let sender = hello.session.clone();
                if let EngineRequest::Pause(paused) = &mut request {
                    self.pausers.remove(&link);
                    self.pausers.extend(paused.then_some(link));
                    *paused = !self.pausers.is_empty();
                }
                if matches!(request, EngineRequest::Speed(percent) if Tempo::new(percent, 1).is_ok()) {
                    self.speed_setter = Some(link);
                }
                self.last_ticket += 1;
                self.engine_requests.insert(self.last_ticket, (link, number));
                return self.output.to_world.push(BridgeToWorld::EngineRequest {
                    ticket: self.last_ticket,
                    sender,
                    number: number.into(),
                    request,
                });
            }
            None => return,
        };
        self.renderers.tell(link, BridgeToRenderer::Answer { number, refusal: Some(refusal.into()) });
    }

    /// For the end of any link but the world's.
    pub fn lose(&mut self, link: LinkId, now_ms: u64) {
        self.clock.set(now_ms);
        self.hosts.remove(&link);
        self.directors.lose(link);
        let was_waiting = self.renderers.has_waiting_driver();
        let is_driver = self.renderers.hello(link).is_some_and(|hello| !hello.drives.is_empty());
        let driven = if is_driver { self.driven() } else { Vec::new() };
        self.renderers.lose(link, self.clock.story_ms());
        self.await_drivers(driven);
        if was_waiting {
            self.retry_early();
        }
        let resume =
            (self.pausers.remove(&link) && self.pausers.is_empty()).then_some(EngineRequest::Pause(false));
        let usual = self
            .speed_setter
            .take_if(|speed_setter| *speed_setter == link)
            .map(|_| EngineRequest::Speed(Tempo::USUAL));
        for request in resume.into_iter().chain(usual) {
            self.output.to_world.push(BridgeToWorld::EngineRequest {
                ticket: 0,
                sender: Id::default(),
                number: 0,
                request,
            });
        }
    }

    /// One of the pack's pictures, in base 64.
    pub fn picture(&self, name: &str) -> Option<&str> {
        self.scene.current()?.picture(name).map(|data| data.as_str())
    }

    pub(super) fn welcome_waiting(&mut self) {
        if let Some((view, (info, _))) = view!(self).zip(self.world.as_ref()) {
            self.directors.welcome(view.scene, info);
            let was_waiting = self.renderers.has_waiting_driver();
            self.renderers.welcome_waiting(view, info.time_mode, self.clock.story_ms());
            if was_waiting {
                self.retry_early();
            }
        } else if self.world.is_some()
            && matches!(self.scene, SceneState::Unasked)
            && !(self.directors.is_empty() && self.renderers.is_empty())
        {
            self.scene = SceneState::Loading(Vec::new());
            self.output.to_world.push(BridgeToWorld::Spectate);
        }
    }

    pub(super) fn show(&mut self, shown: &Shown) {
        self.scene.change(&shown.changes);
        let (event, is_ours) =
            (&shown.event, shown.event.actor.as_ref().is_some_and(|actor| self.has_submitted(actor)));
        if let Some(view) = view!(self) {
            let story = || Ok(BridgeToDirector::Story { tick: event.tick, text: event.text.clone() });
            let links = self.directors.witnesses(view.scene, event);
            self.directors.output.messages.extend(links.into_iter().map(|link| (link, story())));
            self.renderers.show(view, shown, is_ours, self.clock.story_ms());
            self.flush_renderers(Some(shown));
        }
        let Some(actor) = event.actor.as_ref().filter(|_| event.is_attempt()) else { return };
        if self.renderers.holds(actor, event.position) {
            self.tell_host_of(actor, BridgeToHost::Begun(actor.clone()));
        } else {
            // Its driver, or the scene itself, has gone since the attempt was sent.
            self.settle_attempt(actor, Release::Unconfirmed);
        }
    }

    pub(super) fn show_mood(&mut self, character: &Id, mood: &troupe_model::Mood) {
        if let Some(view) = view!(self) {
            self.renderers.feel(view, character, mood);
        }
    }

    pub(super) fn attend(&mut self, character: Id, attending: bool) {
        self.tell_host_of(&character.clone(), BridgeToHost::Attend { character, attending });
    }
}
