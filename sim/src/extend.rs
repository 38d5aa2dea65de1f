//! All that a program needs to give characters a faculty of its own. This module is the public part of the
//! crate, and `examples/collector.rs` is a whole program that uses it.
//!
//! Implement [`Faculty`], put it in a list after the [`standard`] ones, and name that list in a [`Setup`].
//! Its proposals then compete with the others' on each mind's one [`Agenda`].
//!
//! To give it keys in a character's file, implement [`Keys`] and return a [`KeySet`] from [`Faculty::keys`]. To give it a
//! section in [`Run::why`], implement [`Faculty::describe`] and [`Faculty::explain`].
//!
//! ```
//! use troupe_sim::extend::{Run, Setup, standard, text};
//!
//! let mut run = Run::start(&Setup { script: "1 ada hint".into(), ..Setup::new("pyramid", standard) })?;
//! let story = run.play_to(10)?;
//! assert!(story.iter().any(|event| event.source == "hint"));
//! story.iter().for_each(|event| println!("{}", text(event)));
//! # Ok::<(), troupe_sim::extend::RunError>(())
//! ```

use std::path::PathBuf;
use std::sync::Arc;

/// A faculty's keys derive this crate's `JsonSchema`.
pub use schemars;
/// A faculty's keys derive this crate's `Serialize` and `Deserialize`.
pub use serde;
/// A faculty's saved state is this crate's `Value`.
pub use serde_json;
use troupe_authoring::{Request, load_script, load_with};
pub use troupe_logic::{Bindings, Fact, Name, Query, Term};
pub use troupe_mind::faculty::{Faculty, Upshot, standard};
pub use troupe_mind::{Agenda, Choice, Context, KeySet, Keys, Persona, Proposal, Stimulus, Table};
use troupe_model::portrait::Inquiry;
pub use troupe_model::portrait::{Portrait, Verdict};
pub use troupe_model::{Annotation, Answer, Event, Id, Mood, Step, Tick};
use troupe_pack::File;

pub use crate::story::{jsonl, text};
use crate::{Party, Sim, SimOptions, explain};

/// Makes the faculties of one mind. It is called for each character, and again when a mind is reloaded.
pub type Faculties = fn() -> Vec<Box<dyn Faculty>>;

/// What to run. The same setup gives the same story, if its faculties use no clock or chance of their own.
#[derive(Debug, Clone)]
pub struct Setup {
    /// A pack's folder, or a built-in world's name.
    pub world: PathBuf,
    /// Overrides of the pack, each `PATH=VALUE`.
    pub set: Vec<String>,
    /// The root of all chance in the story.
    pub seed: u64,
    /// Timed input, as lines of `TICK WHO COMMAND`.
    pub script: String,
    /// What every character thinks with.
    pub faculties: Faculties,
}

/// A lockstep run in this process, on the calling thread.
pub struct Run {
    sim: Sim,
    faculties: Faculties,
}

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The pack, the script or a character's id cannot be used. The text says where.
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

impl Setup {
    /// With seed 0, no overrides and no script.
    pub fn new(world: impl Into<PathBuf>, faculties: Faculties) -> Self {
        Self { world: world.into(), set: Vec::new(), seed: 0, script: String::new(), faculties }
    }
}

impl Run {
    /// Loads and checks the pack and the script. No tick is played yet.
    pub fn start(setup: &Setup) -> Result<Self, RunError> {
        let request = Request { set: setup.set.clone(), ..Request::of(&setup.world) };
        let pack = load_with(&request, &(setup.faculties)()).map_err(input)?;
        let script = load_script(&File::new("script", &setup.script), &pack).map_err(input)?;
        let mut options = SimOptions::lockstep(setup.seed, 0, script);
        options.world.last_tick = None;
        options.host.faculties = setup.faculties;
        options.host.checkpoint_ticks = Some(1);
        Ok(Self { sim: Sim::new(pack.edition, options).map_err(input)?, faculties: setup.faculties })
    }

    /// Plays on, up to and including `last_tick`, and returns what has happened since the last call.
    pub fn play_to(&mut self, last_tick: u64) -> Result<Vec<Arc<Event>>, RunError> {
        loop {
            let tick = self.sim.world().state().tick.0;
            if tick > last_tick {
                return Ok(self.sim.take_story());
            }
            let is_stuck = !self.sim.step();
            let stuck = || format!("it waits for {}", self.sim.world().status().waiting_for.join(", "));
            let stuck = is_stuck.then(stuck);
            if let Some(what) = self.sim.take_warnings().into_iter().next().or(stuck) {
                return Err(RunError::Failed { tick, what });
            }
        }
    }

    /// What `troupe why` would print of the character with this id, at the last tick that was played.
    pub fn why(&self, character: &str) -> Result<String, RunError> {
        let host = self.sim.host(0);
        if host.mind(character).is_none() {
            return Err(input(format!("no character with the id \"{character}\" has been played")));
        }
        let portrait = host.portrait(&Inquiry::of(character)).map_err(input)?;
        Ok(explain::moment_with(&(self.faculties)(), &portrait))
    }

    /// Throws every mind away and restores it from its checkpoint, as after a crash. If the story then
    /// goes another way, some faculty does not save all of its state.
    pub fn reload_minds(&mut self) -> Result<(), RunError> {
        self.sim.restart(Party::Host(0)).map_err(input)
    }
}

fn input(error: impl ToString) -> RunError {
    RunError::Input(error.to_string())
}
