//! What a long journal costs to write, and to start with.

use std::path::Path;
use std::time::Instant;

use troupe_authoring::starter::TO_A_ROOM;

use crate::figures::{Figures, percentile};
use crate::services::{Player, Services, done, line};
use crate::telnet::Terminal;
use crate::usage::{MIB, measurable};
use crate::{Bench, crowd_of};

const STARTS: usize = 5;
/// The lines that are sent before waiting for them to be done.
const BURST: u64 = 500;

/// The median, from starting the services to a player's first prompt. So the making of a new journal is left out.
async fn start_ms(bench: &Bench<'_>, pack: &Path) -> anyhow::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..STARTS {
        let began = Instant::now();
        let services = Services::start(bench, pack, 1000).await?;
        Terminal::join(&services.endpoints.telnet, "reader").await?;
        times.push(began.elapsed());
        services.stop().await?;
    }
    Ok(percentile(&mut times, 50))
}

/// Each line is an event that a room of minds witnesses.
async fn talk(player: &mut Player, from: u64, to: u64) -> anyhow::Result<()> {
    for first in (from + 1..=to).step_by(BURST as usize) {
        let last = to.min(first + BURST - 1);
        player
            .send((first..=last).map(|number| line(number, format!("emote counts to {number}"))).collect())
            .await;
        done(player, last).await?;
    }
    Ok(())
}

pub(crate) async fn measure(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    bench.step("starting with an empty journal");
    let pack = bench.pack("room", &crowd_of(TO_A_ROOM))?;
    let empty_ms = start_ms(bench, &pack).await?;

    bench.step(&format!("writing {} events", bench.size.events));
    let (services, events) = (Services::start(bench, &pack, 1000).await?, u64::from(bench.size.events));
    let mut player = services.join("writer").await?;
    player.send(vec![line(1, "go room0".into())]).await;
    done(&mut player, 1).await?;
    let started = services.usage()?.cpu_s;
    talk(&mut player, 1, events / 10).await?;
    let tenth = services.usage()?;
    talk(&mut player, events / 10, events).await?;
    let (whole, data) = (services.usage()?, services.data.clone());
    drop(player);
    services.stop().await?;
    let bytes: u64 =
        std::fs::read_dir(data)?.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();

    bench.step("starting with them");
    let long_ms = start_ms(bench, &pack).await?;
    Ok(vec![
        ("events", "events", events as f64),
        ("disk_mib", "MiB on disk", bytes as f64 / MIB),
        (
            "tenfold_cpu",
            "times the CPU of the first tenth, to write them all",
            (whole.cpu_s - started) / measurable(tenth.cpu_s - started),
        ),
        ("tenfold_memory", "times the memory", whole.resident_bytes / tenth.resident_bytes),
        ("empty_start_ms", "ms to the first prompt with an empty journal", empty_ms),
        ("long_start_ms", "ms with this one", long_ms),
        ("times_empty", "times as long", long_ms / empty_ms),
    ])
}
