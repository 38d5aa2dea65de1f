//! `troupe run`: all three services, and a seat.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tokio::task::block_in_place;
use troupe_ops::access::Security;
use troupe_ops::settings::Settings;
use troupe_ops::shutdown;
use troupe_ops::telemetry::Logging;
use troupe_store::Location;
use troupe_world::State;
use troupe_world_service::DATA_ROOT;

use crate::args::{
    AccessArgs, PackArgs, ReplaceArgs, StoreArgs, choose_store, flag, named_store, web_scheme,
};
use crate::supervisor::{Plan, Supervisor, dialled};

/// Notices beyond this are not shown, but are still in the log.
const MAX_WAITING_NOTICES: usize = 1024;

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    replace: ReplaceArgs,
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
    access: AccessArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let flags = [("--name", "play.name", &args.name), ("--tick-ms", "world.tick_ms", &args.tick_ms)];
    let (settings, security) = args.access.load("player", &[&flags[..], &args.store.flags()].concat())?;
    let is_headless = args.headless;
    let supervised = supervise(args, &settings, security);
    // Logs would land on a seated player's prompt, so there they go to a file.
    if is_headless {
        super::with_telemetry("troupe", &settings, supervised).await
    } else {
        super::with_logging("troupe-play", Logging::Terminal, supervised).await
    }
}

async fn supervise(args: Args, settings: &Settings, security: Security) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let (pack, named) = (args.pack.load()?, named_store(settings)?);
    args.replace.check(named.as_ref())?;
    let (store, found) = block_in_place(|| choose_store(named, &pack.edition));
    let story = block_in_place(|| super::world::look_at_story(&store, &args.replace.apply(pack.edition)))?;
    let progress = story.map(|state| progress(&state)).unwrap_or_default();
    let (data, mut own) = match &store {
        Location::Folder(data) => (data.clone(), vec![flag("--data", data)]),
        Location::Postgres(_) => (Path::new(DATA_ROOT).join(pack.name), args.store.passed_on()),
    };
    std::fs::create_dir_all(&data)
        .with_context(|| format!("cannot make the data folder {}", data.display()))?;
    own.push(flag("--tick-ms", settings.world.tick_ms.to_string()));
    own.extend(args.replace.replace_world.then(|| "--replace-world".into()));
    let seed = args.seed.map(|seed| flag("--seed", seed.to_string()));
    let (notify, notices) = tokio::sync::mpsc::channel(MAX_WAITING_NOTICES);
    let plan = Plan {
        world_args: args
            .pack
            .passed_on()
            .into_iter()
            .chain(args.access.passed_on())
            .chain(own)
            .chain(seed)
            .collect(),
        bridge_args: args.access.passed_on(),
        agent_args: args.access.passed_on(),
        agents: 1,
        log: (!args.headless).then(|| data.join("services.log")),
        notices: (!args.headless).then_some(notify),
        quiet: false,
        bare: false,
        ready_file: args.ready_file,
        liveness: settings.liveness,
    };
    let Some(supervisor) = Supervisor::start(plan, stop.clone()).await? else { return Ok(()) };
    drop(found);
    let roster = supervisor.roster();
    let attend = async {
        if args.headless {
            tracing::info!("The story is kept in {store}.{progress}");
            stop.cancelled().await;
            return Ok(());
        }
        let (scheme, web, bridge) =
            (web_scheme(settings.security.keys.is_some()), dialled(&roster.web), dialled(&roster.bridge));
        let telnet = match roster.telnet.rsplit_once(':') {
            Some((host, port)) => format!("Others can join with \"telnet {host} {port}\". "),
            None => String::new(),
        };
        let bridge =
            if bridge == settings.direct_bridge() { String::new() } else { format!(" --bridge {bridge}") };
        writeln!(
            std::io::stdout(),
            "The stage is at {scheme}://{web}/\n{telnet}Ctrl-C ends the run.\nDirect a character with \"troupe direct NAME{bridge}\".\nThe story is kept in {store}.{progress}\n"
        )?;
        super::play::sit(&security.peer(&dialled(&roster.world))?, settings, notices, stop.clone()).await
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

/// A sentence that says whether the story resumes or begins.
fn progress(state: &State) -> String {
    match state.edition() {
        Some(_) => format!(" It resumes at tick {}, after event {}.", state.tick, state.events()),
        None => " It is a new story, which begins now.".into(),
    }
}
