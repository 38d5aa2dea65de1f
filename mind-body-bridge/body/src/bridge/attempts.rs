//! Settles attempts, and holds them back for a character whose driver has gone.

use troupe_model::protocol::{BridgeToHost, BridgeToWorld};
use troupe_model::text::clean;
use troupe_model::{Act, Command, Id, Percept, Verdict};

use super::Bridge;
use super::commands::{Activity, Embodiment};
use crate::renderers::Release;

/// How long a mind keeps in mind a way that its body could not take.
const BLOCKED_TICKS: u32 = 60;

/// How long a character whose driver has gone waits for another, before it acts without one.
const DRIVER_PATIENCE_MS: u64 = 30_000;

/// How a command goes to the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Act,
    Attempt,
    /// It waits for a driver, since an attempt that went ahead without one would pass through walls.
    Wait,
    /// It has waited in vain.
    Fail,
}

impl Bridge {
    pub(super) fn route(&self, command: &Command) -> Route {
        let character = &command.pass.character;
        let is_attempted = self.embodiments.get(character).zip(self.world.as_ref()).is_some_and(
            |(embodiment, (info, bodies))| {
                bodies
                    .get(&embodiment.lease.body)
                    .is_some_and(|body| body.attempts(&info.definitions, &command.act))
            },
        );
        match self.driverless.get(character) {
            _ if !is_attempted || self.is_lockstep() => Route::Act,
            _ if self.renderers.has_waiting_driver() => Route::Wait,
            _ if self.renderers.attempter_of(character).is_some() => Route::Attempt,
            Some(until) if *until > self.clock.story_ms() => Route::Wait,
            Some(_) => Route::Fail,
            None => Route::Act,
        }
    }

    /// The characters here whose attempts have a driver.
    pub(super) fn driven(&self) -> Vec<Id> {
        self.embodiments.keys().filter(|id| self.renderers.attempter_of(id).is_some()).cloned().collect()
    }

    /// Starts the wait for a driver, for those of these characters that have none.
    pub(super) fn await_drivers(&mut self, characters: impl IntoIterator<Item = Id>) {
        let until = self.clock.story_ms() + DRIVER_PATIENCE_MS;
        let driverless = characters.into_iter().filter(|id| self.renderers.attempter_of(id).is_none());
        self.driverless.extend(driverless.map(|id| (id, until)));
    }

    /// When the next wait for a driver runs out. None does while the world is away.
    pub(super) fn next_patience_ms(&self) -> Option<u64> {
        self.driverless.values().min().copied().filter(|_| self.world.is_some())
    }

    pub(super) fn stop_awaiting_drivers(&mut self) {
        let now = self.clock.story_ms();
        if self.next_patience_ms().is_some_and(|until| until <= now) {
            self.retry_early();
            self.driverless.retain(|_, until| *until > now);
        }
    }

    /// Hands in an attempted act, whose time has been spent already, or else why it failed.
    pub(super) fn settle_attempt(&mut self, character: &Id, release: Release) {
        let Some(Embodiment { activity: Activity::Submitted { attempt, .. }, .. }) =
            self.embodiments.get_mut(character)
        else {
            return;
        };
        let Some(act) = attempt.take().map(|act| Act { duration_ms: 0, ..*act }) else { return };
        let reason = match release {
            Release::Confirmed => return self.output.to_world.push(BridgeToWorld::Act(act)),
            Release::Unconfirmed => {
                // Its driver may still be connected, but have lost sight of it.
                self.await_drivers([character.clone()]);
                Verdict::UNCONFIRMED.into()
            }
            Release::Failed { reason, goal } => {
                let percept = Percept { name: Percept::BLOCKED, other: goal, ticks: BLOCKED_TICKS };
                self.tell_host_of(character, BridgeToHost::Percept { character: character.clone(), percept });
                match (clean(&reason), &self.world) {
                    (reason, Some((info, _))) if reason.is_empty() => {
                        info.definitions.phrasebook.refuse_blocked()
                    }
                    (reason, _) => reason,
                }
            }
        };
        self.output.to_world.push(BridgeToWorld::Failed { act, reason });
    }
}
