//! Commands in, acts out, and one outcome for each.

use troupe_model::protocol::{BridgeToHost, BridgeToWorld, CloseReason, LinkId};
use troupe_model::{
    Act, Command, Ending, Epoch, Id, Lease, Outcome, Position, Receipt, Tick, TimeMode, Verdict,
};

use super::Bridge;
use super::attempts::Route;
use crate::Body;

/// The most commands that one host may have waiting for their leases.
const MAX_EARLY: usize = 65_536;

/// One character's body.
#[derive(Clone)]
pub(super) struct Embodiment {
    pub lease: Lease,
    pub activity: Activity,
    /// A mind can see its act committed, and command again, before the receipt has come here.
    next: Option<(LinkId, Box<Command>)>,
    /// Whether the world has been told that a driver has its act, and so waits to hear that it has ended.
    is_driven: bool,
}

impl Embodiment {
    /// What the world must be told when the body's act ends, if anything.
    fn finish(&mut self) -> Option<BridgeToWorld> {
        std::mem::take(&mut self.is_driven).then(|| BridgeToWorld::Finished(self.lease.character.clone()))
    }
}

#[derive(Clone)]
pub(super) enum Activity {
    Nothing,
    /// Its act has gone to the world. The command is kept in case it must go again.
    Submitted {
        command: Box<Command>,
        /// If only its beginning has gone, the act itself.
        attempt: Option<Box<Act>>,
    },
    /// `until` is `None` while a performance holds it.
    Busy {
        number: u64,
        position: Position,
        until: Option<u64>,
    },
}

impl Bridge {
    /// Acts with no receipt wait for their leases to come again, and then go again.
    pub(super) fn lose_bodies(&mut self) {
        self.ends.clear();
        for (character, embodiment) in std::mem::take(&mut self.embodiments) {
            self.renderers.abort(&character);
            if let Some((_, next)) = &embodiment.next {
                self.tell(&embodiment.lease, next.number, Position(0), Ending::Fenced);
            }
            match embodiment.activity {
                Activity::Submitted { command, .. } => {
                    if let Some(host) = self.hosts.values_mut().find(|host| host.id == embodiment.lease.host)
                    {
                        host.early.insert(character, *command);
                    }
                }
                Activity::Busy { number, position, .. } => {
                    self.tell(&embodiment.lease, number, position, Ending::CutShort)
                }
                Activity::Nothing => {}
            }
        }
    }

    pub(super) fn has_submitted(&self, character: &Id) -> bool {
        self.embodiments
            .get(character)
            .is_some_and(|embodiment| matches!(embodiment.activity, Activity::Submitted { .. }))
    }

    pub(super) fn hear_receipt(&mut self, character: &Id, epoch: Epoch, receipt: Receipt) {
        let handed = |embodiment: &Embodiment| matches!(&embodiment.activity, Activity::Submitted { command, .. } if command.number == receipt.number);
        if self
            .embodiments
            .get(character)
            .is_some_and(|embodiment| embodiment.lease.epoch == epoch && handed(embodiment))
        {
            self.receive(character, receipt);
            if let Some((link, next)) =
                self.embodiments.get_mut(character).and_then(|embodiment| embodiment.next.take())
            {
                // It has its lease, so the limit on early commands does not apply.
                let _ = self.command(link, *next);
            }
        }
    }

    /// Lets go the bodies whose performances have ended.
    pub(super) fn release_bodies(&mut self) {
        for (character, ended, release) in std::mem::take(&mut self.renderers.output.releases) {
            match (self.embodiments.get_mut(&character).map(|embodiment| &mut embodiment.activity), release) {
                (Some(Activity::Busy { position, until: until @ None, .. }), _) if *position == ended => {
                    self.ends.insert((*until.insert(self.clock.story_ms()), character));
                }
                (_, release) => self.settle_attempt(&character, release),
            }
        }
    }

    pub(super) fn tell_host_of(&mut self, character: &Id, message: BridgeToHost) {
        let holder = self.embodiments.get(character).map(|embodiment| embodiment.lease.host);
        if let Some((link, _)) = self.hosts.iter().find(|(_, host)| Some(host.id) == holder) {
            self.output.to_hosts.push((*link, message));
        }
    }

    pub(super) fn embody(&mut self, mut lease: Lease) {
        let character = lease.character.clone();
        self.disembody(&character);
        if self.driverless.remove(&character).is_some() || lease.is_driven {
            self.await_drivers([character.clone()]);
        }
        let (last, host) = (lease.last.take(), lease.host);
        self.embodiments.insert(
            character.clone(),
            Embodiment { lease, activity: Activity::Nothing, next: None, is_driven: false },
        );
        self.introduce(&character);
        // A mind resumed in lockstep may still be waiting for this outcome, at its proper tick.
        if let Some(receipt) = last.filter(|_| self.is_lockstep()) {
            self.receive(&character, receipt);
        }
        let mut holders = self.hosts.iter_mut().filter(|(_, other)| other.id == host);
        if let Some((link, command)) =
            holders.find_map(|(link, host)| Some((*link, host.early.remove(&character)?)))
        {
            // It was within the limit when it came.
            let _ = self.command(link, command);
        }
    }

    pub(super) fn disembody(&mut self, character: &Id) {
        if self.directors.attends(character) {
            self.attend(character.clone(), false);
        }
        let Some(Embodiment { lease, activity, next, .. }) = self.embodiments.remove(character) else {
            return;
        };
        self.renderers.abort(character);
        if let Some((_, next)) = next {
            self.tell(&lease, next.number, Position(0), Ending::Fenced);
        }
        match activity {
            Activity::Submitted { command, .. } => {
                self.tell(&lease, command.number, Position(0), Ending::Fenced)
            }
            Activity::Busy { number, position, until } => {
                until.map(|until| self.ends.remove(&(until, character.clone())));
                self.tell(&lease, number, position, Ending::CutShort);
            }
            Activity::Nothing => {}
        }
    }

    /// Tries again every command that had to wait.
    pub(super) fn retry_early(&mut self) {
        let hosts = self.hosts.iter_mut();
        let early = hosts.flat_map(|(link, host)| {
            std::mem::take(&mut host.early).into_values().map(|command| (*link, command))
        });
        for (link, command) in early.collect::<Vec<_>>() {
            // It was within the limit when it came.
            let _ = self.command(link, command);
        }
    }

    pub(super) fn command(&mut self, link: LinkId, command: Command) -> Result<(), CloseReason> {
        let route = self.route(&command);
        let Some(host) = self.hosts.get_mut(&link) else { return Ok(()) };
        let (character, epoch, number) = (command.pass.character.clone(), command.pass.epoch, command.number);
        let lease = self
            .embodiments
            .get_mut(&character)
            .filter(|embodiment| embodiment.lease.epoch >= epoch && route != Route::Wait);
        let (Some(embodiment), Some((info, bodies))) = (lease, &self.world) else {
            if host.early.len() >= MAX_EARLY {
                return Err(CloseReason::Invalid(format!(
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
        let refusal = match embodiment.activity {
            _ if (embodiment.lease.epoch, embodiment.lease.host) != (epoch, host.id)
                || command.pass.key != host.key =>
            {
                Ending::Fenced
            }
            // A resend: its one outcome is still to come.
            Activity::Submitted { command: ref handed, .. } if handed.number == number => return Ok(()),
            Activity::Busy { number: busy, .. } if busy == number => return Ok(()),
            Activity::Submitted { .. }
                if info.time_mode != TimeMode::Lockstep
                    && embodiment.next.as_ref().is_none_or(|(_, next)| next.number == number) =>
            {
                embodiment.next = Some((link, Box::new(command)));
                return Ok(());
            }
            Activity::Submitted { .. } => Ending::Refused("The last command is not yet committed.".into()),
            Activity::Busy { .. } | Activity::Nothing => {
                let plain = Body::default();
                let body = bodies.get(&embodiment.lease.body).unwrap_or(&plain);
                let is_driven = route == Route::Act && self.renderers.driver_of(&character).is_some();
                let act = Act { is_driven, ..body.act(&info.definitions, command.clone()) };
                self.output.to_world.extend(embodiment.finish());
                embodiment.is_driven = is_driven;
                let attempt = (route == Route::Attempt).then(|| Box::new(act.clone()));
                self.output.to_world.push(match route {
                    Route::Act => BridgeToWorld::Act(act),
                    Route::Attempt => BridgeToWorld::Attempt(act),
                    Route::Wait | Route::Fail => {
                        BridgeToWorld::Failed { act, reason: Verdict::DRIVERLESS.into() }
                    }
                });
                self.renderers.moods.insert(character.clone(), command.mood.clone());
                if let Activity::Busy { number, position, until } = std::mem::replace(
                    &mut embodiment.activity,
                    Activity::Submitted { command: Box::new(command), attempt },
                ) {
                    until.map(|until| self.ends.remove(&(until, character.clone())));
                    self.renderers.abort(&character);
                    self.answer(link, character, epoch, number, position, Ending::CutShort);
                }
                return Ok(());
            }
        };
        self.answer(link, character, epoch, number, Position(0), refusal);
        Ok(())
    }

    fn receive(&mut self, character: &Id, receipt: Receipt) {
        let (Some(embodiment), Some((info, _))) = (self.embodiments.get_mut(character), &self.world) else {
            return;
        };
        let Receipt { number, position, tick, verdict } = receipt;
        let ending = match verdict {
            Verdict::Done { duration_ms } => {
                let until = match info.time_mode {
                    TimeMode::Lockstep => tick.0 * Tick::MS + u64::from(duration_ms).max(1),
                    TimeMode::RealTime { tick_ms } => {
                        self.clock.story_ms() + u64::from(duration_ms) * u64::from(tick_ms) / Tick::MS
                    }
                };
                let until = Some(until).filter(|_| !self.renderers.holds(character, position));
                embodiment.activity = Activity::Busy { number, position, until };
                self.ends.extend(until.map(|until| (until, character.clone())));
                return;
            }
            Verdict::Refused(reason) => Ending::Refused(reason),
            Verdict::Fenced => Ending::Fenced,
        };
        (embodiment.activity, embodiment.is_driven) = (Activity::Nothing, false);
        let lease = embodiment.lease.clone();
        self.tell(&lease, number, position, ending);
    }

    pub(super) fn finish_until(&mut self, now_ms: u64) {
        while let Some((_, character)) = self.ends.first().filter(|(until, _)| *until <= now_ms).cloned() {
            self.ends.pop_first();
            let Some(embodiment) = self.embodiments.get_mut(&character) else { continue };
            if let Activity::Busy { number, position, .. } =
                std::mem::replace(&mut embodiment.activity, Activity::Nothing)
            {
                self.output.to_world.extend(embodiment.finish());
                let lease = embodiment.lease.clone();
                self.tell(&lease, number, position, Ending::Finished);
            }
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
