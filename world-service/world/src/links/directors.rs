//! What bridges do for directors and renderers: hand in directions, and watch the whole world.

use std::collections::BTreeSet;

use troupe_logic::Fact;
use troupe_model::protocol::{DirectionRequest, Dismissal, LinkId, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Changes, Giver, Position, TimeMode};

use super::{Delivery, World};
use crate::rules::{Story, Whence};
use crate::{Entry, EventRecord, Record, State};

/// The most directions that may wait for the next lockstep tick.
const MAX_WAITING_CUES: usize = 4096;

/// The entries that give a direction in a story that is not running. Its character is told as it
/// next catches up. The error lists what is possible.
pub fn direct_stored(state: State, character: &str, text: &str, whence: &str) -> Result<Vec<Entry>, String> {
    state.edition().ok_or("There is no story here yet.")?;
    let mut story = Story::stored(state);
    let (character, direction) =
        (story.compiled.character(character)?, story.compiled.direction(text, Giver::Director)?);
    story.direct(&character, &direction, Whence { words: whence.into(), ..Whence::default() });
    Ok(story.entries)
}

impl World {
    pub(super) fn hear_direction(
        &mut self,
        bridge: LinkId,
        direction_request: DirectionRequest,
    ) -> Result<(), Dismissal> {
        match self.options.time_mode {
            TimeMode::RealTime { .. } => self.direct(bridge, direction_request),
            TimeMode::Lockstep if self.direction_requests.len() < MAX_WAITING_CUES => {
                self.direction_requests.push((bridge, direction_request))
            }
            TimeMode::Lockstep => {
                return Err(Dismissal::Invalid(format!(
                    "at most {MAX_WAITING_CUES} directions may wait for one tick"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn direct(&mut self, bridge: LinkId, direction_request: DirectionRequest) {
        let result = self.commit_direction(&direction_request);
        if let Err(reason) = &result {
            self.story.record(Record::InputRefusal {
                who: clean(&direction_request.director).into(),
                character: Some(clean(&direction_request.character).into()),
                text: clean(&direction_request.text),
                reason: reason.clone(),
            });
        }
        self.deliver(
            bridge,
            Delivery::Bridge(WorldToBridge::Directed { ticket: direction_request.ticket, result }),
        );
        self.story.fire_timers();
    }

    /// Words that are refused once are refused again, so only the others need their number kept.
    fn commit_direction(&mut self, direction_request: &DirectionRequest) -> Result<Position, String> {
        let character = self.story.compiled.character(&direction_request.character)?;
        let direction = self.story.compiled.direction(&direction_request.text, Giver::Director)?;
        if let Some(earlier) =
            self.story.state.repeated(&direction_request.director, direction_request.number)
        {
            return earlier;
        } else if self.story.state.amendments.removed.contains(&character) {
            return Err(format!("\"{character}\" has been removed from the story."));
        }
        let whence = Whence {
            words: format!("the director {}", clean(&direction_request.director)),
            numbered: (direction_request.number > 0)
                .then(|| (direction_request.director.clone(), direction_request.number)),
            trace: direction_request.trace.clone(),
        };
        Ok(self.story.direct(&character, &direction, whence))
    }

    pub(super) fn spectate(&mut self, bridge: LinkId) {
        self.route();
        if !self.spectators.insert(bridge) {
            return;
        }
        for part in self.story.whole_scene() {
            self.deliver(bridge, Delivery::Bridge(part));
        }
    }

    /// Call it before the entries that bring new things are routed, so that they arrive with their looks.
    pub(super) fn show_new_looks(&mut self, old: &BTreeSet<Fact>) {
        let new = self.story.edition.appearances();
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
