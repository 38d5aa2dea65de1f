//! The rules for continuing a stored lockstep run: resuming it at its end, or forking it at any tick.

use std::path::PathBuf;
use std::sync::Arc;

use troupe_authoring::{LoadError, LoadedPack, Request, load_script, load_with};
use troupe_mind::faculty::{self, Faculty, MakeFaculties};
use troupe_model::{Position, Tick};
use troupe_pack::{File, Report};
use troupe_world::{Edition, Script, ScriptLine, State};

use crate::{Past, Rerun, RerunError, StoredError, StoredRun};

/// How many ticks a run plays when no last tick is given.
pub const DEFAULT_TICKS: u64 = 300;

const NAME_A_WORLD: &str = "to go on under a pack as it is now, fork the run and name that WORLD";

/// Everything that [`crate::Sim::resume`] needs.
pub struct Start {
    pub past: Past,
    pub edition: Edition,
    pub script: Script,
    pub last_tick: u64,
    /// Warnings about a fork's changed pack.
    pub doubts: Option<Report>,
}

/// How a resumed or forked run goes on.
#[derive(Clone, Copy, Default)]
pub struct Continuation<'a> {
    /// The default is the stored run's last tick for a fork before that, and otherwise [`DEFAULT_TICKS`] more.
    pub last_tick: Option<u64>,
    /// Replaces the stored script for the ticks that are still to come.
    pub script: Option<&'a File>,
}

/// How a fork's pack differs from the stored run's.
pub enum PackChange {
    /// Another pack takes its place.
    Replace(Request),
    /// The same pack gets more characters and overrides.
    Extend { with: Vec<PathBuf>, set: Vec<String> },
}

#[derive(Debug, thiserror::Error)]
pub enum ForkError {
    #[error(transparent)]
    Stored(#[from] StoredError),
    /// The new pack or script cannot be loaded.
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{run} is not a lockstep run; go on with it by `troupe run --data`")]
    RealTime { run: String },
    #[error("{run} has reached tick {played} already; give --ticks a later one")]
    AlreadyPlayed { run: String, played: Tick },
    #[error("a fork after tick {at} needs --ticks to be later than that")]
    EndsBeforeFork { at: Tick },
    #[error("{run} cannot be forked: {why}")]
    Rerun { run: String, why: RerunError },
    #[error("{run} was played under {}, which cannot be loaded now; {NAME_A_WORLD}\n{why}", world.display())]
    PackUnloadable { run: String, world: PathBuf, why: LoadError },
    #[error("{} has changed since {run} was played; {NAME_A_WORLD}", world.display())]
    PackChanged { run: String, world: PathBuf },
    #[error("{file}: line {line} is at tick {tick}, which has been played; the next is {next}")]
    ScriptInThePast { file: String, line: usize, tick: Tick, next: Tick },
}

/// Continues `run` from its stored checkpoints, under the same pack.
pub fn resume(run: &impl StoredRun, how: Continuation<'_>) -> Result<Start, ForkError> {
    let state = lockstep_state(run)?;
    let played = run.played_tick(&state, None)?;
    let last_tick = how.last_tick.unwrap_or(played.0 + DEFAULT_TICKS);
    if last_tick <= played.0 {
        return Err(ForkError::AlreadyPlayed { run: run.to_string(), played });
    }
    let (edition, script, doubts) = changed(run, &state, None, how.script, &[])?;
    Ok(Start { past: past_at_end(run, state, None)?, edition, script, last_tick, doubts })
}

/// The story at its last entry. It has the entries that its minds must catch up with, and any others `after` that.
pub(crate) fn past_at_end(
    run: &impl StoredRun,
    state: State,
    after: Option<Position>,
) -> Result<Past, StoredError> {
    let (mut past, mut oldest) = (Past::default(), state.position);
    for id in edition(run, &state)?.world.cast.keys() {
        let checkpoint = run.checkpoint(id)?;
        oldest = oldest.min(checkpoint.as_ref().map_or(state.since(id), |checkpoint| checkpoint.position));
        past.checkpoints.extend(checkpoint.map(|checkpoint| (id.clone(), checkpoint)));
    }
    past.entries = run.entries_after(after.unwrap_or(oldest))?.collect::<Result<_, _>>()?;
    Ok(Past { state, ..past })
}

/// Starts a run that shares `run` through the tick `at`, which defaults to its last.
pub fn fork(
    run: &impl StoredRun,
    at: Option<u64>,
    change: Option<PackChange>,
    how: Continuation<'_>,
) -> Result<Start, ForkError> {
    let state = lockstep_state(run)?;
    let (at, end) = (run.played_tick(&state, at)?, run.played_tick(&state, None)?);
    let last_tick = how.last_tick.unwrap_or(if at < end { end.0 } else { end.0 + DEFAULT_TICKS });
    if last_tick <= at.0 {
        return Err(ForkError::EndsBeforeFork { at });
    }
    let past = past_at(run, at, Arc::new(faculty::standard))?;
    let (edition, script, doubts) = changed(run, &past.state, change, how.script, &[])?;
    Ok(Start { past, edition, script, last_tick, doubts })
}

/// The pack and the script with which a story goes on from `state`, and any warnings about a changed pack.
pub(crate) fn changed(
    run: &impl StoredRun,
    state: &State,
    change: Option<PackChange>,
    script: Option<&File>,
    faculties: &[Box<dyn Faculty>],
) -> Result<(Edition, Script, Option<Report>), ForkError> {
    let old = edition(run, state)?;
    let changed = match change {
        Some(PackChange::Replace(request)) => Some(load_with(&request, faculties)?),
        Some(PackChange::Extend { with, set }) => {
            // Otherwise an edit to the files would be part of the fork without the user's knowledge.
            reload(run, old, faculties)?;
            let mut request = Request::behind(old);
            request.with.extend(with);
            request.set.extend(set);
            Some(load_with(&request, faculties)?)
        }
        None => None,
    };
    let script = match (script, &changed) {
        (Some(file), Some(changed)) => new_script(file, changed, state)?,
        (Some(file), None) => new_script(file, &reload(run, old, faculties)?, state)?,
        (None, _) => state.script.clone(),
    };
    Ok(match changed {
        Some(changed) => (changed.edition, script, changed.doubts),
        None => (old.clone(), script, None),
    })
}

fn lockstep_state(run: &impl StoredRun) -> Result<State, ForkError> {
    let state = run.state()?;
    if state.is_lockstep { Ok(state) } else { Err(ForkError::RealTime { run: run.to_string() }) }
}

fn edition<'a>(run: &impl StoredRun, state: &'a State) -> Result<&'a Edition, StoredError> {
    state.edition().ok_or_else(|| StoredError::NotBegun { run: run.to_string() })
}

/// Only the latest checkpoints are stored, so the minds are rerun to get them as they were at `tick`.
pub(crate) fn past_at(run: &impl StoredRun, tick: Tick, faculties: MakeFaculties) -> Result<Past, ForkError> {
    let (mut rerun, mut shared) = (Rerun::with_faculties(None, faculties), Vec::new());
    let entries = run.all_entries()?.inspect(|entry| shared.extend(entry.as_ref().ok().cloned()));
    rerun.run_to(tick, entries).map_err(|why| ForkError::Rerun { run: run.to_string(), why })?;
    Ok(rerun.into_past(shared))
}

/// Loads the files that `edition` was loaded from, and checks that they have not changed.
fn reload(
    run: &impl StoredRun,
    edition: &Edition,
    faculties: &[Box<dyn Faculty>],
) -> Result<LoadedPack, ForkError> {
    let request = Request::behind(edition);
    match load_with(&request, faculties) {
        Ok(loaded) if loaded.edition.digest() == edition.digest() => Ok(loaded),
        Ok(_) => Err(ForkError::PackChanged { run: run.to_string(), world: request.world }),
        Err(why) => Err(ForkError::PackUnloadable { run: run.to_string(), world: request.world, why }),
    }
}

/// Loads a script that replaces the stored one. It may repeat lines that have been played, but add none.
fn new_script(file: &File, pack: &LoadedPack, state: &State) -> Result<Script, ForkError> {
    let script = load_script(file, pack)?;
    let is_stored = |line: &ScriptLine| {
        let mut stored = state.script.0.iter();
        stored.any(|old| (old.tick, &old.who, &old.command) == (line.tick, &line.who, &line.command))
    };
    if let Some(&ScriptLine { line, tick, .. }) =
        script.0.iter().find(|line| line.tick < state.tick && !is_stored(line))
    {
        return Err(ForkError::ScriptInThePast { file: file.name.clone(), line, tick, next: state.tick });
    }
    Ok(script)
}
