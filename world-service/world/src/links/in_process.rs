//! What a program that holds a lockstep world in its own process can do with it between ticks.

use std::sync::Arc;

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::LinkId;
use troupe_model::{Direction, Event, Id, Seed};

use super::World;
use crate::rules::player_id;
use crate::{CompiledPack, Record};

impl World {
    pub fn compiled(&self) -> &Arc<CompiledPack> {
        &self.runtime.compiled
    }

    /// A copy of a new world that has yet to hear anything, as it would be with another seed.
    pub fn with_seed(&self, seed: Seed) -> Self {
        let mut world = self.clone();
        (world.options.seed, world.runtime.state.seed) = (seed, seed);
        for entry in &mut world.runtime.entries {
            if let Record::Seed(old) = &mut entry.record {
                *old = seed;
            }
        }
        world
    }

    /// The id of a player of this name. The error says why nobody may be called that.
    pub fn player_id(&self, name: &str) -> Result<Id, String> {
        player_id(&self.runtime.compiled, name)
    }

    /// Gives a player a link, and has it join as a script's player does: in its turn, as the tick closes.
    pub fn admit(&mut self, link: LinkId, name: &str) -> Result<(), String> {
        self.seats.admit(link, self.runtime.new_player_id(name)?, name);
        Ok(())
    }

    /// Gives a direction as the tick closes, as a script does.
    pub fn cue(&mut self, character: Id, mut direction: Direction) {
        // Tasks that are given to one character in one tick are meant to be done in turn.
        let has_task = |(other, earlier): &(Id, Direction)| *other == character && earlier.demand.is_task();
        direction.queued |= direction.demand.is_task() && self.cued.iter().any(has_task);
        self.cued.push((character, direction));
    }

    /// Puts `inquiry`, whose character is an id, to a `host`, and completes its answer. The error is a sentence.
    pub fn portray(
        &self,
        inquiry: Inquiry,
        host: impl Fn(&Inquiry) -> Result<Box<Portrait>, String>,
    ) -> Result<Portrait, String> {
        self.runtime.portray(inquiry, host).map(|portrait| *portrait)
    }

    /// What `who` learns by its own act, such as what a thing looks like, as a player would read it.
    pub fn shown_to(&self, who: &Id, event: &Event) -> Option<String> {
        self.runtime.situation().shown_by(event).filter(|_| event.actor.as_ref() == Some(who))
    }
}
