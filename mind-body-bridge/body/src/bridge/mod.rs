//! The bridge: its links to the world and to hosts, and the lockstep turn.

mod attempts;
mod clients;
mod commands;
mod inquiries;
mod sessions;

use std::collections::{BTreeMap, BTreeSet};

pub use inquiries::InquiryError;
pub use sessions::{RendererInput, RequestId};
use troupe_model::portrait::Portrait;
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, CloseReason, HostToBridge, Inspected, LinkId,
    PlayerToWorld, WorldToBridge,
};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Command, HostId, HostKey, Id, Round, Tick, TimeMode, WorldInfo};

use crate::Bodies;
use crate::clock::Clock;
use crate::directors::Directors;
use crate::renderers::Renderers;
use crate::scene::SceneState;

/// Time is an argument: milliseconds from any fixed start. In lockstep, bodies keep their own.
#[derive(Clone, Default)]
pub struct Bridge {
    name: String,
    /// Its world is a stored story, in which nobody can play or direct.
    is_replay: bool,
    /// `None` while the world is away.
    world: Option<(WorldInfo, Bodies)>,
    clock: Clock,
    hosts: BTreeMap<LinkId, Host>,
    embodiments: BTreeMap<Id, commands::Embodiment>,
    /// When each busy body will be free, in story time.
    ends: BTreeSet<(u64, Id)>,
    /// The characters whose drivers have gone, and until when each waits for another, in story time.
    driverless: BTreeMap<Id, u64>,
    /// The last tick that the bridge has reported to this world.
    reached: Option<Tick>,
    /// The open lockstep turn, and the hosts that have yet to end it.
    turn: Option<(Round, BTreeSet<HostId>)>,
    scene: SceneState,
    directors: Directors,
    renderers: Renderers,
    sessions: BTreeMap<LinkId, sessions::Session>,
    inquiries: inquiries::Inquiries,
    /// The engines' requests that the world has yet to answer, by ticket.
    engine_requests: BTreeMap<u64, RequestId>,
    /// The last ticket given to an engine's request or to an inquiry.
    last_ticket: u64,
    /// The story stands still while any engine wants it to.
    pausers: BTreeSet<LinkId>,
    /// The engine that last set the speed.
    speed_setter: Option<LinkId>,
    output: BridgeOutput,
}

/// What the bridge has to send. An error ends the link that it is addressed to.
#[derive(Debug, Clone, Default)]
pub struct BridgeOutput {
    pub to_world: Vec<BridgeToWorld>,
    pub to_hosts: Vec<(LinkId, BridgeToHost)>,
    pub to_directors: Vec<(LinkId, Result<BridgeToDirector, CloseReason>)>,
    pub to_renderers: Vec<(LinkId, Result<BridgeToRenderer, CloseReason>)>,
    /// For the world, on each seat's own player link. A join opens the link, and `None` closes it. Give
    /// what the world sends back to [`Bridge::hear_seat`].
    pub to_seats: Vec<(RequestId, Option<PlayerToWorld>)>,
    /// The results of [`Bridge::inspect`], by ticket.
    pub portraits: Vec<(u64, Result<Box<Portrait>, InquiryError>)>,
    /// For the operator.
    pub warnings: Vec<String>,
}

#[derive(Clone)]
struct Host {
    key: HostKey,
    id: HostId,
    /// Commands that came before their leases did, or before their drivers had the scene.
    early: BTreeMap<Id, Command>,
}

impl Bridge {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// A bridge whose world is a stored story.
    pub fn for_replay(name: String) -> Self {
        Self { is_replay: true, ..Self::new(name) }
    }

    pub fn take_output(&mut self) -> BridgeOutput {
        self.route_director_messages();
        self.flush_renderers(None);
        let (directed, shown) = (std::mem::take(&mut self.directors.output), &mut self.renderers.output);
        self.output.to_world.extend(directed.direction_requests.into_iter().map(BridgeToWorld::Direct));
        let warnings = std::mem::take(&mut shown.warnings);
        for (character, percept) in std::mem::take(&mut shown.percepts) {
            self.tell_host_of(&character.clone(), BridgeToHost::Percept { character, percept });
        }
        for (character, attending) in directed.attention {
            self.attend(character, attending);
        }
        BridgeOutput { warnings, ..std::mem::take(&mut self.output) }
    }

    /// What to send first on each new link to the world.
    pub fn hello(&self) -> BridgeToWorld {
        BridgeToWorld::Hello { name: self.name.clone() }
    }

    /// Ends the link of every director and renderer. Each must reconnect, and resend what has had no answer.
    pub fn lose_world(&mut self) {
        self.route_director_messages();
        self.fail_inquiries(u64::MAX, &InquiryError::NoWorld);
        self.flush_renderers(None);
        (self.world, self.turn, self.scene) = (None, None, SceneState::Unasked);
        self.reached = None;
        self.pausers.clear();
        (self.speed_setter, self.renderers.tempo) = (None, None);
        self.engine_requests.clear();
        self.pause(false);
        let driven = self.driven();
        self.lose_bodies();
        self.directors.lose_world();
        self.flush_renderers(None);
        for link in self.renderers.links() {
            self.renderers.lose(link, self.clock.story_ms());
            self.end_session(link);
            self.output.to_renderers.push((link, Err(crate::no_world())));
        }
        self.await_drivers(driven);
        self.output.to_world.clear();
    }

    /// Fails if the world sends a [`WorldInfo`] that cannot be used.
    pub fn hear_world(&mut self, message: WorldToBridge, now_ms: u64) -> Result<(), serde_json::Error> {
        self.clock.set(now_ms);
        self.flush_renderers(None);
        match message {
            WorldToBridge::WorldInfo(info) => {
                self.world = Some((info.clone(), serde_json::from_str(&info.bodies.0)?));
                self.keep_tempo();
                // The pack may have changed, or the story gone back, so the scene is fetched again.
                self.scene = SceneState::Unasked;
                self.renderers.resynchronise(None);
                self.directors.renew_holds();
            }
            WorldToBridge::Lease(lease) => {
                self.reach(lease.tick);
                self.embody(lease);
            }
            WorldToBridge::Clock(tick) => {
                self.renderers.tick = tick;
                self.reach(Some(tick));
            }
            WorldToBridge::Revoke(character) => self.disembody(&character),
            WorldToBridge::Embody { character, body } => {
                if let Some(embodiment) = self.embodiments.get_mut(&character) {
                    embodiment.lease.body = body;
                }
            }
            WorldToBridge::Receipt { character, epoch, receipt } => {
                self.hear_receipt(&character, epoch, receipt)
            }
            WorldToBridge::Turn(round) => self.open_turn(round),
            WorldToBridge::Directed { ticket, result } => {
                self.directors.hear_directed(ticket, result, now_ms)
            }
            WorldToBridge::EngineAnswer { ticket, refusal } => {
                if let Some(id) = self.engine_requests.remove(&ticket) {
                    self.answer_request(id, refusal);
                }
            }
            WorldToBridge::Paused(is_paused) => self.pause(is_paused),
            WorldToBridge::Tempo(tempo) => {
                self.renderers.tempo = Some(tempo);
                self.renderers.tell_all(BridgeToRenderer::Tempo(tempo));
                self.keep_tempo();
                self.directors.renew_holds();
            }
            WorldToBridge::Timeline(timeline) => {
                self.renderers.timeline = Some(timeline);
                self.renderers.tell_all(BridgeToRenderer::Timeline(timeline));
            }
            WorldToBridge::Excuse(round, hosts) => self.stop_awaiting(round, &hosts),
            WorldToBridge::Inspected(Inspected { ticket, result }) => {
                self.answer_inquiry(ticket, result.map_err(InquiryError::Refused));
            }
            // The shell checks tokens.
            WorldToBridge::Revoked(_) => {}
            WorldToBridge::History(events) => {
                for event in &events {
                    self.renderers.history.record(event.interest(), event);
                }
            }
            WorldToBridge::Facts { facts, last } => self.load_scene(facts, last),
            WorldToBridge::Shown(shown) => self.show(&shown),
        }
        self.welcome_waiting();
        Ok(())
    }

    /// After an error the link is to be ended.
    pub fn hear_host(&mut self, link: LinkId, message: HostToBridge) -> Result<(), CloseReason> {
        match (message, self.hosts.get(&link).map(|host| host.id)) {
            (HostToBridge::Hello { key }, None) => {
                // A host that reconnects may do so before its old link is seen to be dead.
                self.hosts.retain(|_, host| host.key != key);
                let id = key.id();
                self.hosts.insert(link, Host { key, id, early: BTreeMap::new() });
                self.output.to_hosts.push((link, BridgeToHost::Welcome { bridge: self.name.clone() }));
                let held = self.embodiments.iter().filter(|(_, embodiment)| embodiment.lease.host == id);
                for character in held.map(|(character, _)| character.clone()).collect::<Vec<_>>() {
                    self.introduce(&character);
                }
            }
            (HostToBridge::Command(command), Some(_)) => return self.command(link, command),
            (HostToBridge::Offers { character, offers, direction_status }, Some(host)) => {
                if self.embodiments.get(&character).is_some_and(|embodiment| embodiment.lease.host == host) {
                    self.show_mood(&character, &offers.mood);
                    self.directors.hear_mind(character, offers, direction_status);
                }
            }
            (HostToBridge::EndTurn(round), Some(host)) => self.stop_awaiting(round, &[host]),
            _ => return Err(CloseReason::Invalid("a stream has one hello, and it comes first".into())),
        }
        Ok(())
    }

    pub fn bodies(&self) -> usize {
        self.embodiments.len()
    }

    /// When [`Self::wake`] next has something to do.
    pub fn next_wake_ms(&self) -> Option<u64> {
        let end = self.ends.first().map(|(until, _)| *until).filter(|_| !self.is_lockstep());
        let in_story = [end, self.renderers.next_wake_ms(), self.next_patience_ms()].into_iter().flatten();
        let by_wall_clock =
            self.directors.next_wake_ms().into_iter().chain(self.inquiries.next_deadline_ms());
        in_story.filter_map(|ms| self.clock.when(ms)).chain(by_wall_clock).min()
    }

    /// Handles everything that has become due, and answers directors. Call it after each batch of messages.
    pub fn wake(&mut self, now_ms: u64) {
        self.clock.set(now_ms);
        self.hear_early_input();
        self.fail_inquiries(now_ms, &InquiryError::TimedOut);
        self.directors.wake(now_ms);
        self.renderers.wake(self.clock.story_ms());
        self.release_bodies();
        self.stop_awaiting_drivers();
        if !self.is_lockstep() {
            self.finish_until(self.clock.story_ms());
        }
    }

    /// Shows the world that this bridge is answering, once for each tick.
    fn reach(&mut self, tick: Option<Tick>) {
        if std::mem::replace(&mut self.reached, tick) != tick {
            self.output.to_world.extend(tick.map(BridgeToWorld::Reached));
        }
    }

    /// Tells a mind that is new to this bridge what it would otherwise have missed.
    fn introduce(&mut self, character: &Id) {
        self.renderers.forget_percepts(character);
        if self.directors.attends(character) {
            self.attend(character.clone(), true);
        }
    }

    fn pause(&mut self, is_paused: bool) {
        self.clock.pause(is_paused);
        if std::mem::replace(&mut self.renderers.is_paused, is_paused) != is_paused {
            self.renderers.tell_all(BridgeToRenderer::Paused(is_paused));
        }
    }

    /// [`WorldInfo`] gives the usual length of a tick, so this applies the present speed.
    fn keep_tempo(&mut self) {
        if let Some(((info, _), tempo)) = self.world.as_mut().zip(self.renderers.tempo) {
            info.time_mode = TimeMode::RealTime { tick_ms: tempo.tick_ms };
        }
    }

    fn is_lockstep(&self) -> bool {
        self.world.as_ref().is_some_and(|(info, _)| info.time_mode == TimeMode::Lockstep)
    }

    fn open_turn(&mut self, round: Round) {
        self.renderers.tick = round.tick;
        self.finish_until(round.tick.0 * Tick::MS);
        let awaited: BTreeSet<HostId> =
            self.embodiments.values().map(|embodiment| embodiment.lease.host).collect();
        let links = self.hosts.iter().filter(|(_, host)| awaited.contains(&host.id));
        self.output.to_hosts.extend(links.map(|(link, _)| (*link, BridgeToHost::Turn(round))));
        self.turn = Some((round, awaited));
        self.close_turn_if_done();
    }

    fn stop_awaiting(&mut self, round: Round, hosts: &[HostId]) {
        if let Some((_, awaited)) = self.turn.as_mut().filter(|(open, _)| *open == round) {
            awaited.retain(|host| !hosts.contains(host));
        }
        self.close_turn_if_done();
    }

    fn close_turn_if_done(&mut self) {
        if let Some((round, _)) = self.turn.take_if(|(_, awaited)| awaited.is_empty()) {
            self.output.to_world.push(BridgeToWorld::EndTurn(round));
        }
    }
}
