//! `troupe bench`: measures this build on this machine.

mod report;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::pin::Pin;

use anyhow::anyhow;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use troupe_benches::{ANY_PORT, Endpoints, Launcher, Measure, ServiceOptions, Size};
use troupe_ops::shutdown;

use self::report::{Progress, Report};
use crate::args::flag;
use crate::failure::{Failed, warn};
use crate::supervisor::{Plan, Roster, Supervisor};

#[derive(clap::Args)]
pub struct Args {
    /// What to measure [default: all of them, in about ten minutes]
    #[arg(value_parser = measures(), value_name = "MEASURE")]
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

fn measures() -> impl TypedValueParser<Value = Measure> {
    let values = Measure::ALL.map(|measure| PossibleValue::new(measure.name()).help(measure.description()));
    let named = |name: String| {
        Measure::ALL.into_iter().find(|measure| measure.name() == name).ok_or("no such measure")
    };
    PossibleValuesParser::new(values).try_map(named)
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match &args.simulate {
        Some(pack) => Ok(writeln!(std::io::stdout(), "{}", troupe_benches::simulate(pack, args.seconds)?)?),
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
    let mut measures = Vec::from(Measure::ALL);
    measures.retain(|measure| args.measures.is_empty() || args.measures.contains(measure));
    let size = Size { minds: args.minds, seconds: args.seconds, events: args.events };
    let mut report = Report::begin(args)?;
    for (index, measure) in measures.iter().enumerate() {
        let folder = scratch()?;
        let progress = Progress::new(format!("[{}/{}] {}", index + 1, measures.len(), measure.name()));
        let figures =
            measure.run(size, folder.path(), &ThisBinary, &|step| progress.begin_step(step), stop).await;
        drop(progress);
        let Some(figures) = figures else {
            report.end()?;
            return Err(Failed(anyhow!("it was interrupted")).into());
        };
        report.add(*measure, figures)?;
    }
    report.end()
}

struct ThisBinary;

impl Launcher for ThisBinary {
    fn services(
        &self,
        ServiceOptions { pack, data, settings, tick_ms, agent_monitor }: ServiceOptions,
        ready: oneshot::Sender<anyhow::Result<Endpoints>>,
        stop: CancellationToken,
    ) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        let (config, listen) = (flag("--config", settings), flag("--listen", ANY_PORT));
        let plan = Plan {
            world_args: vec![
                pack.into(),
                config.clone(),
                listen.clone(),
                flag("--seed", "0"),
                flag("--data", data),
                flag("--telnet", ANY_PORT),
                flag("--tick-ms", tick_ms.to_string()),
            ],
            bridge_args: vec![config.clone(), listen, flag("--web", ANY_PORT)],
            agent_args: vec![config, flag("--monitor", agent_monitor)],
            agents: 1,
            quiet: true,
            bare: true,
            ..Plan::default()
        };
        Box::pin(async move {
            match Supervisor::start(plan, stop.clone()).await {
                Ok(Some(supervisor)) => {
                    let Roster { world, bridge, telnet, pids, .. } = supervisor.roster();
                    let pids = [pids.world, pids.bridge, pids.agents[0]];
                    let _ = ready.send(Ok(Endpoints { world, bridge, telnet, pids }));
                    stop.cancelled().await;
                    supervisor.stop().await;
                }
                Ok(None) => {}
                Err(why) => {
                    let _ = ready.send(Err(why));
                }
            }
        })
    }

    fn simulation(&self, pack: &Path, seconds: u32) -> std::io::Result<Command> {
        let mut command = Command::new(crate::program()?);
        command.arg("bench").args([flag("--simulate", pack), flag("--seconds", seconds.to_string())]);
        Ok(command)
    }
}
