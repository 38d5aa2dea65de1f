//! What bridges do for directors and renderers: hand in directions, and watch the whole world.

use std::collections::BTreeSet;

use troupe_logic::Fact;
use troupe_model::protocol::{CloseReason, DirectionRequest, LinkId, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Changes, Giver, Position, TimeMode};

use super::{Delivery, World};
use crate::rules::{DirectionSource, Runtime};
use crate::{Entry, EventRecord, Record, State};

/// The most directions that may wait for the next lockstep tick.
const MAX_WAITING_DIRECTIONS: usize = 4096;

/// The entries that give a direction in a story that is not running. Its character is told as it
/// next catches up. The error lists what is possible.
pub fn direct_stored(state: State, character: &str, text: &str, source: &str) -> Result<Vec<Entry>, String> {
    state.edition().ok_or("There is no story here yet.")?;
    let mut runtime = Runtime::stored(state, Default::default());
    let (character, direction) =
        (runtime.compiled.character(character)?, runtime.compiled.direction(text, Giver::Director)?);
    runtime.direct(
        &character,
        &direction,
        DirectionSource { words: source.into(), ..DirectionSource::default() },
    );
    Ok(runtime.entries)
}

impl World {
    pub(super) fn hear_direction(
        &mut self,
        bridge: LinkId,
        request: DirectionRequest,
    ) -> Result<(), CloseReason> {
        match self.options.time_mode {
            TimeMode::RealTime { .. } => self.direct(bridge, request),
            TimeMode::Lockstep if self.direction_requests.len() < MAX_WAITING_DIRECTIONS => {
                self.direction_requests.push((bridge, request))
            }
            TimeMode::Lockstep => {
                return Err(CloseReason::Invalid(format!(
                    "at most {MAX_WAITING_DIRECTIONS} directions may wait for one tick"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn direct(&mut self, bridge: LinkId, request: DirectionRequest) {
        let result = self.commit_direction(&request);
        if let Err(reason) = &result {
            self.runtime.record(Record::InputRefusal {
                who: clean(&request.director).into(),
                character: Some(clean(&request.character).into()),
                text: clean(&request.text),
                reason: reason.clone(),
            });
        }
        self.deliver(bridge, Delivery::Bridge(WorldToBridge::Directed { ticket: request.ticket, result }));
        self.runtime.fire_timers();
    }

    /// Words that are refused once are refused again, so only the others need their number kept.
    fn commit_direction(&mut self, request: &DirectionRequest) -> Result<Position, String> {
        let character = self.runtime.compiled.character(&request.character)?;
        let direction = self.runtime.compiled.direction(&request.text, Giver::Director)?;
        if let Some(earlier) = self.runtime.state.repeated(&request.director, request.number) {
            return earlier;
        } else if self.runtime.state.amendments.removed.contains(&character) {
            return Err(format!("\"{character}\" has been removed from the story."));
        }
        let source = DirectionSource {
            words: format!("the director {}", clean(&request.director)),
            numbered: (request.number > 0).then(|| (request.director.clone(), request.number)),
            trace: request.trace.clone(),
        };
        Ok(self.runtime.direct(&character, &direction, source))
    }

    pub(super) fn spectate(&mut self, bridge: LinkId) {
        self.route();
        if !self.spectators.insert(bridge) {
            return;
        }
        for part in self.runtime.whole_scene() {
            self.deliver(bridge, Delivery::Bridge(part));
        }
    }

    /// Call it before the entries that bring new things are routed, so that they arrive with their looks.
    pub(super) fn show_new_looks(&mut self, old: &BTreeSet<Fact>) {
        let new = self.runtime.edition.appearances();
        let changes = Changes {
            removed: old.difference(&new).cloned().collect(),
            added: new.difference(old).cloned().collect(),
        };
        for part in EventRecord::parts(changes, Default::default()) {
            let shown = self
                .spectators
                .iter()
                .map(|link| (*link, Delivery::Bridge(WorldToBridge::Shown(part.clone()))));
            self.output.deliveries.extend(shown);
        }
    }
}
