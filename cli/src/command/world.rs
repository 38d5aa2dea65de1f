//! `troupe world`: the world service.

use std::path::PathBuf;

use troupe_model::{Pace, Seed, Tick};
use troupe_ops::settings::{Settings, WorldSettings};
use troupe_ops::shutdown;
use troupe_pack::File;
use troupe_world::{Edition, Options, PackError, Script};
use troupe_world_service::{Config, Reader, ServiceError, WorldService};

use crate::args::{ChildArgs, PackArgs, SettingsArgs, data_folder};
use crate::reload;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// The folder that holds the journal [default: troupe-data/WORLD]
    #[arg(long, value_name = "DIR")]
    data: Option<String>,
    /// The gRPC address [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The telnet address [default: 127.0.0.1:7413]
    #[arg(long, value_name = "HOST:PORT")]
    telnet: Option<String>,
    /// Take a free port in place of one that is taken
    #[arg(long)]
    any_port: bool,
    /// The real time that one tick takes [default: 1000]
    #[arg(long, value_name = "MS")]
    tick_ms: Option<String>,
    /// The seed of a new story [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Wait for this many agents before dealing a new story's cast
    #[arg(long, value_name = "N", default_value_t = 1)]
    hosts: usize,
    /// Run in lockstep, as fast as the slowest host
    #[arg(long)]
    lockstep: bool,
    /// The last tick of a lockstep run
    #[arg(long, value_name = "N", requires = "lockstep")]
    ticks: Option<u64>,
    /// Timed input for a lockstep run: lines of TICK WHO COMMAND
    #[arg(long, value_name = "FILE", requires = "lockstep")]
    script: Option<PathBuf>,
    /// If the pack has been broken since this story was last played, play on under the stored one
    #[arg(long, hide = true)]
    restarted: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    child: ChildArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.child.supervised)?;
    let settings = args.settings.load(&[
        ("--data", "world.data", &args.data),
        ("--listen", "world.listen", &args.listen),
        ("--telnet", "world.telnet", &args.telnet),
        ("--tick-ms", "world.tick_ms", &args.tick_ms),
    ])?;
    let request = args.pack.request();
    let mut stamps = reload::stamps(&request, &[]);
    // A supervisor has already shown the pack's doubts.
    let loaded =
        if args.child.supervised { troupe_sim::load(&request).map_err(Into::into) } else { args.pack.load() };
    let files =
        loaded.as_ref().map(|production| production.files.clone()).unwrap_or_else(|_| request.with.clone());
    stamps = reload::stamps(&request, &files).into_iter().chain(stamps).collect();
    let opened = async {
        let production = loaded?;
        let script = args
            .script
            .as_deref()
            .map(|path| troupe_sim::load_script(&File::read(path)?, &production))
            .transpose()?;
        let data = data_folder(&settings, &production);
        open(&args, &settings, production.edition, script.unwrap_or_default(), data).await
    };
    let service = match (opened.await, &settings.world.data) {
        (Err(error), Some(data)) if args.restarted && !args.lockstep => {
            let stored = Reader::open(data)
                .and_then(|reader| reader.state(true))
                .ok()
                .and_then(|state| state.edition().cloned());
            let Some(edition) = stored else { return Err(error) };
            let service = open(&args, &settings, edition, Script::default(), data.clone()).await?;
            tracing::warn!("the edited pack was not loaded, and the old one plays on:\n{error}");
            service
        }
        (opened, _) => opened?,
    };
    let (world, telnet) = (service.address, service.telnet_address);
    tracing::info!("{} is at {world}, with telnet at {telnet}", request.world.display());
    super::warn_if_exposed([world, telnet]);
    args.child.announce(&serde_json::json!({ "world": world, "telnet": telnet }));
    let editor = service.editor();
    tokio::select! {
        served = service.run(stop) => Ok(served?),
        // An edit would make a lockstep run unrepeatable.
        never = reload::watch(request, files, stamps, editor), if !args.lockstep => match never {},
    }
}

async fn open(
    args: &Args,
    settings: &Settings,
    edition: Edition,
    script: Script,
    data: PathBuf,
) -> anyhow::Result<WorldService> {
    let WorldSettings { listen, telnet, snapshot_every, tick_ms, .. } = settings.world;
    let options = Options {
        pace: if args.lockstep { Pace::Lockstep } else { Pace::RealTime { tick_ms } },
        seed: Seed(args.seed.map_or_else(getrandom::u64, Ok)?),
        hosts: args.hosts,
        script,
        last_tick: args.ticks.map(Tick),
    };
    let config = Config {
        edition,
        options,
        data: data.clone(),
        snapshot_every,
        listen,
        telnet,
        any_port: args.any_port,
    };
    WorldService::open(config).await.map_err(|error| match error {
        ServiceError::Pack(why @ (PackError::AnotherWorld | PackError::InUse(_))) => {
            let remedy = if matches!(why, PackError::InUse(_)) { "put that back, or start" } else { "start" };
            anyhow::anyhow!(
                "{}: {why}. Nothing has been changed; {remedy} a new story with another --data folder",
                data.display()
            )
        }
        other => other.into(),
    })
}
