//! The ways in which a run begins: from a pack, from its own beginning again, or from a stored story.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use troupe_authoring::{Request, load_script, load_with};
use troupe_logic::Name;
use troupe_mind::Mind;
use troupe_mind::faculty::{self, MakeFaculties};
use troupe_model::{Position, Seed};
use troupe_pack::File;
use troupe_world::{Edition, Script, World};

use super::{Run, RunError};
use crate::fork::{self, PackChange};
use crate::{Past, Sim, SimOptions, StoredRun};

/// Who plays whom.
#[derive(Clone)]
pub struct Casting {
    /// What Troupe's own minds think with.
    pub faculties: MakeFaculties,
    /// The characters that the program plays itself, by id or name.
    pub characters: Vec<String>,
    /// The players who join with the first tick. Any other joins with its first line.
    pub players: Vec<String>,
}

/// How a loaded run differs from the stored one.
#[derive(Clone, Default)]
pub struct Change {
    /// The last tick that they share. The default is the stored run's last.
    pub at: Option<u64>,
    /// More characters' files.
    pub with: Vec<PathBuf>,
    /// More overrides, each `PATH=VALUE`.
    pub set: Vec<String>,
    /// It replaces the stored script for the ticks that are still to come.
    pub script: Option<File>,
}

impl Default for Casting {
    fn default() -> Self {
        Self { faculties: Arc::new(faculty::standard), characters: Vec::new(), players: Vec::new() }
    }
}

impl Casting {
    fn options(&self, seed: u64, script: Script) -> SimOptions {
        let mut options = SimOptions::lockstep(seed, 0, script);
        (options.world.last_tick, options.host.faculties) = (None, self.faculties.clone());
        options
    }

    /// A faculty's name is that of its section in a checkpoint, so two alike would lose one's state.
    fn check_names(&self) -> Result<(), RunError> {
        let (faculties, mut taken) =
            ((self.faculties)(), BTreeSet::from_iter(Mind::OWN_SECTIONS.split_whitespace().map(Name::from)));
        taken.extend(faculties.iter().filter_map(|faculty| Some(faculty.shared()?.name())));
        match faculties.iter().map(|faculty| faculty.name()).find(|name| !taken.insert(name.clone())) {
            Some(name) => Err(RunError::Input(format!(
                "a mind has a part named \"{name}\" already; give the faculty another name"
            ))),
            None => Ok(()),
        }
    }
}

impl Run {
    /// Loads and checks a pack and a script, and plays tick 0, which sets the stage.
    pub fn open(request: &Request, seed: u64, script: &File, casting: Casting) -> Result<Self, RunError> {
        casting.check_names()?;
        let pack = load_with(request, &(casting.faculties)())?;
        let options = casting.options(seed, load_script(script, &pack)?);
        let run = Self::begin(Sim::new(pack.edition, options)?, casting)?;
        Ok(Self { doubts: pack.doubts.map(|doubts| doubts.to_string()), ..run })
    }

    /// The same pack and script from tick 0, with another seed. It is much quicker than opening the pack again.
    pub fn restart(&self, seed: u64) -> Result<Self, RunError> {
        let Some(opening) = &self.opening else {
            let options = self.casting.options(seed, self.world().state().script.clone());
            return Self::begin(Sim::new(self.sim.edition().clone(), options)?, self.casting.clone());
        };
        let world = opening.lock().unwrap_or_else(PoisonError::into_inner).with_seed(Seed(seed));
        let mut run = Self::around(self.sim.with_world(world), self.casting.clone(), Some(opening.clone()))?;
        run.advance().map(|()| run)
    }

    /// Takes up any stored run, and goes on in lockstep. An earlier tick needs a whole lockstep journal that this
    /// version has played, since the minds are run again.
    pub fn load(stored: &impl StoredRun, change: Change, casting: Casting) -> Result<Self, RunError> {
        casting.check_names()?;
        let (state, trimmed) = (stored.state()?, stored.trimmed_through()?);
        let (at, is_lockstep) = (stored.played_tick(&state, change.at)?, state.is_lockstep);
        let past = if at == stored.played_tick(&state, None)? {
            fork::past_at_end(stored, state, Some(trimmed))?
        } else {
            fork::past_at(stored, at, casting.faculties.clone())?
        };
        let Change { with, set, script, .. } = change;
        let change = (!(with.is_empty() && set.is_empty())).then_some(PackChange::Extend { with, set });
        let (edition, script, doubts) =
            fork::changed(stored, &past.state, change, script.as_ref(), &(casting.faculties)())?;
        let run = Self::resume(past, edition, script, casting, is_lockstep)?;
        Ok(Self { doubts: doubts.map(|doubts| doubts.to_string()), ..run })
    }

    /// Throws every mind away and restores it from its checkpoint, as after a crash. If the story then
    /// goes another way, some faculty does not save all of its state.
    pub fn reload_minds(&mut self) -> Result<(), RunError> {
        let reloaded = Self::load(&self.record()?, Change::default(), self.casting.clone())?;
        *self = Self { unread: self.take_story(), ..reloaded };
        Ok(())
    }

    /// Who plays whom, for a fork that is to have the same.
    pub fn casting(&self) -> &Casting {
        &self.casting
    }

    fn begin(sim: Sim, casting: Casting) -> Result<Self, RunError> {
        let opening = Arc::new(Mutex::new(sim.world().clone()));
        let mut run = Self::around(sim, casting, Some(opening))?;
        run.advance().map(|()| run)
    }

    fn resume(
        past: Past,
        edition: Edition,
        script: Script,
        casting: Casting,
        is_lockstep: bool,
    ) -> Result<Self, RunError> {
        let (entries, seed, position) = (past.entries.clone(), past.state.seed, past.state.position);
        let mut run =
            Self::around(Sim::resume(past, edition, casting.options(seed.0, script))?, casting, None)?;
        let last = run.tick();
        for event in entries.iter().filter_map(troupe_world::Entry::story) {
            run.so_far.tell(event);
            if event.tick < last {
                run.so_far.begin_tick();
            }
        }
        run.history.extend(entries);
        let seen: Position = run.history.last_turn().filter(|_| is_lockstep).unwrap_or(position);
        let (minds, unloaded) = run.sim.deal(last, seen);
        (run.stored_minds, run.unloaded) = (Some(Box::new(minds)), unloaded);
        run.keep_entries();
        Ok(run)
    }

    /// `sim` has yet to take a step.
    fn around(mut sim: Sim, casting: Casting, opening: Option<Arc<Mutex<World>>>) -> Result<Self, RunError> {
        let compiled = sim.world().compiled();
        let characters = casting.characters.iter().map(|name| compiled.character(name));
        let characters = characters.collect::<Result<_, _>>().map_err(RunError::Input)?;
        sim.keep_journal(None);
        sim.take_characters(characters);
        for name in &casting.players {
            sim.admit(name).map_err(RunError::Input)?;
        }
        let (history, so_far, unread) = Default::default();
        Ok(Self {
            sim,
            casting,
            opening,
            stored_minds: None,
            unloaded: None,
            history,
            so_far,
            unread,
            doubts: None,
            waiting: 0,
        })
    }
}
