//! [`troupe_sim::run::Run`], for Python.

use std::path::PathBuf;
use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use serde::Serialize;
use troupe::stored::{Stored, store};
use troupe_authoring::Request;
use troupe_logic::Bindings;
use troupe_model::Event;
use troupe_model::choice::Picked;
use troupe_model::portrait::Inquiry;
use troupe_pack::File;
use troupe_sim::StoredRun;
use troupe_sim::run::{self as sim, Casting, Change, RunError};
use troupe_sim::story::jsonl;

use crate::faculty::{self, Described};
use crate::failure::{detached, has_raised, input};
use crate::proofs_json;

/// How long ticks are played before Python may handle a signal.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "troupe._native")]
pub struct Run(Mutex<sim::Run>);

#[pyclass(frozen, module = "troupe._native")]
pub struct Condition(sim::Condition);

#[pyclass(frozen, module = "troupe._native")]
pub struct Learner(sim::Learner);

#[pymethods]
impl Learner {
    fn actions(&self) -> Vec<String> {
        self.0.actions.names.clone()
    }

    fn features(&self) -> Vec<String> {
        self.0.features.names.clone()
    }
}

/// All that opening and loading have in common.
#[derive(FromPyObject)]
pub struct Options {
    set: Vec<String>,
    with_: Vec<PathBuf>,
    script: Option<String>,
    /// It takes the place of `script`.
    script_file: Option<PathBuf>,
    play: Vec<String>,
    players: Vec<String>,
    faculties: Vec<Described>,
}

impl Options {
    fn script(&self) -> Result<Option<File>, RunError> {
        let file = self.script_file.as_deref().map(File::read).transpose().map_err(input)?;
        Ok(file.or(self.script.as_ref().map(|text| File::new("script", text))))
    }

    fn casting(self, probe: impl FnOnce() -> Result<sim::Run, RunError>) -> Result<Casting, RunError> {
        Ok(Casting {
            characters: self.play,
            players: self.players,
            ..faculty::casting(self.faculties, probe)?
        })
    }

    fn load(self, stored: &impl StoredRun, at: Option<u64>) -> Result<Run, RunError> {
        let change = Change { at: None, with: self.with_.clone(), set: self.set.clone(), script: None };
        let script = self.script()?;
        let casting = self.casting(|| sim::Run::load(stored, change.clone(), Casting::default()))?;
        let run = sim::Run::load(stored, Change { at, script, ..change }, casting)?;
        run.unloaded().map_or(Ok(()), |why| Err(input(why))).map(|()| run.into())
    }
}

impl From<sim::Run> for Run {
    fn from(run: sim::Run) -> Self {
        Self(Mutex::new(run))
    }
}

impl Run {
    /// Waiting for the lock would never end in a callback, so a run that is in use is an error.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut sim::Run) -> Result<T, RunError> + Send,
    ) -> PyResult<T> {
        detached(py, || match self.0.try_lock() {
            Ok(mut run) => work(&mut run),
            Err(TryLockError::WouldBlock) => {
                Err(input("this run is in use by another thread, or by the call that led to this callback"))
            }
            Err(TryLockError::Poisoned(_)) => {
                Err(input("this run has met a bug in Troupe, and cannot go on"))
            }
        })
    }
}

fn json(value: &impl Serialize) -> Result<String, RunError> {
    serde_json::to_string(value).map_err(input)
}

fn events_json<'a>(events: impl Iterator<Item = &'a std::sync::Arc<Event>>) -> String {
    format!("[{}]", Vec::from_iter(events.map(|event| jsonl(event))).join(","))
}

fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn open(py: Python<'_>, world: PathBuf, seed: u64, options: Options) -> PyResult<Self> {
        detached(py, || {
            let request = Request { world, with: options.with_.clone(), set: options.set.clone() };
            let script = options.script()?.unwrap_or(File::new("script", ""));
            let casting = options.casting(|| sim::Run::open(&request, seed, &script, Casting::default()))?;
            sim::Run::open(&request, seed, &script, casting).map(Self::from)
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, store: &str, at: Option<u64>, options: Options) -> PyResult<Self> {
        detached(py, || options.load(&Stored::named(store).map_err(input)?, at))
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        // Apart, so that nothing is stored if a faculty cannot be saved.
        let record = self.with(py, |run| run.record())?;
        detached(py, || store(&record, &folder).map_err(input))
    }

    fn fork(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, |run| Ok(run.clone().into()))
    }

    fn fork_changed(&self, py: Python<'_>, at: Option<u64>, options: Options) -> PyResult<Self> {
        let record = self.with(py, |run| run.record())?;
        detached(py, || options.load(&record, at))
    }

    fn restart(&self, py: Python<'_>, seed: u64) -> PyResult<Self> {
        self.with(py, |run| run.restart(seed).map(Self::from))
    }

    /// The last tick that has been played, and the seed.
    fn clock(&self, py: Python<'_>) -> PyResult<(u64, u64)> {
        self.with(py, |run| Ok((run.tick().0, run.world().state().seed.0)))
    }

    /// The whole cast, and those of it whom Troupe's minds play.
    fn cast(&self, py: Python<'_>) -> PyResult<(Vec<String>, Vec<String>)> {
        self.with(py, |run| Ok((texts(run.world().cast()), texts(run.own_cast()))))
    }

    /// Plays ticks, and returns the warnings so far. It stops between ticks for an exception or a signal.
    fn advance(&self, py: Python<'_>, mut ticks: u64) -> PyResult<Vec<String>> {
        loop {
            let warnings = self.with(py, |run| {
                let began = Instant::now();
                while ticks > 0 && !has_raised() && began.elapsed() < BETWEEN_SIGNALS {
                    run.advance()?;
                    ticks -= 1;
                }
                let is_done = ticks == 0 && !has_raised();
                Ok(is_done.then(|| run.take_doubts().into_iter().chain(run.take_warnings()).collect()))
            })?;
            match warnings {
                Some(warnings) => return Ok(warnings),
                None => py.check_signals()?,
            }
        }
    }

    fn take_story(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |run| Ok(events_json(run.take_story().iter())))
    }

    fn story(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |run| Ok(events_json(run.story())))
    }

    fn type_line(&self, py: Python<'_>, who: &str, line: &str) -> PyResult<()> {
        self.with(py, |run| run.type_line(who, line))
    }

    fn direct(&self, py: Python<'_>, character: &str, words: &str) -> PyResult<()> {
        self.with(py, |run| run.direct(character, words))
    }

    fn choices(&self, py: Python<'_>, who: &str) -> PyResult<String> {
        self.with(py, |run| json(&run.world().choices(&run.played(who)?)))
    }

    fn choose(&self, py: Python<'_>, who: &str, id: String, fill: Vec<String>) -> PyResult<()> {
        self.with(py, |run| run.choose(&run.played(who)?, Picked { id, fill }))
    }

    fn look(&self, py: Python<'_>, who: &str) -> PyResult<String> {
        self.with(py, |run| Ok(run.world().look(&run.played(who)?)))
    }

    fn learner(&self, py: Python<'_>, who: &str) -> PyResult<Learner> {
        self.with(py, |run| Ok(Learner(run.learner(&run.played(who)?))))
    }

    fn observe(&self, py: Python<'_>, learner: &Learner) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.with(py, |run| Ok(run.observe(&learner.0)))
    }

    fn read(&self, py: Python<'_>, who: &str) -> PyResult<Vec<String>> {
        self.with(py, |run| Ok(run.read(&run.played(who)?)))
    }

    fn played(&self, py: Python<'_>, who: &str) -> PyResult<String> {
        self.with(py, |run| Ok(run.played(who)?.to_string()))
    }

    fn is_busy(&self, py: Python<'_>, who: &str) -> PyResult<bool> {
        self.with(py, |run| Ok(run.is_busy(&run.played(who)?)))
    }

    fn ask(
        &self,
        py: Python<'_>,
        name: &str,
        question: &str,
        listener: Option<&str>,
        tick: Option<u64>,
    ) -> PyResult<String> {
        self.with(py, |run| json(&run.ask(name, question, listener, tick)?))
    }

    fn why(
        &self,
        py: Python<'_>,
        name: &str,
        behaviour: Option<&str>,
        tick: Option<u64>,
    ) -> PyResult<String> {
        let not = behaviour.map(|name| name.trim().to_lowercase().replace(' ', "_").into());
        self.with(py, |run| run.explain(&Inquiry { not, ..Inquiry::of(name) }, tick))
    }

    fn portrait(&self, py: Python<'_>, name: &str, tick: Option<u64>) -> PyResult<String> {
        self.with(py, |run| json(&run.portrait(&Inquiry::of(name), tick)?))
    }

    fn condition(&self, py: Python<'_>, text: &str) -> PyResult<Condition> {
        self.with(py, |run| run.condition(text).map(Condition))
    }

    fn prove(&self, py: Python<'_>, condition: &Condition, me: Option<&str>) -> PyResult<String> {
        self.with(py, |run| {
            let me = me.map(|me| run.played(me).or_else(|_| run.character(me))).transpose()?;
            let given = me.iter().fold(Bindings::default(), |given, me| given.with("Me", me));
            Ok(proofs_json(&run.prove(&condition.0, &given)?))
        })
    }

    fn prove_in_mind(&self, py: Python<'_>, name: &str, text: &str) -> PyResult<String> {
        self.with(py, |run| Ok(proofs_json(&run.prove_in_mind(name, text)?)))
    }
}
