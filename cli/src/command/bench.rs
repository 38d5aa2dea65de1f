//! `troupe bench`: measures this build on this machine.

mod crowd;
mod deciding;
mod direction;
mod floor;
mod journal;
mod questions;
mod report;
mod rig;
mod telnet;
mod usage;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::ValueEnum;
use tokio_util::sync::CancellationToken;
use troupe_authoring::starter::{self, Files};
use troupe_ops::shutdown;

use self::report::{Figures, Progress, Report};
use crate::failure::Failed;
use crate::failure::warn;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure [default: all of them, in about ten minutes]
    #[arg(value_enum, value_name = "MEASURE")]
    measures: Vec<Measure>,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
    /// The size of the largest crowd. The others are a tenth of it
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(20..=50_000))]
    minds: u32,
    /// How long a crowd is measured, after half as long to warm up. The other measures scale with it
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    /// The length of the long journal
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100..=100_000_000))]
    events: u32,
    /// Keep the journals under this folder until the end. Its disk is the one that is measured
    #[arg(long, value_name = "DIR", default_value = ".")]
    scratch: PathBuf,
    /// Only simulate this pack, and print what that took
    #[arg(long, hide = true)]
    simulate: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Measure {
    /// Fifty players talking over telnet
    Telnet,
    /// Decisions in `sim`
    Decisions,
    /// A crowd in real time, which is asked a hundred questions a second
    Crowd,
    /// Copies of the village in real time, which are asked a hundred questions a second
    Villages,
    /// A crowd whose ticks are twenty times as short, to go past capacity
    Overload,
    /// From a direction to its instruction at a renderer
    Direction,
    /// Ten times the characters, places and behaviours, in `sim`
    Growth,
    /// Writing a long journal, and starting with it
    Journal,
}

/// What every measure is given.
struct Bench {
    minds: u32,
    seconds: u32,
    events: u32,
    /// It is removed when the measure ends.
    folder: PathBuf,
    progress: Progress,
    /// Ends the services of this measure.
    rigs: tokio_util::task::TaskTracker,
}

impl Bench {
    fn duration(&self) -> Duration {
        Duration::from_secs(self.seconds.into())
    }

    fn pack(&self, name: &str, files: &Files) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join(name);
        starter::write(files, &folder)?;
        Ok(folder)
    }

    async fn measure(&self, measure: Measure) -> anyhow::Result<Figures> {
        match measure {
            Measure::Telnet => telnet::measure(self).await,
            Measure::Decisions => deciding::decisions(self).await,
            Measure::Crowd => crowd::crowd(self).await,
            Measure::Villages => crowd::villages(self).await,
            Measure::Overload => crowd::overload(self).await,
            Measure::Direction => direction::measure(self).await,
            Measure::Growth => deciding::growth(self).await,
            Measure::Journal => journal::measure(self).await,
        }
    }
}

/// As `troupe new` writes it.
fn crowd_of(characters: u32) -> Files {
    starter::crowd(characters.div_ceil(starter::TO_A_ROOM), characters)
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match &args.simulate {
        Some(pack) => deciding::simulate(pack, args.seconds),
        None => {
            // One thread, so that the load takes as little as it can from what it measures.
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            super::finish(runtime, async { measure_all(&args, &shutdown::on_signal(false)?).await })
        }
    }
}

async fn measure_all(args: &Args, stop: &CancellationToken) -> anyhow::Result<()> {
    let scratch = || {
        let folder = tempfile::Builder::new().prefix("troupe-bench-").tempdir_in(&args.scratch);
        folder.map_err(|why| {
            let why = match why.kind() {
                ErrorKind::NotFound => "there is no such folder".into(),
                kind => kind.to_string(),
            };
            anyhow!("cannot make a folder in {}: {why}", args.scratch.display())
        })
    };
    scratch()?;
    if cfg!(debug_assertions) {
        warn("this is a debug build, so its figures say little; build with `cargo build --release`");
    }
    let all = Measure::value_variants().iter();
    let measures: Vec<_> =
        all.filter(|measure| args.measures.is_empty() || args.measures.contains(measure)).collect();
    let mut report = Report::begin(args)?;
    for (index, measure) in measures.iter().enumerate() {
        let (folder, value) = (scratch()?, measure.to_possible_value().context("a measure has a name")?);
        let bench = Bench {
            minds: args.minds,
            seconds: args.seconds,
            events: args.events,
            folder: folder.path().into(),
            progress: Progress::new(format!("[{}/{}] {}", index + 1, measures.len(), value.get_name())),
            rigs: Default::default(),
        };
        let measured = stop.run_until_cancelled(bench.measure(**measure)).await;
        bench.rigs.close();
        bench.rigs.wait().await;
        drop(bench);
        let Some(figures) = measured else {
            report.end()?;
            return Err(Failed(anyhow!("it was interrupted")).into());
        };
        report.add(&value, figures)?;
    }
    report.end()
}
