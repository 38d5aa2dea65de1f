//! All that a program needs to give characters a faculty of its own.
//! `examples/collector.rs` is a whole program that uses it.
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
use troupe_authoring::Request;
pub use troupe_logic::{Bindings, Fact, Name, Query, Term};
pub use troupe_mind::faculty::{Faculty, Upshot, standard};
pub use troupe_mind::{Agenda, Choice, Context, KeySet, Keys, Persona, Proposal, Stimulus, Table};
pub use troupe_model::portrait::{Portrait, Verdict};
pub use troupe_model::{Annotation, Answer, Event, Id, Mood, Step, Tick};
use troupe_pack::File;

use crate::run::Casting;
pub use crate::run::{Run, RunError};
pub use crate::story::{jsonl, text};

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

impl Setup {
    /// With seed 0, no overrides and no script.
    pub fn new(world: impl Into<PathBuf>, faculties: Faculties) -> Self {
        Self { world: world.into(), set: Vec::new(), seed: 0, script: String::new(), faculties }
    }
}

impl Run {
    /// Loads and checks the pack and the script, and plays tick 0, which sets the stage.
    pub fn start(setup: &Setup) -> Result<Self, RunError> {
        let request = Request { set: setup.set.clone(), ..Request::of(&setup.world) };
        let casting = Casting { faculties: Arc::new(setup.faculties), ..Casting::default() };
        Self::open(&request, setup.seed, &File::new("script", &setup.script), casting)
    }
}
