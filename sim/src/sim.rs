//! A world, a bridge and hosts, joined by queues in memory.

mod clients;
mod conditions;
mod outside_host;
mod recorder;
mod stepping;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use recorder::{Past, Segment};
use troupe_body::{Bridge, RequestId};
use troupe_mind::{Host, HostOptions, Mind, faculty};
use troupe_model::operator::Intervention;
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, CloseReason, HostToBridge, LinkId, PlayerToWorld, WorldToBridge,
    WorldToHost, WorldToPlayer,
};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Checkpoint, Event, HostKey, Id, Seed, Tick, TimeMode, Trace};
use troupe_world::{Edition, Entry, Input, Options, PackError, Script, State, World};

const BRIDGE: &str = "sim";

#[derive(Clone)]
pub struct Sim {
    options: SimOptions,
    edition: Arc<Edition>,
    world: World,
    to_world: Vec<Input>,
    bridge: BridgeEnd,
    hosts: Vec<HostEnd>,
    outside: Option<outside_host::OutsideHost>,
    players: BTreeMap<LinkId, Vec<String>>,
    /// The players who type as a script's do.
    admitted: BTreeMap<Id, LinkId>,
    directors: BTreeMap<LinkId, Vec<Result<BridgeToDirector, CloseReason>>>,
    renderers: BTreeMap<LinkId, Vec<Result<BridgeToRenderer, CloseReason>>>,
    last_link: u64,
    /// Real time's clock, which moves only when everything is at rest.
    now_ms: u64,
    journal: Vec<Entry>,
    checkpoints: BTreeMap<Id, Checkpoint>,
    story: Vec<Arc<Event>>,
    warnings: Vec<String>,
    /// The tick at which it began.
    first_tick: Tick,
    /// Whether its checkpoints are from real time, where a mind's last command may never have been committed.
    has_loose_ends: bool,
    recorder: Option<recorder::Recorder>,
    fault: Option<String>,
    decisions: u64,
    messages: u64,
    /// The chores that hosts may yet do, if they are rationed.
    chores: Option<usize>,
    frozen: Option<Party>,
}

#[derive(Clone)]
pub struct SimOptions {
    pub world: Options,
    pub host: HostOptions,
}

/// One of the cores, for the tests that starve or kill it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Party {
    World,
    Bridge,
    Host(usize),
}

#[derive(Clone)]
struct BridgeEnd {
    core: Bridge,
    link: LinkId,
    from_world: Vec<ForBridge>,
    from_hosts: Vec<(LinkId, HostToBridge)>,
    /// Each open seat's link to the world.
    seats: BTreeMap<RequestId, LinkId>,
}

/// What the world sends to the bridge. The links share one queue, which keeps the world's order.
#[derive(Clone)]
enum ForBridge {
    Link(WorldToBridge),
    Seat(RequestId, Result<WorldToPlayer, CloseReason>),
}

#[derive(Clone)]
struct HostEnd {
    core: Host,
    key: HostKey,
    /// It names both of the host's links.
    link: LinkId,
    greeted: bool,
    from_world: Vec<WorldToHost>,
    from_bridge: Vec<BridgeToHost>,
}

impl SimOptions {
    /// One host, and no checkpoints, since nothing here can crash apart from the rest.
    pub fn lockstep(seed: u64, last_tick: u64, script: Script) -> Self {
        Self {
            world: Options {
                time_mode: TimeMode::Lockstep,
                seed: Seed(seed),
                hosts: 1,
                script,
                last_tick: Some(Tick(last_tick)),
                library: troupe_authoring::library(),
            },
            host: HostOptions { checkpoint_ticks: None, faculties: Arc::new(faculty::standard) },
        }
    }
}

impl Sim {
    pub fn new(edition: Edition, options: SimOptions) -> Result<Self, PackError> {
        Self::resume(Past::default(), edition, options)
    }

    /// Goes on from a stored story, under `edition`, which need not be the pack that it had.
    pub fn resume(past: Past, edition: Edition, options: SimOptions) -> Result<Self, PackError> {
        let is_from_real_time = !past.state.is_lockstep && !past.checkpoints.is_empty();
        let has_loose_ends = is_from_real_time && options.world.time_mode == TimeMode::Lockstep;
        let world = World::open(past.state, edition.clone(), options.world.clone())?;
        let sim = Self::around(world, edition.into(), options);
        Ok(Self { journal: past.entries, checkpoints: past.checkpoints, has_loose_ends, ..sim })
    }

    /// Another story under the same pack, whose `world` has yet to hear anything. Its minds are quick to make
    /// for as long as this one is kept.
    pub(crate) fn with_world(&self, world: World) -> Self {
        let mut sim = Self::around(world, self.edition.clone(), self.options.clone());
        sim.hosts.iter_mut().zip(&self.hosts).for_each(|(new, old)| new.core = old.core.emptied());
        sim
    }

    fn around(world: World, edition: Arc<Edition>, options: SimOptions) -> Self {
        let mut sim = Self {
            first_tick: world.state().tick,
            has_loose_ends: false,
            recorder: None,
            fault: None,
            decisions: 0,
            messages: 0,
            chores: None,
            frozen: None,
            world,
            to_world: Vec::new(),
            bridge: BridgeEnd::new(LinkId(0)),
            hosts: Vec::new(),
            outside: None,
            players: BTreeMap::new(),
            admitted: BTreeMap::new(),
            directors: BTreeMap::new(),
            renderers: BTreeMap::new(),
            last_link: 0,
            now_ms: 0,
            journal: Vec::new(),
            checkpoints: BTreeMap::new(),
            story: Vec::new(),
            warnings: Vec::new(),
            edition,
            options,
        };
        sim.link_bridge();
        sim.hosts = (0..sim.options.world.hosts).map(|_| sim.new_host()).collect();
        sim
    }

    pub(crate) fn edition(&self) -> &Edition {
        &self.edition
    }

    pub(crate) fn cue(&mut self, character: Id, direction: troupe_model::Direction) {
        self.world.cue(character, direction);
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn mind(&self, character: &str) -> Option<&Mind> {
        self.hosts.iter().find_map(|host| host.core.mind(character))
    }

    /// It is kept only if minds are checkpointed.
    pub fn journal(&self) -> &[Entry] {
        &self.journal
    }

    pub fn take_story(&mut self) -> Vec<Arc<Event>> {
        std::mem::take(&mut self.story)
    }

    /// How many agendas its minds have built and weighed.
    pub fn decisions(&self) -> u64 {
        self.decisions
    }

    /// How many messages the world, the bridge and the hosts have been sent.
    pub fn messages(&self) -> u64 {
        self.messages
    }

    pub fn host(&self, index: usize) -> &Host {
        &self.hosts[index].core
    }

    /// In real time, lets the hosts do only this many more chores, as if they had no time for the rest.
    pub fn ration(&mut self, chores: usize) {
        self.chores = Some(chores);
    }

    /// Gives this party no turns until another is named, or none. Its messages wait for it.
    pub fn freeze(&mut self, party: Option<Party>) {
        self.frozen = party;
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Why it has stopped short. Without checkpoints a mind that fails cannot be reloaded, and the story
    /// would go on as another one.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Gives each party a turn. False if none had anything to do.
    pub fn step(&mut self) -> bool {
        if self.fault.is_some() {
            return false;
        }
        let parties = [Party::World, Party::Bridge].into_iter().chain((0..self.hosts.len()).map(Party::Host));
        parties.fold(false, |busy, party| self.run(party) | busy)
    }

    /// Runs until nothing more can happen without time passing. Lockstep runs to its end.
    pub fn settle(&mut self) {
        while self.step() {}
    }

    /// In real time, moves the clock on to the next tick or the end of an act, whichever is first.
    pub fn pass_time(&mut self) {
        let TimeMode::RealTime { tick_ms } = self.world.time_mode() else { return };
        let next_tick = (self.now_ms + 1).next_multiple_of(tick_ms.into());
        let wake = self.bridge.core.next_wake_ms().filter(|_| self.frozen != Some(Party::Bridge));
        self.now_ms = wake.map_or(next_tick, |wake| wake.clamp(self.now_ms, next_tick));
        if self.now_ms == next_tick {
            self.world.tick();
        }
    }

    /// Plays on under an edited pack.
    pub fn load(&mut self, edition: Edition) -> Result<bool, PackError> {
        let changed = self.world.load(edition.clone())?;
        self.edition = edition.into();
        Ok(changed)
    }

    pub fn push(&mut self, edition: Edition) -> Result<String, String> {
        self.world.push(edition, &self.edition)
    }

    pub fn intervene(&mut self, what: Intervention) -> Result<String, String> {
        self.world.intervene(what, "sim", &self.edition)
    }

    /// Starts one more host. Each is named `sim-` and its index.
    pub fn add_host(&mut self) {
        let host = self.new_host();
        self.hosts.push(host);
    }

    pub fn join(&mut self, name: &str) -> LinkId {
        let link = self.new_link();
        self.players.insert(link, Vec::new());
        self.send(Input::Player(
            link,
            PlayerToWorld::Join { name: name.into(), resume_after: None, claim: Default::default() },
        ));
        link
    }

    pub fn type_line(&mut self, player: LinkId, text: &str) {
        self.send(Input::Player(
            player,
            PlayerToWorld::Line { number: 0, text: text.into(), trace: Trace::default() },
        ));
    }

    /// Queues any message for the world.
    pub fn send(&mut self, input: Input) {
        self.to_world.push(input);
    }

    /// What a player has been sent since the last call.
    pub fn read(&mut self, player: LinkId) -> Vec<String> {
        self.players.get_mut(&player).map(std::mem::take).unwrap_or_default()
    }

    /// Lets one party take all that is waiting for it. False if it had nothing to do.
    pub fn run(&mut self, party: Party) -> bool {
        match party {
            _ if self.frozen == Some(party) => false,
            Party::World => self.run_world(),
            Party::Bridge => self.run_bridge(),
            Party::Host(index) => self.run_host(index),
        }
    }

    /// Kills a party, with whatever it had not committed or read, and starts another in its place.
    pub fn restart(&mut self, party: Party) -> Result<(), PackError> {
        match party {
            Party::Host(index) => {
                let link = self.hosts[index].link;
                self.to_world.push(Input::Closed(link));
                self.bridge.core.lose(link, self.now_ms);
                self.bridge.from_hosts.retain(|(from, _)| *from != link);
                self.hosts[index] = self.new_host();
                return Ok(());
            }
            Party::Bridge => {
                self.to_world.push(Input::Closed(self.bridge.link));
                self.to_world.extend(self.bridge.seats.values().copied().map(Input::Closed));
                self.bridge = BridgeEnd::new(self.bridge.link);
            }
            Party::World => {
                let mut state = State::default();
                self.journal.iter().for_each(|entry| state.apply(entry));
                self.world = World::open(state, self.edition().clone(), self.options.world.clone())?;
                self.to_world.clear();
                self.bridge.from_world.clear();
                self.bridge.core.lose_world();
            }
        }
        self.link_bridge();
        for index in 0..self.hosts.len() {
            let host = &mut self.hosts[index];
            if party == Party::World || self.options.world.time_mode == TimeMode::Lockstep {
                self.restart(Party::Host(index))?;
            } else {
                host.from_bridge.clear();
                self.bridge.from_hosts.push((host.link, HostToBridge::Hello { key: host.key }));
            }
        }
        Ok(())
    }

    fn new_link(&mut self) -> LinkId {
        self.last_link += 1;
        LinkId(self.last_link)
    }

    fn link_bridge(&mut self) {
        self.bridge.link = self.new_link();
        self.to_world.push(Input::Bridge(self.bridge.link, self.bridge.core.hello()));
    }

    fn new_host(&mut self) -> HostEnd {
        let link = self.new_link();
        let key = HostKey(u128::from(link.0).to_le_bytes());
        self.bridge.from_hosts.push((link, HostToBridge::Hello { key }));
        HostEnd {
            core: Host::new(key, self.options.host.clone()),
            key,
            link,
            greeted: false,
            from_world: Vec::new(),
            from_bridge: Vec::new(),
        }
    }
}

impl BridgeEnd {
    fn new(link: LinkId) -> Self {
        Self {
            core: Bridge::new(BRIDGE.into()),
            link,
            from_world: Vec::new(),
            from_hosts: Vec::new(),
            seats: BTreeMap::new(),
        }
    }

    fn seat_on(&self, link: LinkId) -> Option<RequestId> {
        self.seats.iter().find(|(_, own)| **own == link).map(|(seat, _)| *seat)
    }
}
