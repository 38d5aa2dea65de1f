//! Finds the characters that cannot be played: those whose host or bridge is missing, or has stopped answering.

use troupe_model::protocol::{LinkId, WorldToBridge};
use troupe_model::{Id, Tick, TimeMode};

use super::{Delivery, World};

/// A host or a bridge has stopped answering when it is behind the clock by both of these. A link that is
/// frozen takes seconds to be given up, which in a fast story is longer than most deadlines.
const LAG_TICKS: u64 = 3;
const LAG_MS: u64 = 250;

impl World {
    /// Call it before each tick's timers.
    pub(super) fn check_liveness(&mut self) {
        let unplayed = self.runtime.cast().filter_map(|id| Some((id.clone(), self.unplayed_since(id)?)));
        self.runtime.record_absences(unplayed.collect());
    }

    fn unplayed_since(&self, character: &Id) -> Option<Tick> {
        let now = self.runtime.now;
        let Some((_, host)) = self.placement.holder(character) else { return Some(now) };
        // Lockstep waits for every host and bridge, so there only a parked character is absent.
        let TimeMode::RealTime { tick_ms } = self.time_mode() else { return None };
        let Some(bridge) = self.placement.bridge_named(&host.bridge) else { return Some(now) };
        // An outside mind or bridge need not report the clock at all.
        let by_host = host.reached.or((!host.is_outside()).then_some(host.joined));
        let reached =
            by_host.into_iter().chain(self.placement.bridges_reached.get(&bridge).copied()).min()?;
        let (lag, most) = (now.since(reached), LAG_TICKS.max(LAG_MS / u64::from(tick_ms.max(1))));
        // One that hovers at the limit would otherwise come and go with every tick.
        (lag >= most || (lag > most / 2 && self.runtime.situation().is_absent(character))).then_some(reached)
    }

    pub(super) fn send_bridges_clock(&mut self) {
        for link in self.placement.bridges_reached.keys().copied().collect::<Vec<LinkId>>() {
            self.deliver(link, Delivery::Bridge(WorldToBridge::Clock(self.runtime.now)));
        }
    }
}
