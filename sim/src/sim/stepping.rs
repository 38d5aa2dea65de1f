//! Plays a lockstep story one tick at a time, for a program that looks at it between ticks.

use std::collections::BTreeMap;

use troupe_mind::Host;
use troupe_model::protocol::WorldToHost;
use troupe_model::{Checkpoint, Id, Position, Tick};

use super::{Party, Sim};

impl Sim {
    /// Stops when the next tick has opened, before Troupe's minds have been given anything of the last.
    pub(crate) fn play_tick(&mut self) -> Result<(), String> {
        let tick = self.world.state().tick;
        self.run_until(|sim| sim.world.state().tick > tick)?;
        // Nobody can be dealt again in such a run, so nobody has to catch up.
        self.journal = Vec::new();
        Ok(())
    }

    /// Deals the cast of a stored story. Returns a copy of the minds as they were at `tick`, having `seen` that much,
    /// and why any of them is missing.
    pub(crate) fn deal(&mut self, tick: Tick, seen: Position) -> (Host, Option<String>) {
        // Whatever stops it here stops the next tick too, which reports it.
        let _ = self.run_until(|sim| {
            sim.hosts[0].from_world.iter().any(|message| matches!(message, WorldToHost::Clock { .. }))
        });
        let is_earlier = |message: &&WorldToHost| match message {
            WorldToHost::Witnessed(witnessed) => witnessed.event.position <= seen,
            WorldToHost::Answer(_) | WorldToHost::Turn(_) | WorldToHost::Clock { .. } => false,
            _ => true,
        };
        let earlier = self.hosts[0].from_world.iter().filter(is_earlier).cloned();
        let mut minds = self.hosts[0].core.clone();
        minds.hear(Vec::new(), earlier.chain([WorldToHost::Clock { tick, position: seen }]).collect());
        let fault = minds
            .run(|_| false)
            .faults()
            .next()
            .map(|(id, why)| format!("the mind of {id} cannot be loaded: {why}"));
        (minds, fault)
    }

    /// Every mind as it was at its last turn.
    pub(crate) fn checkpoints(&self) -> Result<BTreeMap<Id, Checkpoint>, String> {
        let (mut checkpoints, host) = (self.checkpoints.clone(), &self.hosts[0].core);
        for id in self.world.cast() {
            checkpoints.extend(host.saved(id).transpose()?.map(|checkpoint| (id.clone(), checkpoint)));
        }
        Ok(checkpoints)
    }

    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<(), String> {
        loop {
            if let Some(fault) = &self.fault {
                return Err(fault.clone());
            }
            let mut is_busy = self.run(Party::World) | self.run(Party::Bridge);
            let is_done = is_done(self);
            is_busy |= self.run_outside_host(is_done);
            if is_done {
                return Ok(());
            } else if !(self.run(Party::Host(0)) || is_busy) {
                return Err(format!("it waits for {}", self.world.status().waiting_for.join(", ")));
            }
        }
    }
}
