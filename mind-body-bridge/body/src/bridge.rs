//! Commands in, acts out, and one outcome for each.

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, DirectorToBridge, Dismissal, HostToBridge, LinkId,
    WorldToBridge,
};
use troupe_model::{
    Command, Ending, Epoch, HostId, HostKey, Id, Lease, Outcome, Pace, Position, Primer, Receipt, Round,
    Tick, Verdict,
};

use crate::directors::Directors;
use crate::scene::Spectating;
use crate::{Bodies, Body};

/// The most commands that one host may have waiting for their leases.
const MAX_EARLY: usize = 65_536;

/// Time is an argument: milliseconds from any fixed start. Lockstep keeps its own and ignores it.
pub struct Bridge {
    name: String,
    /// `None` while the world is away.
    primed: Option<(Primer, Bodies)>,
    hosts: BTreeMap<LinkId, Host>,
    puppets: BTreeMap<Id, Puppet>,
    /// When each busy body will be free.
    ends: BTreeSet<(u64, Id)>,
    /// The open lockstep turn, and the hosts that have yet to end it.
    turn: Option<(Round, BTreeSet<HostId>)>,
    spectating: Spectating,
    directors: Directors,
    output: BridgeOutput,
}

#[derive(Debug, Default)]
pub struct BridgeOutput {
    pub to_world: Vec<BridgeToWorld>,
    pub to_hosts: Vec<(LinkId, BridgeToHost)>,
    /// After an error the link is to be ended.
    pub to_directors: Vec<(LinkId, Result<BridgeToDirector, Dismissal>)>,
}

struct Host {
    key: HostKey,
    id: HostId,
    /// Commands that came before their leases did.
    early: BTreeMap<Id, Command>,
}

/// One character's body.
struct Puppet {
    lease: Lease,
    doing: Doing,
    /// A mind can see its act committed, and command again, before the receipt has come here.
    next: Option<(LinkId, Box<Command>)>,
}

enum Doing {
    Nothing,
    /// Its act has gone to the world. It is kept in case it must go again.
    Handing(Box<Command>),
    Busy {
        number: u64,
        position: Position,
        until: u64,
    },
}

impl Bridge {
    pub fn new(name: String) -> Self {
        let (hosts, puppets, ends, spectating, directors, output) = Default::default();
        Self { name, primed: None, hosts, puppets, ends, turn: None, spectating, directors, output }
    }

    pub fn take_output(&mut self) -> BridgeOutput {
        let directed = std::mem::take(&mut self.directors.output);
        self.output.to_world.extend(directed.cues.into_iter().map(BridgeToWorld::Direct));
        directed.attention.into_iter().for_each(|(character, attending)| self.attend(character, attending));
        BridgeOutput { to_directors: directed.messages, ..std::mem::take(&mut self.output) }
    }

    /// What to send first on each new link to the world.
    pub fn hello(&self) -> BridgeToWorld {
        BridgeToWorld::Hello { name: self.name.clone() }
    }

    /// Leases must be heard of again. Acts with no receipt wait for them, and then go again.
    pub fn lose_world(&mut self) {
        (self.primed, self.turn) = (None, None);
        self.spectating = Spectating::Unasked;
        self.directors.lose_world();
        self.output.to_world.clear();
        self.ends.clear();
        for (character, puppet) in std::mem::take(&mut self.puppets) {
            if let Some((_, next)) = &puppet.next {
                self.tell(&puppet.lease, next.number, Position(0), Ending::Fenced);
            }
            match puppet.doing {
                Doing::Handing(command) => {
                    let host = self.hosts.values_mut().find(|host| host.id == puppet.lease.host);
                    host.into_iter()
                        .for_each(|host| drop(host.early.insert(character.clone(), (*command).clone())));
                }
                Doing::Busy { number, position, .. } => {
                    self.tell(&puppet.lease, number, position, Ending::CutShort)
                }
                Doing::Nothing => {}
            }
        }
    }

    pub fn lose_host(&mut self, link: LinkId) {
        self.hosts.remove(&link);
    }

    /// The error is a primer that cannot be used.
    pub fn hear_world(&mut self, message: WorldToBridge, now_ms: u64) -> Result<(), serde_json::Error> {
        match message {
            WorldToBridge::Primer(primer) => {
                self.primed = Some((primer.clone(), serde_json::from_str(&primer.bodies.0)?))
            }
            WorldToBridge::Lease(lease) => self.embody(lease),
            WorldToBridge::Revoke(character) => self.disembody(&character),
            WorldToBridge::Receipt { character, epoch, receipt } => {
                let handed = |puppet: &Puppet| matches!(&puppet.doing, Doing::Handing(command) if command.number == receipt.number);
                if self
                    .puppets
                    .get(&character)
                    .is_some_and(|puppet| puppet.lease.epoch == epoch && handed(puppet))
                {
                    self.receive(&character, receipt, now_ms);
                    if let Some((link, next)) =
                        self.puppets.get_mut(&character).and_then(|puppet| puppet.next.take())
                    {
                        // It has its lease, so the limit on early commands does not apply.
                        let _ = self.command(link, *next);
                    }
                }
            }
            WorldToBridge::Turn(round) => self.open_turn(round),
            WorldToBridge::Directed { ticket, result } => {
                self.directors.hear_directed(ticket, result, now_ms)
            }
            WorldToBridge::Facts { facts, last } => self.spectating.load(facts, last),
            WorldToBridge::Shown(shown) => {
                self.spectating.change(&shown.changes);
                let links =
                    self.spectating.scene().map(|scene| self.directors.witnesses(scene, &shown.event));
                let story =
                    || Ok(BridgeToDirector::Story { tick: shown.event.tick, text: shown.event.text.clone() });
                self.directors
                    .output
                    .messages
                    .extend(links.into_iter().flatten().map(|link| (link, story())));
            }
        }
        self.let_in();
        Ok(())
    }

    /// After an error the link is to be ended.
    pub fn hear_director(&mut self, link: LinkId, message: DirectorToBridge) -> Result<(), Dismissal> {
        self.directors.hear(link, message).map(|()| self.let_in())
    }

    /// Whether all that this director has sent has had its answer.
    pub fn has_answered(&self, director: LinkId) -> bool {
        self.directors.is_answered(director)
    }

    pub fn lose_director(&mut self, link: LinkId) {
        self.directors.lose(link);
    }

    fn let_in(&mut self) {
        match (&self.primed, &self.spectating) {
            (Some(_), Spectating::Unasked) if !self.directors.is_empty() => {
                self.spectating = Spectating::Loading(Vec::new());
                self.output.to_world.push(BridgeToWorld::Spectate);
            }
            (Some((primer, _)), Spectating::Current(scene)) => self.directors.welcome(scene, &primer.lore),
            _ => {}
        }
    }

    fn attend(&mut self, character: Id, attending: bool) {
        let holder = self.puppets.get(&character).map(|puppet| puppet.lease.host);
        if let Some((link, _)) = self.hosts.iter().find(|(_, host)| Some(host.id) == holder) {
            self.output.to_hosts.push((*link, BridgeToHost::Attend { character, attending }));
        }
    }

    /// After an error the link is to be ended.
    pub fn hear_host(&mut self, link: LinkId, message: HostToBridge) -> Result<(), Dismissal> {
        match (message, self.hosts.get(&link).map(|host| host.id)) {
            (HostToBridge::Hello { key }, None) => {
                // A host that reconnects may do so before its old link is seen to be dead.
                self.hosts.retain(|_, host| host.key != key);
                self.hosts.insert(link, Host { key, id: key.id(), early: BTreeMap::new() });
                self.output.to_hosts.push((link, BridgeToHost::Welcome { bridge: self.name.clone() }));
                let held = self
                    .puppets
                    .iter()
                    .filter(|(id, puppet)| puppet.lease.host == key.id() && self.directors.attends(id));
                held.map(|(id, _)| id.clone())
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|id| self.attend(id, true));
            }
            (HostToBridge::Command(command), Some(_)) => return self.command(link, command),
            (HostToBridge::Offers { character, offers, heed }, Some(host)) => {
                if self.puppets.get(&character).is_some_and(|puppet| puppet.lease.host == host) {
                    self.directors.hear_mind(character, offers, heed);
                }
            }
            (HostToBridge::EndTurn(round), Some(host)) => {
                if let Some((_, awaited)) = self.turn.as_mut().filter(|(open, _)| *open == round) {
                    awaited.remove(&host);
                }
                self.close_turn_if_done();
            }
            _ => return Err(Dismissal::Invalid("a stream has one hello, and it comes first".into())),
        }
        Ok(())
    }

    /// When [`Self::wake`] next has something to do.
    pub fn next_wake_ms(&self) -> Option<u64> {
        let end = self.ends.first().map(|(until, _)| *until).filter(|_| !self.is_lockstep());
        end.into_iter().chain(self.directors.next_wake_ms()).min()
    }

    /// Ends the commands whose time is up, and answers directors. Call it after each batch of messages.
    pub fn wake(&mut self, now_ms: u64) {
        self.directors.answer(now_ms);
        if !self.is_lockstep() {
            self.finish_until(now_ms);
        }
    }

    fn is_lockstep(&self) -> bool {
        self.primed.as_ref().is_some_and(|(primer, _)| primer.pace == Pace::Lockstep)
    }

    fn embody(&mut self, mut lease: Lease) {
        let character = lease.character.clone();
        self.disembody(&character);
        let (last, host) = (lease.last.take(), lease.host);
        self.puppets.insert(character.clone(), Puppet { lease, doing: Doing::Nothing, next: None });
        if self.directors.attends(&character) {
            self.attend(character.clone(), true);
        }
        // A mind resumed in lockstep may still be waiting for this outcome, at its proper tick.
        if let Some(receipt) = last.filter(|_| self.is_lockstep()) {
            self.receive(&character, receipt, 0);
        }
        let mut holders = self.hosts.iter_mut().filter(|(_, other)| other.id == host);
        if let Some((link, command)) =
            holders.find_map(|(link, host)| Some((*link, host.early.remove(&character)?)))
        {
            // It was within the limit when it came.
            let _ = self.command(link, command);
        }
    }

    fn disembody(&mut self, character: &Id) {
        if self.directors.attends(character) {
            self.attend(character.clone(), false);
        }
        let Some(Puppet { lease, doing, next }) = self.puppets.remove(character) else { return };
        if let Some((_, next)) = next {
            self.tell(&lease, next.number, Position(0), Ending::Fenced);
        }
        match doing {
            Doing::Handing(command) => self.tell(&lease, command.number, Position(0), Ending::Fenced),
            Doing::Busy { number, position, until } => {
                self.ends.remove(&(until, character.clone()));
                self.tell(&lease, number, position, Ending::CutShort);
            }
            Doing::Nothing => {}
        }
    }

    fn command(&mut self, link: LinkId, command: Command) -> Result<(), Dismissal> {
        let Some(host) = self.hosts.get_mut(&link) else { return Ok(()) };
        let (character, epoch, number) = (command.pass.character.clone(), command.pass.epoch, command.number);
        let lease = self.puppets.get_mut(&character).filter(|puppet| puppet.lease.epoch >= epoch);
        let (Some(puppet), Some((primer, bodies))) = (lease, &self.primed) else {
            if host.early.len() >= MAX_EARLY {
                return Err(Dismissal::Invalid(format!(
                    "more than {MAX_EARLY} commands are for characters with no lease here"
                )));
            }
            if let Some(old) =
                host.early.insert(character.clone(), command).filter(|old| old.number != number)
            {
                self.answer(link, character, old.pass.epoch, old.number, Position(0), Ending::Fenced);
            }
            return Ok(());
        };
        let refusal = match puppet.doing {
            _ if (puppet.lease.epoch, puppet.lease.host) != (epoch, host.id)
                || command.pass.key != host.key =>
            {
                Ending::Fenced
            }
            // A resend: its one outcome is still to come.
            Doing::Handing(ref handed) if handed.number == number => return Ok(()),
            Doing::Busy { number: busy, .. } if busy == number => return Ok(()),
            Doing::Handing(_)
                if primer.pace != Pace::Lockstep
                    && puppet.next.as_ref().is_none_or(|(_, next)| next.number == number) =>
            {
                puppet.next = Some((link, Box::new(command)));
                return Ok(());
            }
            Doing::Handing(_) => Ending::Refused("The last command is not yet committed.".into()),
            Doing::Busy { .. } | Doing::Nothing => {
                let plain = Body::default();
                let act = bodies.get(&puppet.lease.body).unwrap_or(&plain).act(&primer.lore, command.clone());
                self.output.to_world.push(BridgeToWorld::Act(act));
                if let Doing::Busy { number, position, until } =
                    std::mem::replace(&mut puppet.doing, Doing::Handing(Box::new(command)))
                {
                    self.ends.remove(&(until, character.clone()));
                    self.answer(link, character, epoch, number, position, Ending::CutShort);
                }
                return Ok(());
            }
        };
        self.answer(link, character, epoch, number, Position(0), refusal);
        Ok(())
    }

    fn receive(&mut self, character: &Id, receipt: Receipt, now_ms: u64) {
        let (Some(puppet), Some((primer, _))) = (self.puppets.get_mut(character), &self.primed) else {
            return;
        };
        let Receipt { number, position, tick, verdict } = receipt;
        let ending = match verdict {
            Verdict::Done { duration_ms } => {
                let until = match primer.pace {
                    Pace::Lockstep => tick.0 * Tick::MS + u64::from(duration_ms).max(1),
                    Pace::RealTime { tick_ms } => {
                        now_ms + u64::from(duration_ms) * u64::from(tick_ms) / Tick::MS
                    }
                };
                puppet.doing = Doing::Busy { number, position, until };
                self.ends.insert((until, character.clone()));
                return;
            }
            Verdict::Refused(reason) => Ending::Refused(reason),
            Verdict::Fenced => Ending::Fenced,
        };
        puppet.doing = Doing::Nothing;
        let lease = puppet.lease.clone();
        self.tell(&lease, number, position, ending);
    }

    fn finish_until(&mut self, now_ms: u64) {
        while let Some((_, character)) = self.ends.first().filter(|(until, _)| *until <= now_ms).cloned() {
            self.ends.pop_first();
            let Some(puppet) = self.puppets.get_mut(&character) else { continue };
            if let Doing::Busy { number, position, .. } = std::mem::replace(&mut puppet.doing, Doing::Nothing)
            {
                let lease = puppet.lease.clone();
                self.tell(&lease, number, position, Ending::Finished);
            }
        }
    }

    fn open_turn(&mut self, round: Round) {
        self.finish_until(round.tick.0 * Tick::MS);
        let awaited: BTreeSet<HostId> = self.puppets.values().map(|puppet| puppet.lease.host).collect();
        let links = self.hosts.iter().filter(|(_, host)| awaited.contains(&host.id));
        self.output.to_hosts.extend(links.map(|(link, _)| (*link, BridgeToHost::Turn(round))));
        self.turn = Some((round, awaited));
        self.close_turn_if_done();
    }

    fn close_turn_if_done(&mut self) {
        if let Some((round, _)) = self.turn.take_if(|(_, awaited)| awaited.is_empty()) {
            self.output.to_world.push(BridgeToWorld::EndTurn(round));
        }
    }

    /// An outcome for a host that is away is dropped. It resends, and the world's receipt answers.
    fn tell(&mut self, lease: &Lease, number: u64, position: Position, ending: Ending) {
        if let Some((link, _)) = self.hosts.iter().find(|(_, host)| host.id == lease.host) {
            self.answer(*link, lease.character.clone(), lease.epoch, number, position, ending);
        }
    }

    fn answer(
        &mut self,
        link: LinkId,
        character: Id,
        epoch: Epoch,
        number: u64,
        position: Position,
        ending: Ending,
    ) {
        self.output
            .to_hosts
            .push((link, BridgeToHost::Outcome(Outcome { character, epoch, number, position, ending })));
    }
}
