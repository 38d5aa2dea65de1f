//! The bridge's clients: directors, renderers and engines.

use troupe_logic::Fact;
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, CloseReason, DirectorToBridge, LinkId,
};
use troupe_model::render::Report;
use troupe_model::{EngineRequest, Id, Shown, Tempo};

use super::{Bridge, RequestId};
use crate::renderers::Release;
use crate::scene::{Scene, SceneContext, SceneState};

/// The most requests that one engine may have waiting for the world.
const MAX_UNANSWERED: usize = 256;

/// Builds a [`SceneContext`]. It is a macro so that it borrows only the fields that it needs.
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
        self.directors.hear(link.into(), message).map(|()| self.welcome_waiting())
    }

    /// Whether all that this director has sent has had its answer.
    pub fn has_answered(&self, director: LinkId) -> bool {
        self.directors.is_answered(director.into())
    }

    pub(super) fn hear_report(&mut self, link: LinkId, report: Report) {
        self.renderers.hear(view!(self), link, report, self.clock.story_ms());
        self.release_bodies();
    }

    /// Passes on what waits for renderers, as their views allow.
    pub(super) fn flush_renderers(&mut self, shown: Option<&Shown>) {
        let messages = self.renderers.take_filtered(self.scene.current(), shown);
        self.output.to_renderers.extend(messages.into_iter().map(|(link, message)| (link, Ok(message))));
    }

    /// Sends a new snapshot to a renderer that has missed some of the scene.
    pub fn resynchronise(&mut self, link: LinkId) {
        self.renderers.resynchronise(Some(link));
        self.welcome_waiting();
    }

    /// The error is a refusal.
    pub(super) fn tell_history(&mut self, id: RequestId) -> Result<(), String> {
        let view = view!(self).ok_or("The scene is about to change. Ask again after the next snapshot.")?;
        self.renderers.tell_history(view, id.renderer, id.number);
        Ok(())
    }

    pub(super) fn load_scene(&mut self, facts: Vec<Fact>, last: bool) {
        self.scene.load(facts, last);
        let Some(tick) = self.scene.current().and_then(Scene::fetched_at) else { return };
        self.renderers.tick = tick;
        // The world sends its clock only to a bridge that has reported one, which a bridge with no bodies has not.
        if self.reached.is_none() && !self.is_lockstep() && !self.is_replay {
            self.reach(Some(tick));
        }
    }

    /// Passes an engine's request on to the world. The error is a refusal.
    pub(super) fn ask_as_engine(&mut self, id: RequestId, mut request: EngineRequest) -> Result<(), String> {
        let (link, hello) = (id.renderer, self.hello_of(id.renderer));
        if !hello.engine {
            return Err("Only an engine may do that. Say `\"engine\": true` in the hello.".into());
        }
        if self.world.is_none() {
            return Err("The bridge has no world just now.".into());
        }
        if self.engine_requests.values().filter(|other| other.renderer == link).count() >= MAX_UNANSWERED {
            return Err("Too many requests are waiting for the world.".into());
        }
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
        let (ticket, number) = (self.last_ticket, id.number.into());
        self.engine_requests.insert(ticket, id);
        self.output.to_world.push(BridgeToWorld::EngineRequest { ticket, sender, number, request });
        Ok(())
    }

    /// Call it when the link of a host, a director or a renderer has ended.
    pub fn lose(&mut self, link: LinkId, now_ms: u64) {
        self.clock.set(now_ms);
        self.forget_link(link);
    }

    pub(super) fn forget_link(&mut self, link: LinkId) {
        self.hosts.remove(&link);
        self.directors.lose(link.into());
        self.end_session(link);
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
            self.renderers.welcome_waiting(view, info, self.clock.story_ms());
            if was_waiting {
                self.retry_early();
            }
        } else if self.world.is_some()
            && matches!(self.scene, SceneState::Unasked)
            && !(self.directors.is_empty() && self.renderers.is_empty())
        {
            self.scene = SceneState::Loading(Vec::new());
            self.renderers.history = Default::default();
            self.output.to_world.push(BridgeToWorld::Spectate);
        }
    }

    pub(super) fn show(&mut self, shown: &Shown) {
        self.scene.change(&shown.changes);
        let (event, is_ours) =
            (&shown.event, shown.event.actor.as_ref().is_some_and(|actor| self.has_submitted(actor)));
        if let Some(view) = view!(self) {
            let story = || Ok(BridgeToDirector::Story { tick: event.tick, text: event.text.clone() });
            let directors = self.directors.witnesses(view.scene, event);
            self.directors.output.messages.extend(directors.into_iter().map(|director| (director, story())));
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
