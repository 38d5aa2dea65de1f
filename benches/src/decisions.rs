//! Crowds in `sim`, each in a process of its own so that its memory can be read.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use troupe_authoring::Request;
use troupe_authoring::starter::{self, Files, TO_A_ROOM};
use troupe_sim::{Sim, SimOptions};

use crate::figures::Figures;
use crate::usage::{MIB, Usage, measurable};
use crate::{Bench, crowd_of};

/// By then a crowd is acting at its usual rate.
const WARM_UP_TICKS: u64 = 30;
/// How many ticks are simulated for each second of `--seconds`.
const TICKS_A_SECOND: u64 = 5;
/// The ticks for which the town is played, unless `--seconds` is less than a minute.
const TWO_DAYS: u64 = 3600;

#[derive(Serialize, Deserialize)]
struct Simulated {
    /// After the warm-up.
    decisions: f64,
    acts: f64,
    cpu_s: f64,
    /// With the loading and the warm-up.
    whole: Usage,
}

/// Simulates a pack in this process, and returns what that took as JSON, for the parent process to read.
pub fn simulate(pack: &Path, seconds: u32) -> anyhow::Result<String> {
    let options =
        SimOptions::lockstep(0, WARM_UP_TICKS + TICKS_A_SECOND * u64::from(seconds), Default::default());
    let (edition, me) = (troupe_authoring::load(&Request::of(pack))?.edition, [std::process::id()]);
    let mut sim = Sim::new(edition, options)?;
    while sim.world().state().tick.0 < WARM_UP_TICKS && sim.step() {
        sim.take_story();
    }
    let (before, warm_up, mut acts) = (Usage::of(&me)?, sim.decisions(), 0);
    while sim.step() {
        acts += sim.take_story().len();
    }
    ensure!(sim.fault().is_none(), "{}", sim.fault().unwrap_or_default());
    let (whole, decisions) = (Usage::of(&me)?, (sim.decisions() - warm_up) as f64);
    let simulated = Simulated { decisions, acts: acts as f64, cpu_s: whole.cpu_s - before.cpu_s, whole };
    Ok(serde_json::to_string(&simulated)?)
}

async fn in_a_child(bench: &Bench<'_>, what: &str, files: &Files) -> anyhow::Result<Simulated> {
    run_child(bench, what, files, bench.size.seconds).await
}

async fn run_child(bench: &Bench<'_>, what: &str, files: &Files, seconds: u32) -> anyhow::Result<Simulated> {
    bench.step(what);
    let mut command = bench.launcher.simulation(&bench.pack(what, files)?, seconds)?;
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await?;
    serde_json::from_slice(&output.stdout).ok().with_context(|| {
        format!(
            "the simulation of {what} failed ({}): {}",
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        )
    })
}

pub(crate) async fn decisions(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let minds = bench.size.minds / 10;
    let run = in_a_child(bench, &format!("{minds} characters"), &crowd_of(minds)).await?;
    Ok(vec![
        ("minds", "minds", minds.into()),
        ("decisions", "decisions", run.decisions),
        ("decisions_per_act", "decisions for each act", run.decisions / run.acts),
        (
            "decisions_per_cpu_s",
            "decisions per CPU-second, with the bodies' and the world's work",
            run.decisions / measurable(run.cpu_s),
        ),
        ("memory_mib", "MiB of memory", run.whole.resident_bytes / MIB),
    ])
}

pub(crate) async fn town(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let ticks = TWO_DAYS * u64::from(bench.size.seconds.min(60)) / 60;
    let seconds = u32::try_from(ticks.saturating_sub(WARM_UP_TICKS) / TICKS_A_SECOND)?;
    let run =
        run_child(bench, "the town", &troupe_authoring::town::generate(25, Default::default()), seconds)
            .await?;
    Ok(vec![
        ("ticks", "ticks, at 1,800 to a day", ticks as f64),
        ("cpu_s", "CPU-seconds, with the loading", measurable(run.whole.cpu_s)),
        ("acts", "acts", run.acts),
        ("memory_mib", "MiB of memory", run.whole.resident_bytes / MIB),
    ])
}

pub(crate) async fn growth(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let tenfold = async |what: &str, count: u32, pack: &dyn Fn(u32) -> Files| {
        let small = in_a_child(bench, &format!("{count} {what}"), &pack(count)).await?;
        anyhow::Ok((small, in_a_child(bench, &format!("{} {what}", 10 * count), &pack(10 * count)).await?))
    };
    let (tenth, few) = (bench.size.minds / 10, bench.size.minds.div_ceil(100));
    let characters = tenfold("characters", tenth, &crowd_of).await?;
    let places = tenfold("places", tenth, &|places| starter::crowd(places, few)).await?;
    let versatile = |behaviours| starter::versatile_crowd(tenth.div_ceil(TO_A_ROOM), tenth, behaviours);
    let behaviours = tenfold("behaviours", 100, &versatile).await?;
    let ratio = |(small, large): &(Simulated, Simulated), of: fn(&Simulated) -> f64| of(large) / of(small);
    Ok(vec![
        (
            "characters_cpu",
            "times the CPU, for ten times the characters",
            ratio(&characters, |run| measurable(run.whole.cpu_s)),
        ),
        ("characters_memory", "times the memory", ratio(&characters, |run| run.whole.resident_bytes)),
        (
            "places_cpu",
            "times the CPU, for ten times the places",
            ratio(&places, |run| measurable(run.whole.cpu_s)),
        ),
        ("places_memory", "times the memory", ratio(&places, |run| run.whole.resident_bytes)),
        (
            "behaviours_time",
            "times the time for a decision, for ten times the behaviours",
            ratio(&behaviours, |run| measurable(run.cpu_s) / run.decisions),
        ),
    ])
}
