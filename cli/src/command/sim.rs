//! `troupe sim`: a lockstep run, in this process or across several.

use std::io::Write;
use std::path::PathBuf;

use anyhow::anyhow;
use tonic::Status;
use troupe_model::operator::WorldStatus;
use troupe_model::protocol::Page;
use troupe_model::{Position, Tick};
use troupe_ops::access::Security;
use troupe_ops::net::{Peer, Retry, is_refusal};
use troupe_ops::settings::Settings;
use troupe_ops::shutdown;
use troupe_pack::File;
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Wire, v1};
use troupe_sim::{Production, Sim, SimOptions};
use troupe_store::Location;
use troupe_world::Script;
use troupe_world_service::Journal;

use crate::args::{PackArgs, flag};
use crate::failure::{Failed, unanswered};
use crate::printer::{Format, Printer};
use crate::supervisor::{Plan, Supervisor};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// The same seed gives the same story
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run up to and including this tick. A tick is a second of story time
    #[arg(long, value_name = "N", default_value_t = 300)]
    ticks: u64,
    /// Timed input: lines of TICK WHO COMMAND
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// How to print the story
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Use the real services, with this many agent processes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: Option<u8>,
    /// Keep the story and its minds in this new folder. It uses the real services
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// With --processes, write their addresses and ids here, and again after each restart
    #[arg(long, value_name = "FILE", requires = "processes")]
    ready_file: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let production = args.pack.load()?;
    let file = args.script.as_deref().map(File::read).transpose()?;
    let script =
        file.as_ref().map(|file| troupe_sim::load_script(file, &production)).transpose()?.unwrap_or_default();
    if let Some(cue) = script.0.iter().find(|cue| cue.tick > Tick(args.ticks)) {
        warn(&format!(
            "script line {} is at tick {}, after the run ends at tick {}",
            cue.line, cue.tick, args.ticks
        ));
    }
    if let Some(data) =
        args.data.as_ref().filter(|data| Journal::open(&Location::Folder(data.into())).is_ok())
    {
        anyhow::bail!("{}: there is a story here already; choose another folder", data.display());
    }
    match args.processes.or(args.data.as_ref().map(|_| 1)) {
        None => in_one_process(&args, production, script),
        Some(agents) => {
            // The children read the same settings.
            let settings = Settings::load(None, &[])?;
            let security = Security::new(&settings.security, "watcher");
            let run = across_processes(&args, agents.into(), file, security);
            super::in_runtime(super::with_telemetry("troupe", &settings, run))
        }
    }
}

fn warn(warning: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {warning}");
}

fn in_one_process(args: &Args, production: Production, script: Script) -> anyhow::Result<()> {
    let mut sim = Sim::new(production.edition, SimOptions::lockstep(args.seed, args.ticks, script))?;
    let mut printer = Printer::new(args.format);
    while sim.step() {
        printer.print(&sim.take_story())?;
        sim.take_warnings().iter().for_each(|warning| warn(warning));
    }
    printer.finish()?;
    all_played(&sim.world().status())
}

/// A story with a mind missing is not the one that was asked for.
fn all_played(status: &WorldStatus) -> anyhow::Result<()> {
    match status.cast.iter().find_map(|casting| Some((&casting.character, casting.parked.as_ref()?))) {
        Some((character, error)) => {
            Err(Failed(anyhow!("the mind of {character} was parked: {error}")).into())
        }
        None => Ok(()),
    }
}

async fn across_processes(
    args: &Args,
    agents: usize,
    script: Option<File>,
    security: Security,
) -> anyhow::Result<()> {
    const ANY_PORT: &str = "127.0.0.1:0";
    let (stop, folder) =
        (shutdown::on_signal(false)?, tempfile::Builder::new().prefix("troupe-sim-").tempdir()?);
    let mut world_args = args.pack.passed_on();
    let numbers = [("--seed", args.seed), ("--ticks", args.ticks), ("--hosts", agents as u64)];
    world_args.extend(numbers.map(|(name, number)| flag(name, number.to_string())));
    world_args.extend([
        "--lockstep".into(),
        flag("--data", args.data.as_deref().unwrap_or(folder.path())),
        flag("--listen", ANY_PORT),
        flag("--telnet", ANY_PORT),
        "--keep-all".into(),
    ]);
    // A copy, since the script may have come from a pipe, and a restarted world reads it again.
    if let Some(script) = script {
        let copy = folder.path().join("script");
        std::fs::write(&copy, script.text)?;
        world_args.push(flag("--script", copy));
    }
    let bridge_args = vec![flag("--listen", ANY_PORT), flag("--web", ANY_PORT)];
    let ready_file = args.ready_file.clone();
    let plan =
        Plan { world_args, bridge_args, agent_args: Vec::new(), agents, log: None, quiet: true, ready_file };
    let interrupted = || Failed(anyhow!("the run was stopped before its end")).into();
    let Some(supervisor) = Supervisor::start(plan, stop.clone()).await? else { return Err(interrupted()) };
    let roster = supervisor.roster();
    let result = tokio::select! {
        result = async { follow(&security.peer(&roster.world)?, args.format).await } => result,
        error = supervisor.oversee() => Err(error),
        () = stop.cancelled() => Err(interrupted()),
    };
    supervisor.stop().await;
    result
}

/// Prints the story to its end, resuming if the world is restarted.
async fn follow(world: &Peer, format: Format) -> anyhow::Result<()> {
    let (mut printer, mut position, mut retry) =
        (Printer::new(format), Position(0), Retry::new(format!("the world at {world}")));
    loop {
        match watch(world, &mut position, &mut printer).await {
            Ok(status) => return printer.finish().map_err(Into::into).and_then(|()| all_played(&status)),
            Err(error) => match error.downcast::<Status>()? {
                why if is_refusal(&why) => return Err(unanswered("world", world, &why)),
                why => retry.wait(why.message()).await,
            },
        }
    }
}

async fn watch(world: &Peer, position: &mut Position, printer: &mut Printer) -> anyhow::Result<WorldStatus> {
    let mut client = WorldServiceClient::new(world.connect().await?);
    let mut pages =
        client.watch(v1::WatchRequest { after: position.0, place: String::new() }).await?.into_inner();
    loop {
        let page =
            Page::from_proto(pages.message().await?.ok_or_else(|| Status::unavailable("the stream ended"))?)?;
        printer.print(&page.events)?;
        *position = page.position;
        if page.finished {
            return Ok(WorldStatus::from_proto(
                client.get_status(v1::GetStatusRequest {}).await?.into_inner(),
            )?);
        }
    }
}
