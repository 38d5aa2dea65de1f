//! A lockstep run through the real services.

use std::path::Path;
use std::time::Duration;

use anyhow::anyhow;
use tonic::Status;
use troupe_model::Position;
use troupe_model::operator::WorldStatus;
use troupe_model::protocol::Page;
use troupe_ops::access::Security;
use troupe_ops::net::{Peer, Retry, is_refusal};
use troupe_ops::settings::Settings;
use troupe_ops::shutdown;
use troupe_pack::File;
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Wire, v1};

use super::Args;
use super::minds::{self, Program, Running};
use crate::args::flag;
use crate::command::{in_runtime, with_telemetry};
use crate::failure::{Failed, unanswered};
use crate::printer::Printer;
use crate::supervisor::{Plan, Supervisor};

/// Long enough for a program to load a large model first.
const JOINING: Duration = Duration::from_secs(300);

const ANY_PORT: &str = "127.0.0.1:0";

pub(super) fn run(
    args: &Args,
    last_tick: u64,
    programs: Vec<Program>,
    script: Option<File>,
) -> anyhow::Result<()> {
    // The children read the same settings.
    let settings = Settings::load(None, &[])?;
    let folder = tempfile::Builder::new().prefix("troupe-sim-").tempdir()?;
    let (data, agents) = (args.data.as_deref().unwrap_or(folder.path()), args.processes.unwrap_or(1).into());
    let mut world_args = args.pack.passed_on();
    let hosts = (agents + programs.len()) as u64;
    let numbers = [
        ("--seed", args.seed),
        ("--ticks", last_tick),
        ("--hosts", hosts),
        ("--turn-ms", args.turn_ms.into()),
    ];
    world_args.extend(numbers.map(|(name, number)| flag(name, number.to_string())));
    world_args.extend([
        "--lockstep".into(),
        flag("--data", data),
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
    let plan = Plan {
        world_args,
        bridge_args,
        agent_args: Vec::new(),
        agents,
        log: None,
        quiet: true,
        bare: false,
        notices: None,
        ready_file,
        liveness: settings.liveness,
    };
    let security = Security::new(&settings.security, "watcher").with_liveness(settings.liveness);
    in_runtime(with_telemetry("troupe", &settings, oversee(args, last_tick, plan, &programs, data, security)))
}

async fn oversee(
    args: &Args,
    last_tick: u64,
    plan: Plan,
    programs: &[Program],
    data: &Path,
    security: Security,
) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let interrupted = || Failed(anyhow!("the run was stopped before its end")).into();
    let Some(supervisor) = Supervisor::start(plan, stop.clone()).await? else { return Err(interrupted()) };
    let (roster, mut running) = (supervisor.roster(), Running::default());
    let deserted = async {
        let error = running.play(programs, &roster, args.seed).await;
        // A program may hear that the run is over before the story has been printed.
        if status(&security, &roster.world).await.is_some_and(|status| status.tick.0 > last_tick) {
            std::future::pending::<()>().await;
        }
        error
    };
    let result = tokio::select! {
        result = async { follow(&security.peer(&roster.world)?, args.printer()).await } => result,
        error = deserted => Err(error),
        error = absentee(programs, &security, &roster.world) => Err(error),
        error = supervisor.oversee() => Err(error),
        () = stop.cancelled() => Err(interrupted()),
    };
    // First, or they would take the services' end for a failure.
    running.stop(result.is_ok()).await;
    supervisor.stop().await;
    result.and_then(|()| minds::review(programs, data))
}

/// Returns only if the run has yet to begin when a program should long have connected.
async fn absentee(programs: &[Program], security: &Security, world: &str) -> anyhow::Error {
    tokio::time::sleep(JOINING).await;
    let unplayed = status(security, world)
        .await
        .is_some_and(|status| status.tick.0 == 0 && status.cast.iter().all(|member| member.host.is_none()));
    if programs.is_empty() || !unplayed {
        std::future::pending::<()>().await;
    }
    Failed(anyhow!("a program given with --mind has not taken its character in {} s", JOINING.as_secs()))
        .into()
}

async fn status(security: &Security, world: &str) -> Option<WorldStatus> {
    let mut client = WorldServiceClient::new(security.peer(world).ok()?.connect().await.ok()?);
    WorldStatus::from_proto(client.get_status(v1::GetStatusRequest {}).await.ok()?.into_inner()).ok()
}

/// Prints the story to its end, resuming if the world is restarted.
async fn follow(world: &Peer, mut printer: Printer) -> anyhow::Result<()> {
    let (mut position, mut retry) = (Position(0), Retry::new(format!("the world at {world}")));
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

/// A story with a mind missing is not the one that was asked for.
fn all_played(status: &WorldStatus) -> anyhow::Result<()> {
    match status.cast.iter().find_map(|casting| Some((&casting.character, casting.parked.as_ref()?))) {
        Some((character, error)) => {
            Err(Failed(anyhow!("the mind of {character} was parked: {error}")).into())
        }
        None => Ok(()),
    }
}
