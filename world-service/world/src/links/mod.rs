//! The world's side of every link: who is connected, and what each is sent.

mod acts;
mod balancing;
mod catch_up;
mod choices;
mod directors;
mod engines;
mod features;
mod floor;
mod in_process;
mod inquiries;
mod leases;
mod liveness;
mod lockstep;
mod operators;
mod players;
mod rooms;
mod tempo;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use catch_up::CatchUp;
pub use directors::direct_stored;
pub use rooms::Room;
use troupe_model::protocol::{
    BridgeToWorld, CloseReason, DirectionRequest, HostToWorld, LinkId, PlayerToWorld, WorldToBridge,
    WorldToHost, WorldToPlayer,
};
use troupe_model::{
    Attendance, Checkpoint, Direction, Id, Position, Question, Seed, Tick, TimeMode, WorldInfo,
};

use crate::rules::Runtime;
use crate::{Edition, Entry, Library, PackError, Record, Reply, Script, State};

/// A broken rule is reported once, for up to this many different ones.
const MAX_WARNINGS: usize = 1000;

#[derive(Clone)]
pub struct World {
    runtime: Runtime,
    options: Options,
    placement: leases::Placement,
    seats: players::Seats,
    /// The lockstep tick that is open, if one is.
    turn: Option<lockstep::Turn>,
    /// In lockstep, the directions for the next tick.
    direction_requests: Vec<(LinkId, DirectionRequest)>,
    /// The same, from a program in this process.
    cued: Vec<(Id, Direction)>,
    /// The bridges that are shown every event.
    spectators: BTreeSet<LinkId>,
    engines: engines::Engines,
    /// By speaker.
    driven_speech: BTreeMap<Id, floor::DrivenSpeech>,
    /// The last tick in which a hint was given, and who gave one in it.
    hinters: (Tick, Vec<Id>),
    inquiries: inquiries::Inquiries,
    output: Output,
    /// How many of the story's uncommitted entries have been passed on to their audiences.
    routed: usize,
    warned: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub time_mode: TimeMode,
    /// Used only for a new story.
    pub seed: Seed,
    /// A new story's cast is not dealt until this many hosts are there to share it.
    pub hosts: usize,
    /// Lockstep's timed input, and the last tick that it runs.
    pub script: Script,
    pub last_tick: Option<Tick>,
    /// This version's standard library. A stored story is given the definitions that it lacks.
    pub library: Arc<Library>,
}

#[derive(Debug, Clone)]
#[expect(
    clippy::large_enum_variant,
    reason = "acts are the commonest input, and a box would cost each an allocation"
)]
pub enum Input {
    Host(LinkId, HostToWorld),
    Bridge(LinkId, BridgeToWorld),
    Player(LinkId, PlayerToWorld),
    Closed(LinkId),
}

impl Input {
    pub fn link(&self) -> LinkId {
        let (Self::Host(link, _) | Self::Bridge(link, _) | Self::Player(link, _) | Self::Closed(link)) = self;
        *link
    }
}

/// Commit `entries` and `checkpoints` together, and only then make the `deliveries`, in order.
#[derive(Debug, Clone, Default)]
pub struct Output {
    pub entries: Vec<Entry>,
    pub checkpoints: Vec<(Id, Checkpoint)>,
    pub deliveries: Vec<(LinkId, Delivery)>,
    /// For the operator.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Delivery {
    Host(WorldToHost),
    Bridge(WorldToBridge),
    Player(WorldToPlayer),
    /// Where a player is now, for a link that has asked with [`World::report_rooms`].
    Room(Box<Room>),
    /// Grants, which need the stored checkpoints and journal to become messages.
    CatchUp(CatchUp),
    /// An answer to a host that needs a search. Finish it where it holds nothing up, and send it.
    Reply(Box<Reply>),
    /// Tell `player` again what they witnessed in this part of the journal.
    Recap {
        player: Id,
        after: Position,
        through: Position,
    },
    /// End the link. The world has already forgotten it.
    Close(CloseReason),
}

impl World {
    pub fn open(state: State, edition: Edition, options: Options) -> Result<Self, PackError> {
        let mut runtime = Runtime::open(state, options.seed, edition, options.library.clone())?;
        if options.time_mode == TimeMode::Lockstep && runtime.state.script != options.script {
            runtime.record(Record::Script(options.script.clone()));
        }
        for character in runtime.state.characters.keys().cloned().collect::<Vec<_>>() {
            runtime.fail_attempt(&character);
        }
        Ok(Self {
            seats: players::Seats::new(runtime.now),
            runtime,
            options,
            placement: leases::Placement::default(),
            turn: None,
            direction_requests: Vec::new(),
            cued: Vec::new(),
            spectators: BTreeSet::new(),
            engines: engines::Engines::default(),
            driven_speech: BTreeMap::new(),
            hinters: Default::default(),
            inquiries: inquiries::Inquiries::default(),
            output: Output::default(),
            routed: 0,
            warned: BTreeSet::new(),
        })
    }

    pub fn handle(&mut self, input: Input) {
        let (link, result) = match input {
            Input::Host(link, message) => (link, self.hear_host(link, message)),
            Input::Bridge(link, message) => (link, self.hear_bridge(link, message)),
            Input::Player(link, message) => (link, self.hear_player(link, message)),
            Input::Closed(link) => {
                self.forget(link);
                (link, Ok(()))
            }
        };
        if let Err(why) = result {
            self.close_link(link, why);
        }
        self.take_engine_requests();
    }

    /// Moves on to the next tick. In real time, call it once a tick. In lockstep, call it whenever
    /// [`Self::is_due`].
    pub fn tick(&mut self) {
        let TimeMode::RealTime { tick_ms } = self.time_mode() else { return self.step() };
        self.wait_for_minds(tick_ms);
        self.wait_for_hosts(tick_ms);
        self.take_engine_requests();
        if self.engines.is_paused() {
            return;
        }
        self.check_liveness();
        self.end_lost_speech();
        self.runtime.now = self.runtime.now + 1;
        self.runtime.pass_time();
        self.bring_followers();
        self.clear_empty_seats();
        self.route();
        for link in self.placement.host_links() {
            self.send_clock(link);
        }
        self.send_bridges_clock();
        self.end_step();
    }

    pub fn take_output(&mut self) -> Output {
        if !self.runtime.entries.is_empty() {
            self.report_moves();
        }
        self.route();
        self.routed = 0;
        for failure in self.runtime.failures.take() {
            if self.warned.len() < MAX_WARNINGS && self.warned.insert(failure.clone()) {
                self.output.warnings.push(failure);
            }
        }
        Output { entries: std::mem::take(&mut self.runtime.entries), ..std::mem::take(&mut self.output) }
    }

    /// It runs ahead of the journal until the output has been committed.
    pub fn state(&self) -> &State {
        &self.runtime.state
    }

    /// `None` if there is no such question, or no such thing to ask about.
    pub fn answer(&self, question: &Question) -> Option<Reply> {
        self.runtime.situation().reply(&Id::default(), question)
    }

    /// Loads an edited pack, and says whether it was any different. Every lease is then granted again,
    /// because characters and definitions may have changed. On error, nothing changes.
    pub fn load(&mut self, edition: Edition) -> Result<bool, PackError> {
        self.route();
        let changed = self.runtime.follow_files(edition, &self.connected())?;
        if changed {
            self.restart_links();
        }
        Ok(changed)
    }

    /// The characters who are to be played.
    pub fn cast(&self) -> impl Iterator<Item = &Id> {
        self.runtime.cast()
    }

    /// The players who are connected.
    fn connected(&self) -> Vec<Id> {
        self.seats.taken().cloned().collect()
    }

    fn edition(&self) -> Arc<Edition> {
        self.runtime.edition.clone()
    }

    fn world_info(&self) -> WorldInfo {
        self.runtime.world_info(self.options.time_mode)
    }

    /// For what can come at any moment. Lockstep fires timers only as a tick closes.
    fn fire_timers_in_real_time(&mut self) {
        if self.options.time_mode != TimeMode::Lockstep {
            self.runtime.fire_timers();
        }
    }

    fn close_link(&mut self, link: LinkId, why: CloseReason) {
        self.forget(link);
        self.output.deliveries.push((link, Delivery::Close(why)));
    }

    fn forget(&mut self, link: LinkId) {
        self.spectators.remove(&link);
        self.direction_requests.retain(|(bridge, _)| *bridge != link);
        self.unseat(link);
        self.unlink(link);
        self.engines.held.retain(|_, (bridge, _)| *bridge != link);
        self.pause(link, false);
        self.forget_tempo(link);
    }

    /// Passes new events on. Every other message goes through [`Self::deliver`], which calls this
    /// first, so each link hears of things in journal order.
    fn route(&mut self) {
        for record in self.runtime.entries[self.routed..].iter().filter_map(Entry::event_record) {
            let (position, answers, mut shared) = (record.event.position, record.event.answers, None);
            for (link, player) in record.audience.iter().filter_map(|id| Some((self.seats.link(id)?, id))) {
                let Some(told) = record.told_to(player) else { continue };
                let text = if told == record.event.text {
                    shared.get_or_insert_with(|| Arc::<str>::from(told)).clone()
                } else {
                    told.into()
                };
                self.output
                    .deliveries
                    .push((link, Delivery::Player(WorldToPlayer::Text { text, position, answers })));
            }
            for link in &self.spectators {
                let shown = record.shown(&self.runtime.state).into_iter();
                self.output
                    .deliveries
                    .extend(shown.map(|shown| (*link, Delivery::Bridge(WorldToBridge::Shown(shown)))));
            }
            let reached = record.audience.iter().chain(record.sights.iter().flat_map(|sight| &sight.who));
            let mut links: Vec<LinkId> =
                reached.filter_map(|id| self.placement.held.get(id).copied()).collect();
            let has_all = record.sights.is_empty() && links.len() == record.audience.len();
            links.sort_unstable();
            links.dedup();
            let has_all = has_all && links.len() == 1;
            if Attendance::of(&record.event).is_some() || record.event.finished_speaker().is_some() {
                // These are for the deadlines of Troupe's own minds.
                links.retain(|link| !self.placement.hosts[link].is_outside());
            }
            for &link in &links {
                let witnessed =
                    record.witnessed_by(|id| has_all || self.placement.held.get(id) == Some(&link));
                self.output.deliveries.extend(
                    witnessed
                        .into_iter()
                        .map(|witnessed| (link, Delivery::Host(WorldToHost::Witnessed(witnessed)))),
                );
            }
        }
        self.routed = self.runtime.entries.len();
    }

    fn deliver(&mut self, link: LinkId, delivery: Delivery) {
        self.route();
        self.output.deliveries.push((link, delivery));
    }

    fn send_clock(&mut self, link: LinkId) {
        self.deliver(
            link,
            Delivery::Host(WorldToHost::Clock {
                tick: self.runtime.now,
                position: self.runtime.state.position,
            }),
        );
    }
}

fn out_of_turn(first: &str) -> CloseReason {
    CloseReason::Invalid(format!("a stream has one {first}, and it comes first"))
}
