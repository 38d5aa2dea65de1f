//! A world, a bridge and hosts, joined by queues in memory.

mod audience;
mod keeping;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

pub use keeping::{Past, Stretch};
use troupe_body::Bridge;
use troupe_mind::{Host, HostOptions, Mind, faculty};
use troupe_model::operator::Intervention;
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, Dismissal, HostHello, HostToBridge, HostToWorld, LinkId, PlayerToWorld,
    WorldToBridge, WorldToHost, WorldToPlayer,
};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Checkpoint, Event, HostKey, Id, Pace, Seed, Tick, Trace};
use troupe_world::{Delivery, Edition, Entry, Input, Options, PackError, Script, State, World};

const BRIDGE: &str = "sim";

pub struct Sim {
    options: SimOptions,
    edition: Edition,
    world: World,
    to_world: Vec<Input>,
    bridge: BridgeEnd,
    hosts: Vec<HostEnd>,
    players: BTreeMap<LinkId, Vec<String>>,
    directors: BTreeMap<LinkId, Vec<Result<BridgeToDirector, Dismissal>>>,
    renderers: BTreeMap<LinkId, Vec<Result<BridgeToRenderer, Dismissal>>>,
    last_link: u64,
    /// Real time's clock, which moves only when everything is at rest.
    now_ms: u64,
    journal: Vec<Entry>,
    checkpoints: BTreeMap<Id, Checkpoint>,
    story: Vec<Arc<Event>>,
    warnings: Vec<String>,
    /// The tick at which it began.
    first_tick: Tick,
    keeping: Option<keeping::Keeping>,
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

struct BridgeEnd {
    core: Bridge,
    link: LinkId,
    from_world: Vec<WorldToBridge>,
    from_hosts: Vec<(LinkId, HostToBridge)>,
}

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
                pace: Pace::Lockstep,
                seed: Seed(seed),
                hosts: 1,
                script,
                last_tick: Some(Tick(last_tick)),
            },
            host: HostOptions { checkpoint_ticks: None, faculties: faculty::standard },
        }
    }
}

impl Sim {
    pub fn new(edition: Edition, options: SimOptions) -> Result<Self, PackError> {
        Self::resume(Past::default(), edition, options)
    }

    /// Goes on from a stored story, under `edition`, which need not be the pack that it had.
    pub fn resume(past: Past, edition: Edition, options: SimOptions) -> Result<Self, PackError> {
        let mut sim = Self {
            first_tick: past.state.tick,
            keeping: None,
            world: World::open(past.state, edition.clone(), options.world.clone())?,
            to_world: Vec::new(),
            bridge: BridgeEnd::new(LinkId(0)),
            hosts: Vec::new(),
            players: BTreeMap::new(),
            directors: BTreeMap::new(),
            renderers: BTreeMap::new(),
            last_link: 0,
            now_ms: 0,
            journal: past.entries,
            checkpoints: past.checkpoints,
            story: Vec::new(),
            warnings: Vec::new(),
            edition,
            options,
        };
        sim.link_bridge();
        sim.hosts = (0..sim.options.world.hosts).map(|_| sim.new_host()).collect();
        Ok(sim)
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

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Gives each party a turn. False if none had anything to do.
    pub fn step(&mut self) -> bool {
        let parties = [Party::World, Party::Bridge].into_iter().chain((0..self.hosts.len()).map(Party::Host));
        parties.fold(false, |busy, party| self.run(party) | busy)
    }

    /// Runs until nothing more can happen without time passing. Lockstep runs to its end.
    pub fn settle(&mut self) {
        while self.step() {}
    }

    /// In real time, moves the clock on to the next tick or the end of an act, whichever is first.
    pub fn pass_time(&mut self) {
        let Pace::RealTime { tick_ms } = self.world.pace() else { return };
        let next_tick = (self.now_ms + 1).next_multiple_of(tick_ms.into());
        self.now_ms =
            self.bridge.core.next_wake_ms().map_or(next_tick, |wake| wake.clamp(self.now_ms, next_tick));
        if self.now_ms == next_tick {
            self.world.tick();
        }
    }

    /// Plays on under an edited pack.
    pub fn load(&mut self, edition: Edition) -> Result<bool, PackError> {
        let changed = self.world.load(edition.clone())?;
        self.edition = edition;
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
        self.send(Input::Player(link, PlayerToWorld::Join { name: name.into(), resume_after: None }));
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
                self.bridge = BridgeEnd::new(self.bridge.link);
            }
            Party::World => {
                let mut state = State::default();
                self.journal.iter().for_each(|entry| state.apply(entry));
                self.world = World::open(state, self.edition.clone(), self.options.world.clone())?;
                self.to_world.clear();
                self.bridge.from_world.clear();
                self.bridge.core.lose_world();
            }
        }
        self.link_bridge();
        for index in 0..self.hosts.len() {
            let host = &mut self.hosts[index];
            if party == Party::World || self.options.world.pace == Pace::Lockstep {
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
            core: Host::new(key, self.options.host),
            key,
            link,
            greeted: false,
            from_world: Vec::new(),
            from_bridge: Vec::new(),
        }
    }

    fn run_world(&mut self) -> bool {
        let busy = !self.to_world.is_empty() || self.world.is_due();
        std::mem::take(&mut self.to_world).into_iter().for_each(|input| self.world.handle(input));
        if self.world.is_due() {
            self.world.tick();
        }
        let output = self.world.take_output();
        self.story.extend(output.entries.iter().filter_map(Entry::story).cloned());
        self.warnings.extend(output.warnings);
        self.keeping.iter_mut().for_each(|keeping| keeping.note(&output.entries, &output.checkpoints));
        self.checkpoints.extend(output.checkpoints);
        // Without checkpoints, the journal is needed only until the cast has first caught up.
        if self.options.host.checkpoint_ticks.is_some() || self.world.state().tick == self.first_tick {
            self.journal.extend(output.entries);
        }
        let busy = busy || !output.deliveries.is_empty();
        output.deliveries.into_iter().for_each(|(link, delivery)| self.deliver(link, delivery));
        busy
    }

    fn deliver(&mut self, link: LinkId, delivery: Delivery) {
        let host = self.hosts.iter_mut().find(|host| host.link == link);
        match (delivery, host) {
            (Delivery::Host(message), Some(host)) => host.from_world.push(message),
            (Delivery::Reply(reply), Some(host)) => host.from_world.push(WorldToHost::Answer(reply.finish())),
            (Delivery::CatchUp(mut catch_up), Some(host)) => {
                let Ok(grants) = catch_up.begin(|id| Ok::<_, Infallible>(self.checkpoints.get(id).cloned()));
                let missed = self.journal
                    [self.journal.partition_point(|entry| entry.position <= catch_up.after())..]
                    .iter()
                    .take_while(|entry| entry.position <= catch_up.through);
                let recaps = missed.flat_map(|entry| catch_up.recap(entry));
                host.from_world.extend(grants.into_iter().chain(recaps).chain([WorldToHost::CaughtUp]));
            }
            (Delivery::Bridge(message), _) if link == self.bridge.link => {
                self.bridge.from_world.push(message)
            }
            (Delivery::Player(WorldToPlayer::Text { text, .. }), _) => {
                self.players.entry(link).or_default().push(text.to_string())
            }
            (Delivery::Dismiss(why), _) if let Some(read) = self.players.get_mut(&link) => {
                read.push(why.to_string())
            }
            (Delivery::Dismiss(why), _) => self.warnings.push(why.to_string()),
            _ => {}
        }
    }

    fn run_bridge(&mut self) -> bool {
        let BridgeEnd { core, link, from_world, from_hosts } = &mut self.bridge;
        let busy = !(from_world.is_empty() && from_hosts.is_empty());
        for (host, message) in from_hosts.drain(..) {
            self.warnings.extend(core.hear_host(host, message).err().map(|why| why.to_string()));
        }
        for message in from_world.drain(..) {
            self.warnings.extend(core.hear_world(message, self.now_ms).err().map(|why| why.to_string()));
        }
        core.wake(self.now_ms);
        let output = core.take_output();
        let busy = busy || !(output.to_hosts.is_empty() && output.to_world.is_empty());
        output
            .to_directors
            .into_iter()
            .for_each(|(link, message)| self.directors.entry(link).or_default().push(message));
        output
            .to_renderers
            .into_iter()
            .for_each(|(link, message)| self.renderers.entry(link).or_default().push(message));
        self.warnings.extend(output.warnings);
        self.to_world.extend(output.to_world.into_iter().map(|message| Input::Bridge(*link, message)));
        for (link, message) in output.to_hosts {
            self.hosts
                .iter_mut()
                .find(|host| host.link == link)
                .into_iter()
                .for_each(|host| host.from_bridge.push(message.clone()));
        }
        busy
    }

    fn run_host(&mut self, index: usize) -> bool {
        let HostEnd { core, key, link, greeted, from_world, from_bridge } = &mut self.hosts[index];
        let busy = !(from_world.is_empty() && from_bridge.is_empty());
        for message in from_bridge.drain(..) {
            // As in the service, a host greets the world only once its bridge has welcomed it.
            if matches!(message, BridgeToHost::Welcome { .. }) && !std::mem::replace(greeted, true) {
                let hello = HostHello {
                    name: format!("sim-{index}"),
                    key: *key,
                    bridge: BRIDGE.into(),
                    brings: Vec::new(),
                    takes: Vec::new(),
                    only: Vec::new(),
                };
                self.to_world.push(Input::Host(*link, HostToWorld::Hello(hello)));
            }
            core.hear_bridge(message);
        }
        for message in from_world.drain(..) {
            let last = self.options.world.last_tick;
            if matches!(&message, WorldToHost::Turn(round) if self.keeping.as_ref().is_some_and(|keeping| keeping.saves_at(round.tick, last)))
            {
                core.save_next_turn();
            }
            core.hear_world(message);
        }
        let output = core.run();
        self.warnings.extend(output.warnings);
        self.to_world.extend(output.to_world.into_iter().map(|message| Input::Host(*link, message)));
        self.bridge.from_hosts.extend(output.to_bridge.into_iter().map(|message| (*link, message)));
        busy
    }
}

impl BridgeEnd {
    fn new(link: LinkId) -> Self {
        Self { core: Bridge::new(BRIDGE.into()), link, from_world: Vec::new(), from_hosts: Vec::new() }
    }
}
