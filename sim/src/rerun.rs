//! Runs minds again against a lockstep run's journal, so that any of its decisions can be explained.
//!
//! The world is not run. Each mind is given just what it was given then, and must do just what it did.

use std::collections::{BTreeMap, BTreeSet};

use troupe_body::Bridge;
use troupe_logic::Term;
use troupe_mind::faculty::{self, MakeFaculties};
use troupe_mind::{Host, HostOptions};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::{BridgeToWorld, HostToBridge, LinkId, WorldToBridge, WorldToHost};
use troupe_model::{Checkpoint, Command, Epoch, Grant, HostKey, Id, Round, Tick, TimeMode, Witnessed};
use troupe_world::{Entry, Playback, Record, State};

use crate::{Past, StoredError};

const KEY: HostKey = HostKey([0; 16]);
const LINK: LinkId = LinkId(0);

pub struct Rerun {
    /// The one whose mind is run, as it was asked for. With none, all are.
    only: Option<String>,
    faculties: MakeFaculties,
    playback: Playback,
    host: Host,
    /// What the world would have sent the host, which it hears at its next turn.
    to_host: Vec<WorldToHost>,
    bridge: Bridge,
    playing: BTreeSet<Id>,
    away: BTreeMap<Id, Away>,
    /// The entries since the minds' last turn, and that turn's tick.
    unseen: Vec<Entry>,
    turn: Option<Tick>,
}

/// Troupe's mind for a character that an outside one has taken.
#[derive(Default)]
struct Away {
    checkpoint: Option<Checkpoint>,
    /// What it will catch up with.
    missed: Vec<Witnessed>,
    /// It has been granted the character again.
    is_back: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RerunError {
    #[error("it was played in real time, where nothing can be run again")]
    RealTime,
    #[error(
        "at tick {tick} the mind of {character} does not do what it did then; the run may be another version's"
    )]
    Diverged { tick: Tick, character: Id },
    #[error("its journal ends before tick {0}")]
    EndsBefore(Tick),
    #[error(transparent)]
    Unreadable(#[from] StoredError),
}

impl Rerun {
    /// `only` is a character's id or name.
    pub fn new(only: Option<&str>) -> Self {
        Self::with_faculties(only, std::sync::Arc::new(faculty::standard))
    }

    pub fn with_faculties(only: Option<&str>, faculties: MakeFaculties) -> Self {
        Self {
            only: only.map(String::from),
            faculties: faculties.clone(),
            playback: Playback::new(State::default(), troupe_authoring::library()),
            host: Host::new(KEY, HostOptions { checkpoint_ticks: None, faculties }),
            to_host: Vec::new(),
            bridge: Bridge::default(),
            playing: BTreeSet::new(),
            away: BTreeMap::new(),
            unseen: Vec::new(),
            turn: None,
        }
    }

    /// The tick in which the minds have last had their turn.
    pub fn tick(&self) -> Option<Tick> {
        self.turn
    }

    /// Whether somebody of this name was in the cast by that tick.
    pub fn has_cast(&self, name: &str) -> bool {
        self.playback.character(name).is_ok()
    }

    /// Whether anybody who was asked for made an act in that tick.
    pub fn has_acted(&self) -> bool {
        self.unseen.iter().filter_map(Entry::receipt).any(|(character, _)| self.is_wanted(character))
    }

    fn is_wanted(&self, character: &Id) -> bool {
        self.only.as_ref().is_none_or(|name| self.playback.character(name).is_ok_and(|id| id == *character))
    }

    /// Runs the minds through their turn in `tick`. It takes only the entries that it needs, so a later call
    /// can go on with the rest.
    pub fn run_to(
        &mut self,
        tick: Tick,
        mut entries: impl Iterator<Item = Result<Entry, StoredError>>,
    ) -> Result<(), RerunError> {
        while self.turn < Some(tick) {
            self.feed(entries.next().ok_or(RerunError::EndsBefore(tick))??)?;
        }
        Ok(())
    }

    /// Takes the journal's next entry. True if that ends a tick, which has then been run.
    pub fn feed(&mut self, entry: Entry) -> Result<bool, RerunError> {
        let (tick, position) = match entry.record {
            _ if entry.wall_ms.is_some() => return Err(RerunError::RealTime),
            Record::Tick { turn: None, .. } => return Err(RerunError::RealTime),
            Record::Tick { turn: Some(position), .. } => (Tick(entry.tick.0.saturating_sub(1)), position),
            _ => {
                self.unseen.push(entry);
                return Ok(false);
            }
        };
        self.unseen.push(entry);
        let before = self.unseen.partition_point(|entry| entry.position <= position);
        let before: Vec<Entry> = self.unseen.drain(..before).collect();
        self.catch_up(&before);
        self.turn = Some(tick);
        let commands = self.take_turn(Round { tick, position });
        self.compare(tick, &commands).map(|()| true)
    }

    /// As the mind was at the end of its turn. The error is a sentence.
    pub fn portrait(&self, inquiry: &Inquiry) -> Result<Box<Portrait>, String> {
        let character = self.playback.character(&inquiry.character)?;
        if self.away.contains_key(&character) {
            return Err(format!(
                "\"{character}\" was then played by an outside mind, which only its own program can explain."
            ));
        } else if !self.playing.contains(&character) {
            return Err(format!("\"{character}\" was brought by a host, which kept its file."));
        }
        let inquiry = Inquiry { character: character.clone(), ..inquiry.clone() };
        self.playback.portray(inquiry, |inquiry| {
            let mut portrait = self.host.portrait(inquiry)?;
            add_outcome(&mut portrait, &self.unseen);
            Ok(portrait)
        })
    }

    /// What the minds remember at the end of their turn, for a goal such as `believes(Who, Claim)`.
    pub fn recall(&self, goal: &Term) -> Vec<Term> {
        self.host.recall(goal)
    }

    /// What a run needs to go on after this tick. `entries` are the journal so far.
    pub fn into_past(mut self, entries: Vec<Entry>) -> Past {
        let mut checkpoints = self.checkpoints();
        checkpoints.extend(self.away.into_iter().filter_map(|(id, away)| Some((id, away.checkpoint?))));
        let mut state = self.playback.state().clone();
        self.unseen.iter().for_each(|entry| state.apply(entry));
        Past { state, checkpoints, entries }
    }

    fn checkpoints(&mut self) -> BTreeMap<Id, Checkpoint> {
        self.playing.iter().filter_map(|id| Some((id.clone(), self.host.checkpoint(id)?.1))).collect()
    }

    /// Goes through what came between two turns. As in the world, a new pack or a change of mind deals
    /// everybody again from their checkpoints.
    fn catch_up(&mut self, entries: &[Entry]) {
        let mut is_recast = false;
        for entry in entries {
            is_recast |= self.playback.apply(entry);
            let Record::Grant { character, is_outside, .. } = &entry.record else { continue };
            if *is_outside && self.is_wanted(character) && !self.away.contains_key(character) {
                let checkpoint = self.host.checkpoint(character).map(|(_, checkpoint)| checkpoint);
                self.away.insert(character.clone(), Away { checkpoint, ..Away::default() });
            }
            if let Some(away) = self.away.get_mut(character) {
                (away.is_back, is_recast) = (!is_outside, true);
            }
        }
        if is_recast {
            self.recast();
        }
        for entry in entries {
            if !is_recast && let Some((character, receipt)) = entry.receipt() {
                self.tell_bridge(WorldToBridge::Receipt {
                    character: character.clone(),
                    epoch: Epoch(1),
                    receipt,
                });
            }
            let Some(event_record) = entry.event_record() else { continue };
            let witnessed = event_record.witnessed_by(|id| self.playing.contains(id));
            self.to_host.extend(witnessed.into_iter().map(WorldToHost::Witnessed));
            for (own, away) in &mut self.away {
                away.missed.extend(event_record.witnessed_by(|id| id == own));
            }
        }
        if is_recast {
            self.to_host.push(WorldToHost::CaughtUp);
        }
    }

    fn recast(&mut self) {
        let (mut checkpoints, world_info) =
            (self.checkpoints(), self.playback.world_info(TimeMode::Lockstep));
        self.host = Host::new(KEY, HostOptions { checkpoint_ticks: None, faculties: self.faculties.clone() });
        self.bridge = Bridge::default();
        self.to_host.push(WorldToHost::WorldInfo(world_info.clone()));
        self.tell_bridge(WorldToBridge::WorldInfo(world_info));
        // A first hello is never out of turn.
        let _ = self.bridge.hear_host(LINK, HostToBridge::Hello { key: KEY });
        let mut back: BTreeMap<Id, Away> = self.away.extract_if(.., |_, away| away.is_back).collect();
        let cast = self.playback.cast().filter(|id| self.is_wanted(id) && !self.away.contains_key(*id));
        let grants: Vec<_> = cast.filter_map(|id| self.playback.grant(id, KEY.id())).collect();
        self.playing = grants.iter().map(|(grant, _)| grant.character.clone()).collect();
        for (grant, lease) in grants {
            let (away, checkpoint) = (back.remove(&grant.character), checkpoints.remove(&grant.character));
            let grant = Grant { was_away: away.is_some(), ..grant };
            let Away { checkpoint, missed, .. } = away.unwrap_or(Away { checkpoint, ..Away::default() });
            self.to_host.push(WorldToHost::Grant(Grant { checkpoint, ..grant }));
            self.to_host.extend(missed.into_iter().map(WorldToHost::Witnessed));
            self.tell_bridge(WorldToBridge::Lease(lease));
        }
    }

    fn take_turn(&mut self, round: Round) -> Vec<Command> {
        let answers = self.playback.answers(|id| self.playing.contains(id));
        self.to_host.extend(answers.into_iter().map(WorldToHost::Answer).chain([WorldToHost::Turn(round)]));
        self.tell_bridge(WorldToBridge::Turn(round));
        let from_bridge = self.bridge.take_output().to_hosts.into_iter().map(|(_, message)| message);
        self.host.hear(from_bridge.collect(), std::mem::take(&mut self.to_host));
        for message in self.host.run(|_| true).to_bridge {
            // Whatever a bridge would not take shows as an act that is missing.
            let _ = self.bridge.hear_host(LINK, message);
        }
        let output = self.bridge.take_output();
        self.host.hear(output.to_hosts.into_iter().map(|(_, message)| message).collect(), Vec::new());
        let acts = output.to_world.into_iter().filter_map(|message| match message {
            BridgeToWorld::Act(act) => Some(act.command),
            _ => None,
        });
        acts.collect()
    }

    /// A note holds all that an act changes in its mind, so minds that agree on it have chosen alike.
    fn compare(&self, tick: Tick, commands: &[Command]) -> Result<(), RerunError> {
        let answered: BTreeMap<&Id, &Entry> =
            self.unseen.iter().filter_map(|entry| Some((entry.receipt()?.0, entry))).collect();
        let commanded: BTreeMap<&Id, &Command> =
            commands.iter().map(|command| (&command.pass.character, command)).collect();
        let agrees = |id: &&Id| match (answered.get(id).map(|entry| &entry.record), commanded.get(id)) {
            (Some(Record::Event(done)), Some(command)) => done
                .own
                .as_ref()
                .is_some_and(|own| (own.number, &own.note) == (command.number, &command.note)),
            (Some(Record::Refusal { number, act, .. }), Some(command)) => {
                (*number, act) == (command.number, &command.act)
            }
            (answered, commanded) => answered.is_none() && commanded.is_none(),
        };
        self.playing
            .iter()
            .find(|id| !agrees(id))
            .map_or(Ok(()), |id| Err(RerunError::Diverged { tick, character: id.clone() }))
    }

    fn tell_bridge(&mut self, message: WorldToBridge) {
        // Bodies that cannot be read make no acts, which is then reported.
        let _ = self.bridge.hear_world(message, 0);
    }
}

/// Adds how this turn's act came out, which the mind has yet to learn. `unseen` are the entries since its turn.
pub(crate) fn add_outcome<'a>(portrait: &mut Portrait, unseen: impl IntoIterator<Item = &'a Entry>) {
    let entry =
        unseen.into_iter().find(|entry| entry.receipt().is_some_and(|(who, _)| *who == portrait.character));
    if let Some((entry, decision)) = entry.zip(portrait.decisions.last_mut()) {
        match &entry.record {
            Record::Event(done) => {
                (decision.position, decision.text) = (Some(entry.position), Some(done.event.text.clone()))
            }
            Record::Refusal { reason, .. } => decision.refusal = Some(reason.clone()),
            _ => {}
        }
    }
}
