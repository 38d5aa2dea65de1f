//! Takes up a stored lockstep run: where it ended, or at any tick of it.

use anyhow::{Context, ensure};
use troupe_authoring::{LoadedPack, Request};
use troupe_model::Tick;
use troupe_pack::File;
use troupe_sim::{Past, Rerun};
use troupe_world::{Edition, Script, State};
use troupe_world_service::JournalWriter;

use super::{Args, Start, USUAL_TICKS};
use crate::args::load_pack;
use crate::command::process_name;
use crate::stored::Stored;

fn open(name: &str) -> anyhow::Result<(Stored, State)> {
    let stored = Stored::named(name)?;
    let state = stored.state()?;
    ensure!(state.is_lockstep, "{stored} is not a lockstep run; go on with it by `troupe run --data`");
    Ok((stored, state))
}

pub(super) fn resume(args: &Args, name: &str, script: Option<&File>) -> anyhow::Result<Start> {
    ensure!(
        !std::path::Path::new(name).is_file(),
        "{name} is a backup, which is never written to; fork it, or restore it first"
    );
    // The writer comes first, so that nobody adds to what is then read.
    let scribe = JournalWriter::open(&Stored::named(name)?.location, &process_name())?;
    let (stored, state) = open(name)?;
    let (played, edition) = (stored.played(&state, None)?, edition(&state)?.clone());
    let last_tick = args.ticks.unwrap_or(played.0 + USUAL_TICKS);
    ensure!(last_tick > played.0, "{stored} has reached tick {played} already; give --ticks a later one");
    let script = script_for(script, &state, last_tick, || reload(&stored, &edition))?;
    let mut past = Past::default();
    let mut oldest = state.position;
    for id in edition.world.cast.keys() {
        let checkpoint = stored.journal.checkpoint(id)?;
        oldest = oldest.min(checkpoint.as_ref().map_or(state.since(id), |checkpoint| checkpoint.position));
        past.checkpoints.extend(checkpoint.map(|checkpoint| (id.clone(), checkpoint)));
    }
    past.entries = stored.after(oldest)?.collect::<Result<_, _>>()?;
    Ok(Start { past: Past { state, ..past }, edition, script, last_tick, scribe: Some(scribe) })
}

pub(super) fn fork(args: &Args, name: &str, script: Option<&File>) -> anyhow::Result<Start> {
    let (stored, whole) = open(name)?;
    let (at, end) = (stored.played(&whole, args.at)?, stored.played(&whole, None)?);
    let last_tick = args.ticks.unwrap_or(if at < end { end.0 } else { end.0 + USUAL_TICKS });
    ensure!(last_tick > at.0, "a fork after tick {at} needs --ticks to be later than that");
    let past = past_at(&stored, at)?;
    let old = edition(&past.state)?;
    let changed = match args.pack.request() {
        request if args.pack.names_world() => Some(load_pack(&request)?),
        Request { with, set, .. } if args.pack.is_typed() => {
            let (_, base) = (reload(&stored, old)?, Request::behind(old));
            Some(load_pack(&Request {
                with: [base.with, with].concat(),
                set: [base.set, set].concat(),
                ..base
            })?)
        }
        _ => None,
    };
    let edition = changed.as_ref().map_or(old, |loaded| &loaded.edition).clone();
    let script =
        script_for(script, &past.state, last_tick, || changed.map_or_else(|| reload(&stored, old), Ok))?;
    Ok(Start { past, edition, script, last_tick, scribe: None })
}

/// Only the last checkpoints are stored, so earlier minds are had by running them again.
fn past_at(stored: &Stored, tick: Tick) -> anyhow::Result<Past> {
    let (mut rerun, mut entries) = (Rerun::new(None), Vec::new());
    for entry in stored.whole()? {
        let entry = entries.push_mut(entry?).clone();
        if rerun.feed(entry).with_context(|| format!("{stored} cannot be forked"))?
            && rerun.tick() == Some(tick)
        {
            break;
        }
    }
    Ok(rerun.into_past(entries))
}

fn edition(state: &State) -> anyhow::Result<&Edition> {
    state.edition().context("the story has not begun")
}

/// The pack's files, which must still say what they said.
fn reload(stored: &Stored, edition: &Edition) -> anyhow::Result<LoadedPack> {
    let request = Request::behind(edition);
    let (world, remedy) =
        (request.world.display(), "to go on under a pack as it is now, fork the run and name that WORLD");
    let loaded = troupe_authoring::load(&request).map_err(|why| {
        anyhow::anyhow!("{stored} was played under {world}, which cannot be loaded now; {remedy}\n{why}")
    })?;
    ensure!(
        loaded.edition.digest() == edition.digest(),
        "{world} has changed since {stored} was played; {remedy}"
    );
    Ok(loaded)
}

/// A new script takes the place of the stored one, for the ticks that are still to come.
fn script_for(
    file: Option<&File>,
    state: &State,
    last_tick: u64,
    loaded: impl FnOnce() -> anyhow::Result<LoadedPack>,
) -> anyhow::Result<Script> {
    let Some(file) = file else { return Ok(state.script.clone()) };
    let script = troupe_authoring::load_script(file, &loaded()?)?;
    super::warn_of_lateness(&script, last_tick);
    let is_new = |line: &&troupe_world::ScriptLine| {
        !state
            .script
            .0
            .iter()
            .any(|old| (old.tick, &old.who, &old.command) == (line.tick, &line.who, &line.command))
    };
    if let Some(line) = script.0.iter().filter(|line| line.tick < state.tick).find(is_new) {
        anyhow::bail!(
            "{}: line {} is at tick {}, which has been played; the next is {}",
            file.name,
            line.line,
            line.tick,
            state.tick
        );
    }
    Ok(script)
}
