//! The public face of the crate: one lockstep story, which a program plays tick by tick.
//!
//! A [`Run`] starts no process, opens no port and reads no clock. It stands between two ticks. Its minds have had their
//! turn in the last one, and have yet to take in what came of it, just as `troupe why --tick` finds them.

mod history;
mod input;
mod learner;
mod minds;
mod opening;
mod queries;
mod words;

use std::sync::{Arc, Mutex};

pub use history::Record;
pub use learner::Learner;
pub use opening::{Casting, Change};
pub use queries::Condition;
use troupe_authoring::LoadError;
use troupe_mind::Host;
use troupe_model::{Event, Id, Tick};
use troupe_world::{Entry, PackError, World};
pub use words::MindsWords;

use self::history::History;
use crate::fork::ForkError;
use crate::observing::StorySoFar;
use crate::{Sim, StoredError};

/// A lockstep run in this process, on the calling thread.
///
/// A clone is a fork: it goes on just as the original would, and the cost of making it does not grow with the story.
#[derive(Clone)]
pub struct Run {
    sim: Sim,
    casting: Casting,
    /// The world before tick 0, kept so that a restart compiles nothing.
    opening: Option<Arc<Mutex<World>>>,
    /// The minds at their last turn, from when a stored story is taken up until it plays a tick of its own.
    stored_minds: Option<Box<Host>>,
    unloaded: Option<String>,
    history: History,
    so_far: StorySoFar,
    /// The events that have not been taken.
    unread: Vec<Arc<Event>>,
    /// What will not stop the pack from running, and is probably not what its author meant.
    doubts: Option<String>,
    /// How many lines, choices and directions wait for the next tick.
    waiting: usize,
}

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A pack, a script, a condition, a name or a stored run cannot be used. The text says where.
    #[error("{0}")]
    Input(String),
    /// A mind panicked or could not be restored, a rule could not be evaluated, or a line of the script
    /// was refused.
    #[error("at tick {tick}: {what}")]
    Failed {
        /// When it came to light.
        tick: u64,
        /// What went wrong, in words.
        what: String,
    },
}

impl Run {
    /// The last tick that has been played.
    pub fn tick(&self) -> Tick {
        Tick(self.world().state().tick.0.saturating_sub(1))
    }

    /// The world as that tick left it.
    pub fn world(&self) -> &World {
        self.sim.world()
    }

    /// The id of the character with this id or name. The error lists the cast.
    pub fn character(&self, name: &str) -> Result<Id, RunError> {
        self.world().compiled().character(name).map_err(RunError::Input)
    }

    /// Why a stored mind could not be loaded, if one could not. Such a run can be read, and cannot go on.
    pub fn unloaded(&self) -> Option<&str> {
        self.unloaded.as_deref()
    }

    /// Plays one tick.
    pub fn advance(&mut self) -> Result<(), RunError> {
        let tick = self.world().state().tick.0;
        self.sim.play_tick().map_err(|what| RunError::Failed { tick, what })?;
        (self.stored_minds, self.waiting) = (None, 0);
        self.so_far.begin_tick();
        self.keep_entries();
        Ok(())
    }

    /// Plays on, up to and including `last_tick`, and returns what has happened since the story was last taken.
    /// The first warning stops it.
    pub fn play_to(&mut self, last_tick: u64) -> Result<Vec<Arc<Event>>, RunError> {
        loop {
            if let Some(what) = self.take_warnings().into_iter().next() {
                return Err(RunError::Failed { tick: self.tick().0, what });
            } else if self.tick().0 >= last_tick {
                return Ok(self.take_story());
            }
            self.advance()?;
        }
    }

    /// What has happened since the last call.
    pub fn take_story(&mut self) -> Vec<Arc<Event>> {
        std::mem::take(&mut self.unread)
    }

    /// Every event so far, with those of the run that it was loaded or forked from.
    pub fn story(&self) -> impl Iterator<Item = &Arc<Event>> {
        self.history.iter().filter_map(Entry::story)
    }

    /// What `troupe sim` would have warned of since the last call, such as a refused line of the script.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.sim.take_warnings()
    }

    /// What `troupe check` would warn of in a pack that has just been loaded, once.
    pub fn take_doubts(&mut self) -> Option<String> {
        self.doubts.take()
    }

    fn keep_entries(&mut self) {
        for event in self.sim.take_story() {
            self.so_far.tell(&event);
            self.unread.push(event);
        }
        self.history.extend(self.sim.take_segment().unwrap_or_default().entries);
    }
}

impl From<LoadError> for RunError {
    fn from(error: LoadError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<PackError> for RunError {
    fn from(error: PackError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<StoredError> for RunError {
    fn from(error: StoredError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<ForkError> for RunError {
    fn from(error: ForkError) -> Self {
        Self::Input(error.to_string())
    }
}
