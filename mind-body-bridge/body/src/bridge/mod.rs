//! The bridge: its links to the world and to hosts, and the lockstep turn.

mod attempts;
mod audience;
mod puppets;

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, Dismissal, HostToBridge, LinkId, WorldToBridge,
};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Command, HostId, HostKey, Id, Round, Tick, TimeMode, WorldInfo};

use crate::Bodies;
use crate::clock::Clock;
use crate::directors::Directors;
use crate::scene::Spectating;
use crate::theatre::Theatre;

/// Time is an argument: milliseconds from any fixed start. In lockstep, bodies keep their own.
#[derive(Default)]
pub struct Bridge {
    name: String,
    /// `None` while the world is away.
    primed: Option<(WorldInfo, Bodies)>,
    clock: Clock,
    hosts: BTreeMap<LinkId, Host>,
    puppets: BTreeMap<Id, puppets::Puppet>,
    /// When each busy body will be free, in story time.
    ends: BTreeSet<(u64, Id)>,
    /// The characters whose drivers have gone, and until when each waits for another, in story time.
    driverless: BTreeMap<Id, u64>,
    /// The last tick that it has reported to this world.
    reached: Option<Tick>,
    /// The open lockstep turn, and the hosts that have yet to end it.
    turn: Option<(Round, BTreeSet<HostId>)>,
    spectating: Spectating,
    directors: Directors,
    theatre: Theatre,
    /// The engines' requests that the world has yet to answer, by ticket.
    engine_requests: BTreeMap<u64, (LinkId, u32)>,
    last_ticket: u64,
    /// The story stands still while any engine wants it to.
    pausers: BTreeSet<LinkId>,
    /// The engine that last set the speed.
    pacer: Option<LinkId>,
    output: BridgeOutput,
}

/// After an error, a link is to be ended.
#[derive(Debug, Default)]
pub struct BridgeOutput {
    pub to_world: Vec<BridgeToWorld>,
    pub to_hosts: Vec<(LinkId, BridgeToHost)>,
    pub to_directors: Vec<(LinkId, Result<BridgeToDirector, Dismissal>)>,
    pub to_renderers: Vec<(LinkId, Result<BridgeToRenderer, Dismissal>)>,
    /// For the operator.
    pub warnings: Vec<String>,
}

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

    pub fn take_output(&mut self) -> BridgeOutput {
        self.screen(None);
        let (directed, shown) = (std::mem::take(&mut self.directors.output), &mut self.theatre.output);
        self.output.to_world.extend(directed.direction_requests.into_iter().map(BridgeToWorld::Direct));
        let warnings = std::mem::take(&mut shown.warnings);
        for (character, percept) in std::mem::take(&mut shown.percepts) {
            self.tell_host_of(&character.clone(), BridgeToHost::Percept { character, percept });
        }
        directed.attention.into_iter().for_each(|(character, attending)| self.attend(character, attending));
        BridgeOutput { to_directors: directed.messages, warnings, ..std::mem::take(&mut self.output) }
    }

    /// What to send first on each new link to the world.
    pub fn hello(&self) -> BridgeToWorld {
        BridgeToWorld::Hello { name: self.name.clone() }
    }

    /// Those who were looking on must come again, and resend what has had no answer.
    pub fn lose_world(&mut self) {
        self.screen(None);
        (self.primed, self.turn, self.spectating) = (None, None, Spectating::Unasked);
        self.reached = None;
        self.pausers.clear();
        (self.pacer, self.theatre.tempo) = (None, None);
        self.engine_requests.clear();
        self.pause(false);
        let driven = self.driven();
        self.lose_bodies();
        self.directors.lose_world();
        self.screen(None);
        for link in self.theatre.links() {
            self.theatre.lose(link, self.clock.story_ms());
            self.output
                .to_renderers
                .push((link, Err(Dismissal::Away("the bridge has no world just now".into()))));
        }
        self.await_drivers(driven);
        self.output.to_world.clear();
    }

    /// Fails if the world sends a [`WorldInfo`] that cannot be used.
    pub fn hear_world(&mut self, message: WorldToBridge, now_ms: u64) -> Result<(), serde_json::Error> {
        self.clock.set(now_ms);
        self.screen(None);
        match message {
            WorldToBridge::WorldInfo(world_info) => {
                self.primed = Some((world_info.clone(), serde_json::from_str(&world_info.bodies.0)?));
                self.keep_tempo();
                // It may be another pack, or another time.
                self.spectating = Spectating::Unasked;
                self.theatre.resynchronise(None);
                self.directors.renew_holds();
            }
            WorldToBridge::Lease(lease) => {
                self.reach(lease.tick);
                self.embody(lease);
            }
            WorldToBridge::Clock(tick) => self.reach(Some(tick)),
            WorldToBridge::Revoke(character) => self.disembody(&character),
            WorldToBridge::Embody { character, body } => {
                drop(self.puppets.entry(character).and_modify(|puppet| puppet.lease.body = body))
            }
            WorldToBridge::Receipt { character, epoch, receipt } => {
                self.hear_receipt(&character, epoch, receipt)
            }
            WorldToBridge::Turn(round) => self.open_turn(round),
            WorldToBridge::Directed { ticket, result } => {
                self.directors.hear_directed(ticket, result, now_ms)
            }
            WorldToBridge::EngineAnswer { ticket, refusal } => {
                if let Some((link, number)) = self.engine_requests.remove(&ticket) {
                    self.theatre.tell(link, BridgeToRenderer::Answer { number, refusal });
                }
            }
            WorldToBridge::Paused(is_paused) => self.pause(is_paused),
            WorldToBridge::Tempo(tempo) => {
                self.theatre.tempo = Some(tempo);
                self.theatre.tell_all(BridgeToRenderer::Tempo(tempo));
                self.keep_tempo();
                self.directors.renew_holds();
            }
            WorldToBridge::Timeline(timeline) => {
                self.theatre.timeline = Some(timeline);
                self.theatre.tell_all(BridgeToRenderer::Timeline(timeline));
            }
            WorldToBridge::Excuse(round, hosts) => self.stop_awaiting(round, &hosts),
            // Tokens and inquiries are the shell's business.
            WorldToBridge::Revoked(_) | WorldToBridge::Inspected(_) => {}
            WorldToBridge::Facts { facts, last } => self.spectating.load(facts, last),
            WorldToBridge::Shown(shown) => self.show(&shown),
        }
        self.let_in();
        Ok(())
    }

    /// After an error the link is to be ended.
    pub fn hear_host(&mut self, link: LinkId, message: HostToBridge) -> Result<(), Dismissal> {
        match (message, self.hosts.get(&link).map(|host| host.id)) {
            (HostToBridge::Hello { key }, None) => {
                // A host that reconnects may do so before its old link is seen to be dead.
                self.hosts.retain(|_, host| host.key != key);
                let id = key.id();
                self.hosts.insert(link, Host { key, id, early: BTreeMap::new() });
                self.output.to_hosts.push((link, BridgeToHost::Welcome { bridge: self.name.clone() }));
                let held = self.puppets.iter().filter(|(_, puppet)| puppet.lease.host == id);
                held.map(|(character, _)| character.clone())
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|character| self.introduce(character));
            }
            (HostToBridge::Command(command), Some(_)) => return self.command(link, command),
            (HostToBridge::Offers { character, offers, direction_status }, Some(host)) => {
                if self.puppets.get(&character).is_some_and(|puppet| puppet.lease.host == host) {
                    self.show_mood(&character, &offers.mood);
                    self.directors.hear_mind(character, offers, direction_status);
                }
            }
            (HostToBridge::EndTurn(round), Some(host)) => self.stop_awaiting(round, &[host]),
            _ => return Err(Dismissal::Invalid("a stream has one hello, and it comes first".into())),
        }
        Ok(())
    }

    pub fn bodies(&self) -> usize {
        self.puppets.len()
    }

    /// When [`Self::wake`] next has something to do.
    pub fn next_wake_ms(&self) -> Option<u64> {
        let end = self.ends.first().map(|(until, _)| *until).filter(|_| !self.is_lockstep());
        let in_story = [end, self.theatre.next_wake_ms(), self.next_patience_ms()].into_iter().flatten();
        in_story.filter_map(|ms| self.clock.when(ms)).chain(self.directors.next_wake_ms()).min()
    }

    /// Ends whatever's time is up, and answers directors. Call it after each batch of messages.
    pub fn wake(&mut self, now_ms: u64) {
        self.clock.set(now_ms);
        self.directors.wake(now_ms);
        self.theatre.wake(self.clock.story_ms());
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
        self.theatre.forget_percepts(character);
        if self.directors.attends(character) {
            self.attend(character.clone(), true);
        }
    }

    fn pause(&mut self, is_paused: bool) {
        self.clock.pause(is_paused);
        if std::mem::replace(&mut self.theatre.is_paused, is_paused) != is_paused {
            self.theatre.tell_all(BridgeToRenderer::Paused(is_paused));
        }
    }

    /// [`WorldInfo`] gives the usual length of a tick, so this applies the present speed.
    fn keep_tempo(&mut self) {
        if let Some(((world_info, _), tempo)) = self.primed.as_mut().zip(self.theatre.tempo) {
            world_info.time_mode = TimeMode::RealTime { tick_ms: tempo.tick_ms };
        }
    }

    fn is_lockstep(&self) -> bool {
        self.primed.as_ref().is_some_and(|(world_info, _)| world_info.time_mode == TimeMode::Lockstep)
    }

    fn open_turn(&mut self, round: Round) {
        self.finish_until(round.tick.0 * Tick::MS);
        let awaited: BTreeSet<HostId> = self.puppets.values().map(|puppet| puppet.lease.host).collect();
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
