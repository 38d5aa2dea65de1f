//! Runs any number of minds under their leases, for as long as one link to the world lasts.

mod checkpoints;
mod copying;
mod delivery;
mod inspection;
mod schedule;
mod world_data;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use indexmap::IndexMap;
use troupe_model::protocol::{BridgeToHost, HostHello, HostToBridge, HostToWorld, Inspected, WorldToHost};
use troupe_model::{
    Command, DirectionStatus, Grant, HostKey, Id, LeasePass, Offers, Outcome, Position, Round, SpecJson,
    Tick, TimeMode,
};

pub use self::schedule::{Backlog, Chore};
use self::schedule::{Due, Schedule};
use self::world_data::WorldData;
use crate::faculty::{MakeFaculties, MindFormat};
use crate::mind::Mind;

/// A broken condition is reported once, for up to this many different ones.
const MAX_WARNINGS: usize = 1000;

pub struct Host {
    key: HostKey,
    options: HostOptions,
    /// `None` until the world has described itself.
    world: Option<WorldData>,
    minds: IndexMap<Id, Box<HostedMind>, foldhash::fast::RandomState>,
    now: Tick,
    /// Every event up to here has been given to the minds.
    position: Position,
    /// Outcomes that are ahead of the events, or that wait for the lockstep turn.
    outcomes: Vec<Outcome>,
    /// The last outcome for each character that may be granted next. A bridge can be ahead of the world.
    early: BTreeMap<Id, Outcome>,
    /// The latest turns that the world and the bridge have called.
    turns: (Option<Round>, Option<Round>),
    /// The tick of the last turn that it has had.
    last_turn: Option<Tick>,
    schedule: Schedule,
    /// The characters whose offers the bridge wants, with what it was last sent.
    attended: BTreeMap<Id, Option<(Offers, DirectionStatus)>>,
    output: HostOutput,
    /// The characters that are being handed over.
    leaving: BTreeSet<Id>,
    warned: BTreeSet<String>,
    /// Whether the next lockstep turn is to save every mind.
    saves_all: bool,
}

#[derive(Clone)]
pub struct HostOptions {
    /// In real time, the most ticks for which a changed mind goes unsaved. `None` never saves one,
    /// in lockstep either, which suits a run that cannot crash apart from its world.
    pub checkpoint_ticks: Option<u64>,
    pub faculties: MakeFaculties,
}

#[derive(Debug, Clone, Default)]
pub struct HostOutput {
    pub to_world: Vec<HostToWorld>,
    pub to_bridge: Vec<HostToBridge>,
    /// For the operator.
    pub warnings: Vec<String>,
    /// How many agendas have been built and weighed.
    pub decisions: u64,
}

impl HostOutput {
    /// The minds that have failed, each with the reason.
    pub fn faults(&self) -> impl Iterator<Item = (&Id, &str)> {
        self.to_world.iter().filter_map(|message| match message {
            HostToWorld::Fault { pass, error } => Some((&pass.character, error.as_str())),
            _ => None,
        })
    }
}

/// A mind, with its lease and what the host has scheduled for it.
struct HostedMind {
    mind: Mind,
    pass: LeasePass,
    unsaved_changes: u32,
    /// The grant's last number and whether it was away, until the mind has caught up.
    catching_up: Option<(u64, bool)>,
    /// The command with no outcome yet, to resend if the bridge is lost.
    unanswered: Option<Box<Command>>,
    /// Its entries in the schedule.
    wake: Option<Due>,
    save: Option<Tick>,
}

impl Host {
    pub fn new(key: HostKey, options: HostOptions) -> Self {
        Self {
            key,
            options,
            world: None,
            minds: IndexMap::default(),
            now: Tick(0),
            position: Position(0),
            outcomes: Vec::new(),
            early: BTreeMap::new(),
            turns: (None, None),
            last_turn: None,
            schedule: Schedule::default(),
            attended: BTreeMap::new(),
            leaving: BTreeSet::new(),
            output: HostOutput::default(),
            warned: BTreeSet::new(),
            saves_all: false,
        }
    }

    pub fn is_lockstep(&self) -> bool {
        self.world.as_ref().is_some_and(|world| world.world_info.time_mode == TimeMode::Lockstep)
    }

    pub fn now(&self) -> Tick {
        self.now
    }

    pub fn mind(&self, character: &str) -> Option<&Mind> {
        self.minds.get(character).map(|hosted| &hosted.mind)
    }

    /// The first message on this host's link to the world. With nobody in `brings`, it asks for a share of the cast.
    pub fn hello(&self, name: String, bridge: String, brings: Vec<(Id, SpecJson)>) -> HostToWorld {
        let (takes, only) = (Vec::new(), Vec::new());
        HostToWorld::Hello(HostHello { name, key: self.key, bridge, brings, takes, only })
    }

    /// Takes in the messages that have arrived. Call [`Self::run`] before sending the world or the bridge anything.
    pub fn hear(&mut self, from_bridge: Vec<BridgeToHost>, from_world: Vec<WorldToHost>) {
        from_bridge.into_iter().for_each(|message| self.hear_bridge(message));
        self.hear_world_at_once(from_world);
    }

    fn hear_world(&mut self, message: WorldToHost) {
        match message {
            WorldToHost::WorldInfo(world_info) => {
                for id in self.minds.keys().cloned().collect::<Vec<_>>() {
                    self.unload(&id);
                }
                match self.world.as_mut().filter(|world| world.is_compiled_for(&world_info)) {
                    Some(world) => world.world_info = world_info,
                    None => {
                        self.world =
                            Some(WorldData::new(world_info, MindFormat::new(&(self.options.faculties)())))
                    }
                }
                // The story may have gone back to a saved time. A clock follows.
                self.now = Tick(0);
            }
            WorldToHost::Grant(grant) => self.accept_grant(grant),
            WorldToHost::Witnessed(_) | WorldToHost::Answer(_) => self.deliver(message),
            WorldToHost::CaughtUp => self.finish_catching_up(),
            WorldToHost::Gather => self.gather(),
            WorldToHost::Inspect(ticket, inquiry) => {
                let result = self.portrait(&inquiry);
                self.output.to_world.push(HostToWorld::Inspected(Inspected { ticket, result }));
            }
            WorldToHost::Revoke(character) => {
                // Any open turn has been abandoned, though the bridge may yet call it.
                self.turns.0 = None;
                self.unload(&character);
            }
            WorldToHost::HandOver(character) => {
                self.leaving.extend(self.minds.contains_key(&character).then_some(character))
            }
            WorldToHost::Clock { tick, position } => {
                self.reach(tick, position);
                self.output.to_world.extend((!self.is_lockstep()).then_some(HostToWorld::Reached(tick)));
            }
            WorldToHost::Turn(round) => {
                self.reach(round.tick, round.position);
                self.turns.0 = Some(round);
            }
        }
    }

    fn hear_bridge(&mut self, message: BridgeToHost) {
        match message {
            BridgeToHost::Welcome { .. } => {
                self.attended.clear();
                self.minds.values_mut().for_each(|hosted| hosted.mind.forget_percepts());
                let unanswered =
                    self.minds.values().filter_map(|hosted| hosted.unanswered.as_deref().cloned());
                self.output.to_bridge.extend(unanswered.map(HostToBridge::Command));
            }
            BridgeToHost::Outcome(outcome) => match self.minds.get(&outcome.character) {
                Some(hosted) if hosted.pass.epoch >= outcome.epoch => self.outcomes.push(outcome),
                _ => {
                    self.early.insert(outcome.character.clone(), outcome);
                }
            },
            BridgeToHost::Attend { character, attending: true } => {
                self.attended.insert(character, None);
            }
            BridgeToHost::Attend { character, attending: false } => {
                self.attended.remove(&character);
            }
            BridgeToHost::Percept { character, percept } => {
                let now = self.now;
                self.with_mind(&character, |mind| mind.feel(&percept, now));
            }
            BridgeToHost::Begun(character) => {
                self.schedule.uncommitted.remove(&character);
            }
            BridgeToHost::Turn(round) => self.turns.1 = Some(round),
        }
    }

    /// Lets the minds think, and returns what is to be sent.
    ///
    /// In lockstep, all that are due think once the world and the bridge have both called the turn. In real
    /// time, those that a player or a director waits for always think. Each other chore is done only if `may_do`
    /// allows it, and the rest keep their order for the next call.
    pub fn run(&mut self, mut may_do: impl FnMut(Chore) -> bool) -> HostOutput {
        let round = self.turns.0.filter(|_| self.turns.0 == self.turns.1);
        if round.is_some() || !self.is_lockstep() {
            self.pass_on_outcomes();
            self.hand_over();
            if round.is_some() {
                self.think_through(Due::Idle(self.now));
                self.save_turn();
            } else {
                self.think_through(Due::Called);
                while self.next_chore().is_some_and(&mut may_do) {
                    self.do_chore();
                }
            }
        }
        self.publish();
        if let Some(round) = round {
            (self.turns, self.last_turn) = ((None, None), Some(round.tick));
            self.output.to_bridge.push(HostToBridge::EndTurn(round));
            self.output.to_world.push(HostToWorld::EndTurn(round));
        }
        std::mem::take(&mut self.output)
    }

    /// How many minds the host holds.
    pub fn minds(&self) -> usize {
        self.minds.len()
    }

    fn reach(&mut self, tick: Tick, position: Position) {
        // A command may wait at the bridge for its driver, which is no sign that the world is behind.
        if tick > self.now {
            self.schedule.uncommitted.clear();
        }
        (self.now, self.position) = (self.now.max(tick), self.position.max(position));
    }

    fn accept_grant(&mut self, grant: Grant) {
        let pass = LeasePass { character: grant.character.clone(), epoch: grant.epoch, key: self.key };
        self.unload(&grant.character);
        self.outcomes.extend(self.early.remove(&grant.character));
        match self.load(&grant) {
            Ok(mind) => {
                // Never move the position back: the next checkpoint would be older than this one, and its
                // events would be replayed twice.
                self.reach(
                    self.now,
                    grant.checkpoint.map_or(self.position, |checkpoint| checkpoint.position),
                );
                let hosted = HostedMind {
                    mind,
                    pass,
                    unsaved_changes: 0,
                    catching_up: Some((grant.last_number, grant.was_away)),
                    unanswered: None,
                    wake: None,
                    save: None,
                };
                self.minds.insert(grant.character, Box::new(hosted));
            }
            Err(error) => self.report(pass, error),
        }
    }

    fn load(&mut self, grant: &Grant) -> Result<Mind, String> {
        let world = self.world.as_mut().ok_or("it was granted before the world was described")?;
        let (persona, world_info) = (world.persona(&grant.spec_json)?, &world.world_info);
        let mut mind = Mind::new(
            grant.character.clone(),
            world_info.definitions.clone(),
            persona,
            world_info.seed,
            (self.options.faculties)(),
        );
        if let Some(checkpoint) = &grant.checkpoint
            && !checkpoint.data.is_empty()
        {
            mind.restore(&checkpoint.data).map_err(|error| error.to_string())?;
        }
        mind.give(&grant.given);
        if world.world_info.time_mode != TimeMode::Lockstep || grant.was_away {
            mind.forget_command();
        }
        mind.share_annotations(|annotation| world.share(annotation));
        Ok(mind)
    }

    fn unload(&mut self, character: &Id) -> Option<Box<HostedMind>> {
        let hosted = self.minds.swap_remove(character)?;
        self.leaving.remove(character);
        if let Some(due) = hosted.wake {
            self.schedule.wakes.remove(&(due, character.clone()));
        }
        if let Some(tick) = hosted.save {
            self.schedule.saves.remove(&(tick, character.clone()));
        }
        Some(hosted)
    }

    fn finish_catching_up(&mut self) {
        let Some(time_mode) = self.world.as_ref().map(|world| world.world_info.time_mode) else { return };
        let caught_up =
            self.minds.iter_mut().filter_map(|(id, hosted)| Some((id.clone(), hosted.catching_up.take()?)));
        let now = self.now;
        for (id, (last_number, was_away)) in caught_up.collect::<Vec<_>>() {
            self.with_mind(&id, |mind| {
                mind.resume(last_number, time_mode == TimeMode::Lockstep && !was_away, now)
            });
        }
    }

    fn think(&mut self, character: &Id) {
        let now = self.now;
        let Some(pass) = self.minds.get(character).map(|hosted| hosted.pass.clone()) else { return };
        let thought = self.with_mind(character, |mind| {
            (mind.think(now, &pass), mind.take_questions(), mind.take_decisions())
        });
        let Some((command, questions, decisions)) = thought else { return };
        self.output.decisions += decisions;
        if command.is_none() && questions.is_empty() {
            return;
        }
        let Some(hosted) = self.minds.get_mut(character) else { return };
        self.output.to_world.extend(
            questions.into_iter().map(|question| HostToWorld::Ask { pass: hosted.pass.clone(), question }),
        );
        let Some(command) = command else { return };
        if command.note.len() > Command::MAX_NOTE_BYTES {
            return self.fault(
                character,
                format!("the steps that it has left take more than {} bytes", Command::MAX_NOTE_BYTES),
            );
        }
        // An earlier one is committed by now, and its outcome no longer matters to the mind.
        hosted.unanswered = Some(Box::new(command.clone()));
        self.schedule.uncommitted.insert(character.clone());
        self.output.to_bridge.push(HostToBridge::Command(command));
    }

    /// Every call into a mind comes through here, so that one that panics takes no other with it.
    fn with_mind<T>(&mut self, character: &Id, call: impl FnOnce(&mut Mind) -> T) -> Option<T> {
        let hosted = self.minds.get_mut(character)?;
        let result = match guarded(|| call(&mut hosted.mind)) {
            Ok(result) => result,
            Err(error) => {
                self.fault(character, error);
                return None;
            }
        };
        hosted.unsaved_changes = hosted.unsaved_changes.saturating_add(1);
        // The previous host has already reported the warnings from the events that are being replayed.
        let is_live = hosted.catching_up.is_none();
        let is_new = |warning: &String| {
            is_live && self.warned.len() < MAX_WARNINGS && self.warned.insert(warning.clone())
        };
        self.output.warnings.extend(hosted.mind.take_warnings().filter(is_new));
        if hosted.catching_up.is_some() {
            return Some(result);
        }
        let wake = hosted
            .mind
            .next_wake()
            .map(|wake| Due::after(hosted.wake, wake, || hosted.mind.is_waited_for(), self.now));
        if wake != hosted.wake {
            if let Some(due) = hosted.wake {
                self.schedule.wakes.remove(&(due, character.clone()));
            }
            self.schedule.wakes.extend(wake.map(|due| (due, character.clone())));
            hosted.wake = wake;
        }
        if let Some(period) = self.options.checkpoint_ticks {
            hosted.plan_save(character, period, self.now, &mut self.schedule);
        }
        Some(result)
    }

    fn fault(&mut self, character: &Id, error: String) {
        if let Some(hosted) = self.unload(character) {
            self.report(hosted.pass, error);
        }
    }

    fn report(&mut self, pass: LeasePass, mut error: String) {
        error.truncate(error.floor_char_boundary(1000));
        self.output.to_world.push(HostToWorld::Fault { pass, error });
    }
}

fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let said =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("it panicked: {}", said.unwrap_or("no reason given"))
    })
}
