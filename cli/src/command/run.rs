//! `troupe run`: all three services, and a seat.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use troupe_ops::shutdown;

use crate::args::{PackArgs, SettingsArgs, data_folder, flag};
use crate::supervisor::{Plan, Supervisor};

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// The folder that holds the journal [default: troupe-data/WORLD]
    #[arg(long, value_name = "DIR")]
    data: Option<String>,
    /// Only run the services, and log to standard error
    #[arg(long)]
    headless: bool,
    /// Write the addresses and process ids here once all are ready, and after each restart
    #[arg(long, value_name = "FILE")]
    ready_file: Option<PathBuf>,
    /// Your name in the story [default: your log-in name]
    #[arg(long)]
    name: Option<String>,
    /// The seed of a new story [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The real time that one tick takes [default: 1000]
    #[arg(long, value_name = "MS")]
    tick_ms: Option<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    // Logs would land on a seated player's prompt, so there they go to a file.
    if args.headless { super::with_telemetry("troupe", supervise(args)).await } else { supervise(args).await }
}

async fn supervise(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let flags = [
        ("--data", "world.data", &args.data),
        ("--name", "play.name", &args.name),
        ("--tick-ms", "world.tick_ms", &args.tick_ms),
    ];
    let settings = args.settings.load(&flags)?;
    let data = data_folder(&settings, &args.pack.load()?);
    std::fs::create_dir_all(&data)
        .with_context(|| format!("cannot make the data folder {}", data.display()))?;
    let own = [flag("--data", &data), flag("--tick-ms", settings.world.tick_ms.to_string())];
    let seed = args.seed.map(|seed| flag("--seed", seed.to_string()));
    let log = data.join("services.log");
    let plan = Plan {
        world_args: args
            .pack
            .passed_on()
            .into_iter()
            .chain(args.settings.passed_on())
            .chain(own)
            .chain(seed)
            .collect(),
        bridge_args: args.settings.passed_on(),
        agent_args: args.settings.passed_on(),
        agents: 1,
        log: (!args.headless).then(|| log.clone()),
        quiet: false,
        ready_file: args.ready_file,
    };
    let Some(supervisor) = Supervisor::start(plan, stop.clone()).await? else { return Ok(()) };
    let roster = supervisor.roster();
    let attend = async {
        if args.headless {
            stop.cancelled().await;
            return Ok(());
        }
        let (web, telnet, data) = (&roster.web, roster.telnet.replace(':', " "), data.display());
        let is_usual = roster.bridge == settings.direct_bridge();
        let bridge = if is_usual { String::new() } else { format!(" --bridge {}", roster.bridge) };
        writeln!(
            std::io::stdout(),
            "The stage is at http://{web}/\nOthers can join with \"telnet {telnet}\". Ctrl-C ends the run.\nDirect a character with \"troupe direct NAME{bridge}\".\nThe story is kept in {data}.\n"
        )?;
        let (notices, noticed) = tokio::sync::mpsc::channel(64);
        tokio::spawn(async move { crate::log_tail::follow(&log, notices).await });
        super::play::sit(&roster.world, &settings, noticed, stop.clone()).await
    };
    let trouble = async {
        let error = supervisor.oversee().await;
        // The seat must see this, and not just be dropped, so that it restores the terminal.
        stop.cancel();
        error
    };
    let attend = async { (attend.await, stop.cancel()).0 };
    let (trouble, attended) = tokio::join!(stop.run_until_cancelled(trouble), attend);
    supervisor.stop().await;
    trouble.map_or(attended, Err)
}
