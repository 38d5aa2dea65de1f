//! Pausing, stepping and changing the speed of a story in real time.

use troupe_model::protocol::{LinkId, WorldToBridge};
use troupe_model::{EngineRequest, Tempo, TimeMode};

use super::{Delivery, World};
use crate::Record;

impl World {
    /// With the length that a tick has just now.
    pub fn time_mode(&self) -> TimeMode {
        self.engines
            .tempo
            .map_or(self.options.time_mode, |(_, tempo)| TimeMode::RealTime { tick_ms: tempo.tick_ms })
    }

    /// Whether a pause has been lifted until the next tick.
    pub fn is_stepping(&self) -> bool {
        self.engines.is_stepping
    }

    pub(super) fn pause(&mut self, bridge: LinkId, wanted: bool) {
        let was_paused = self.engines.is_paused();
        self.engines.paused_by.remove(&bridge);
        self.engines.paused_by.extend(wanted.then_some(bridge));
        self.engines.is_stepping &= !self.engines.paused_by.is_empty();
        self.announce_pause(was_paused);
    }

    pub(super) fn begin_step(&mut self) -> Result<(), String> {
        if self.engines.paused_by.is_empty() {
            return Err("Pause the story first.".into());
        }
        let was_paused = !std::mem::replace(&mut self.engines.is_stepping, true);
        self.announce_pause(was_paused);
        Ok(())
    }

    /// Call it after each tick.
    pub(super) fn end_step(&mut self) {
        if std::mem::take(&mut self.engines.is_stepping) {
            self.announce_pause(false);
        }
    }

    fn announce_pause(&mut self, was_paused: bool) {
        if self.engines.is_paused() == was_paused {
            return;
        }
        self.runtime
            .record(Record::EngineRequest { request: EngineRequest::Pause(!was_paused), numbered: None });
        self.tell_bridges(WorldToBridge::Paused(!was_paused));
        for (bridge, message) in std::mem::take(&mut self.engines.held).into_values() {
            // It was in turn when it came.
            let _ = self.hear_bridge(bridge, message);
        }
    }

    pub(super) fn set_speed(&mut self, bridge: LinkId, percent: u32) -> Result<(), String> {
        let TimeMode::RealTime { tick_ms } = self.options.time_mode else { return Ok(()) };
        let tempo = Tempo::new(percent, tick_ms)?;
        let old =
            std::mem::replace(&mut self.engines.tempo, (percent != Tempo::USUAL).then_some((bridge, tempo)));
        if old.map_or(Tempo::USUAL, |(_, old)| old.percent) != percent {
            self.runtime
                .record(Record::EngineRequest { request: EngineRequest::Speed(percent), numbered: None });
            self.tell_bridges(WorldToBridge::Tempo(tempo));
        }
        Ok(())
    }

    pub(super) fn forget_tempo(&mut self, link: LinkId) {
        if self.engines.tempo.is_some_and(|(bridge, _)| bridge == link) {
            // The usual speed is always in range.
            let _ = self.set_speed(link, Tempo::USUAL);
        }
    }

    fn tell_bridges(&mut self, message: WorldToBridge) {
        for bridge in self.placement.bridge_links() {
            self.deliver(bridge, Delivery::Bridge(message.clone()));
        }
    }
}
