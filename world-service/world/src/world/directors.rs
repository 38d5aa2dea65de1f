//! What bridges do for directors and renderers: hand in directions, and watch the whole world.

use std::collections::BTreeSet;

use troupe_logic::Fact;
use troupe_model::protocol::{Cue, Dismissal, LinkId, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Changes, Giver, Pace, Position};

use super::{Delivery, World};
use crate::story::{Story, Whence};
use crate::{Entry, Happening, Record, State};

/// The most directions that may wait for the next lockstep tick.
const MAX_WAITING_CUES: usize = 4096;

/// The entries that give a direction in a story that is not running. Its character is told as it
/// next catches up. The error lists what is possible.
pub fn direct_stored(state: State, character: &str, text: &str, whence: &str) -> Result<Vec<Entry>, String> {
    state.edition().ok_or("There is no story here yet.")?;
    let mut story = Story::stored(state);
    let (character, direction) =
        (story.stage.character(character)?, story.stage.direction(text, Giver::Director)?);
    story.direct(&character, &direction, Whence { words: whence.into(), ..Whence::default() });
    Ok(story.entries)
}

impl World {
    pub(super) fn hear_cue(&mut self, bridge: LinkId, cue: Cue) -> Result<(), Dismissal> {
        match self.options.pace {
            Pace::RealTime { .. } => self.direct(bridge, cue),
            Pace::Lockstep if self.cues.len() < MAX_WAITING_CUES => self.cues.push((bridge, cue)),
            Pace::Lockstep => {
                return Err(Dismissal::Invalid(format!(
                    "at most {MAX_WAITING_CUES} directions may wait for one tick"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn direct(&mut self, bridge: LinkId, cue: Cue) {
        let result = self.commit_cue(&cue);
        if let Err(reason) = &result {
            self.story.record(Record::Rebuff {
                who: clean(&cue.director).into(),
                character: Some(clean(&cue.character).into()),
                text: clean(&cue.text),
                reason: reason.clone(),
            });
        }
        self.deliver(bridge, Delivery::Bridge(WorldToBridge::Directed { ticket: cue.ticket, result }));
        self.story.fire_timers();
    }

    /// Words that are refused once are refused again, so only the others need their number kept.
    fn commit_cue(&mut self, cue: &Cue) -> Result<Position, String> {
        let character = self.story.stage.character(&cue.character)?;
        let direction = self.story.stage.direction(&cue.text, Giver::Director)?;
        if let Some(earlier) = self.story.state.repeated(&cue.director, cue.number) {
            return earlier;
        } else if self.story.state.amendments.removed.contains(&character) {
            return Err(format!("\"{character}\" has been removed from the story."));
        }
        let whence = Whence {
            words: format!("the director {}", clean(&cue.director)),
            numbered: (cue.number > 0).then(|| (cue.director.clone(), cue.number)),
            trace: cue.trace.clone(),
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
        for part in Happening::parts(changes, Default::default()) {
            let shown = self
                .spectators
                .iter()
                .map(|link| (*link, Delivery::Bridge(WorldToBridge::Shown(part.clone()))));
            self.output.deliveries.extend(shown);
        }
    }
}
