//! Crowds in real time, through the three services, while players ask questions.

use std::time::{Duration, Instant};

use troupe_authoring::starter::{self, Files};

use crate::figures::{Figures, percentile};
use crate::questions::Questioners;
use crate::services::Services;
use crate::usage::{MIB, Usage, measurable};
use crate::{Bench, crowd_of};

const METRICS: [&str; 2] = ["troupe_agent_minds", "troupe_agent_decisions_total"];
const USUAL_TICK_MS: u32 = 1000;
const OVERLOADED_TICK_MS: u32 = 50;
/// Enough that nobody is asked again while it is still answering. A villager is often alone in its place.
const CROWD_PLAYERS: usize = 100;
const VILLAGE_PLAYERS: usize = 400;

struct Run {
    minds: f64,
    /// Of the world, the bridge and the agent.
    cores: [f64; 3],
    /// Of all three, after the warm-up and at the end.
    resident_bytes: (f64, f64),
    figures: Figures,
}

/// It is read every second.
async fn worst_lag(services: &Services, seconds: u32) -> anyhow::Result<f64> {
    let (mut worst, mut second) = (0.0, tokio::time::interval(Duration::from_secs(1)));
    for _ in 0..=seconds {
        second.tick().await;
        worst = services.metrics(["troupe_agent_idle_lag_ticks"]).await?[0].max(worst);
    }
    Ok(worst)
}

async fn run(
    bench: &Bench<'_>,
    what: &str,
    files: &Files,
    players: usize,
    tick_ms: u32,
) -> anyhow::Result<Run> {
    bench.step(&format!("loading {what}"));
    let services = Services::start(bench, &bench.pack(what, files)?, tick_ms).await?;
    let mut questioners = Questioners::join(&services, players).await?;
    bench.step(&format!("warming up {what} for {} s", bench.size.seconds.div_ceil(2)));
    questioners.wait(Duration::from_secs(bench.size.seconds.div_ceil(2).into())).await?;

    bench.step(&format!("questioning {what} for {} s", bench.size.seconds));
    let ([_, decided], before, began) =
        (services.metrics(METRICS).await?, services.usages()?, Instant::now());
    let ((), lag) =
        tokio::try_join!(questioners.ask_for(bench.duration()), worst_lag(&services, bench.size.seconds))?;
    let ([minds, decisions], after) = (services.metrics(METRICS).await?, services.usages()?);
    let (wall_s, decisions) = (began.elapsed().as_secs_f64(), decisions - decided);
    let (acts, faculties) = (questioners.acts as f64, questioners.faculties.len() as f64);
    let mut times = questioners.times().await?;
    services.stop().await?;

    let cores = [0, 1, 2].map(|service| (after[service].cpu_s - before[service].cpu_s) / wall_s);
    let resident = |usages: &[Usage]| usages.iter().map(|usage| usage.resident_bytes).sum::<f64>();
    let answered = times.iter().filter(|time| **time < Duration::MAX).count();
    let figures = vec![
        ("minds", "minds", minds),
        ("decisions_per_mind_s", "decisions a second by each, on average", decisions / minds / wall_s),
        ("acts_per_s", "acts a second", acts / wall_s),
        ("decisions_per_act", "decisions for each act", decisions / acts),
        ("faculties", "of the faculties acted", faculties),
        ("idle_lag_ticks", "ticks by which idle thought was behind, at worst", lag),
        ("questions", "questions", times.len() as f64),
        ("answered", "answers", answered as f64),
        ("p50_ms", "ms from a question to its answer, at the median", percentile(&mut times, 50)),
        (
            "p99_ms",
            "ms at the 99th percentile, with the unanswered counted as slowest",
            percentile(&mut times, 99),
        ),
        ("world_cores", "cores used by the world", cores[0]),
        ("bridge_cores", "cores used by the bridge", cores[1]),
        ("agent_cores", "cores used by the agent", cores[2]),
        ("world_mib", "MiB of memory in the world", after[0].resident_bytes / MIB),
        ("bridge_mib", "MiB in the bridge", after[1].resident_bytes / MIB),
        ("agent_mib", "MiB in the agent", after[2].resident_bytes / MIB),
    ];
    Ok(Run { minds, cores, resident_bytes: (resident(&before), resident(&after)), figures })
}

async fn generated(bench: &Bench<'_>, minds: u32, tick_ms: u32) -> anyhow::Result<Run> {
    run(bench, &format!("{minds} minds"), &crowd_of(minds), CROWD_PLAYERS, tick_ms).await
}

pub(crate) async fn crowd(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let small = generated(bench, bench.size.minds / 10, USUAL_TICK_MS).await?;
    let mut large = generated(bench, bench.size.minds, USUAL_TICK_MS).await?;
    let (less, more) = (small.resident_bytes.1, large.resident_bytes.1);
    let cpu_s = |run: &Run| measurable(run.cores.iter().sum::<f64>() * f64::from(bench.size.seconds));
    large.figures.extend([
        (
            "kib_per_mind",
            "KiB in all three for each mind beyond the first tenth",
            (more - less) / 1024.0 / (large.minds - small.minds),
        ),
        ("tenfold_cpu", "times the CPU of a tenth as many minds", cpu_s(&large) / cpu_s(&small)),
        ("tenfold_memory", "times their memory", more / less),
    ]);
    Ok(large.figures)
}

pub(crate) async fn villages(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let files = starter::copies("village", bench.size.minds / 10);
    Ok(run(bench, "villages", &files, VILLAGE_PLAYERS, USUAL_TICK_MS).await?.figures)
}

pub(crate) async fn overload(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let Run { mut figures, resident_bytes: (before, after), .. } =
        generated(bench, bench.size.minds, OVERLOADED_TICK_MS).await?;
    figures.push(("memory_growth", "times the memory that there was after the warm-up", after / before));
    Ok(figures)
}
