//! `troupe world`: the world service.

use std::path::PathBuf;

use troupe_model::{Pace, Seed, Tick};
use troupe_ops::shutdown;
use troupe_pack::File;
use troupe_world::{Options, PackError, Script};
use troupe_world_service::{Config, ServiceError, WorldService};

use crate::args::{ChildArgs, PackArgs, SettingsArgs, data_folder};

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
    let production = args.pack.load()?;
    let script = match &args.script {
        Some(path) => troupe_sim::load_script(&File::read(path)?, &production.stage)?,
        None => Script::default(),
    };
    let options = Options {
        pace: if args.lockstep { Pace::Lockstep } else { Pace::RealTime { tick_ms: settings.world.tick_ms } },
        seed: Seed(args.seed.map_or_else(getrandom::u64, Ok)?),
        hosts: args.hosts,
        script,
        last_tick: args.ticks.map(Tick),
    };
    let data = data_folder(&settings, &production);
    let (listen, telnet, snapshot_every) =
        (settings.world.listen, settings.world.telnet, settings.world.snapshot_every);
    let config = Config {
        edition: production.edition,
        options,
        data: data.clone(),
        snapshot_every,
        listen,
        telnet,
        any_port: args.any_port,
    };
    let service = WorldService::open(config).await.map_err(|error| match error {
        ServiceError::Pack(why @ (PackError::AnotherWorld | PackError::InUse(_))) => {
            let remedy = if matches!(why, PackError::InUse(_)) { "put that back, or start" } else { "start" };
            anyhow::anyhow!(
                "{}: {why}. Nothing has been changed; {remedy} a new story with another --data folder",
                data.display()
            )
        }
        other => other.into(),
    })?;
    let (world, telnet) = (service.address, service.telnet_address);
    tracing::info!(
        "{} is at {world}, with telnet at {telnet} and its journal in {}",
        production.name,
        data.display()
    );
    super::warn_if_exposed([world, telnet]);
    args.child.announce(&serde_json::json!({ "world": world, "telnet": telnet }));
    Ok(service.run(stop).await?)
}
