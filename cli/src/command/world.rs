//! `troupe world`: the world service.

use std::path::PathBuf;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use troupe_model::{Seed, Tick, TimeMode};
use troupe_ops::access::{Gate, Security};
use troupe_ops::health::Health;
use troupe_ops::settings::{Settings, WorldSettings};
use troupe_ops::shutdown;
use troupe_ops::telemetry::Logging;
use troupe_pack::File;
use troupe_store::{Claim, Location, StoreError};
use troupe_world::{Edition, Options, PackError, Script, State};
use troupe_world_service::{Config, Journal, ServiceError, StorageConfig, WorldService};

use crate::args::{PackArgs, ReplaceArgs, ServiceArgs, StoreArgs, choose_store, named_store};
use crate::reload;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    replace: ReplaceArgs,
    /// The gRPC address [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The telnet address, or off [default: 127.0.0.1:7413, or off if --listen is not loopback]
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
    /// How long an outside mind has for each turn of a lockstep run [default: no limit]
    #[arg(long, value_name = "MS", requires = "lockstep", value_parser = clap::value_parser!(u32).range(1..))]
    turn_ms: Option<u32>,
    /// Trim nothing, whatever the settings say, since the story is being followed from its start
    #[arg(long, hide = true)]
    keep_all: bool,
    /// If the pack has been broken since this story was last played, play on under the stored one
    #[arg(long, hide = true)]
    restarted: bool,
    #[command(flatten)]
    pub service: ServiceArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.service.supervised)?;
    let flags = [
        ("--listen", "world.listen", &args.listen),
        ("--telnet", "world.telnet", &args.telnet),
        ("--tick-ms", "world.tick_ms", &args.tick_ms),
    ];
    let (settings, security) = args.service.load("world", &[&flags[..], &args.store.flags()].concat())?;
    let logging = if args.service.supervised { Logging::Supervised } else { Logging::Service };
    super::with_logging("troupe-world", logging(settings.log.format), serve(&args, &settings, security, stop))
        .await
}

async fn serve(
    args: &Args,
    settings: &Settings,
    security: Security,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let (gate, store) = (security.gate()?, named_store(settings)?);
    args.replace.check(store.as_ref())?;
    // Or a supervisor would begin a new story in its place.
    if let Some(store) = store.as_ref().filter(|_| args.restarted)
        && let Err(StoreError::Missing(_)) = tokio::task::block_in_place(|| Journal::open(store))
    {
        anyhow::bail!("{store}: the story was deleted, moved or replaced while it was running");
    }
    let health = args.service.monitor("world", settings, || Ok(gate.clone()))?;
    let open =
        async |edition, script, store| open(args, settings, (&gate, &health), edition, script, store).await;
    let request = args.pack.request();
    let mut stamps = reload::stamps(&request, &[]);
    // A supervisor has already shown the pack's doubts.
    let loaded = if args.service.supervised {
        troupe_authoring::load(&request).map_err(Into::into)
    } else {
        args.pack.load()
    };
    let files = loaded.as_ref().map(|loaded| loaded.files.clone()).unwrap_or_else(|_| request.with.clone());
    stamps = reload::stamps(&request, &files).into_iter().chain(stamps).collect();
    let opened = async {
        let loaded = loaded?;
        let script = args
            .script
            .as_deref()
            .map(|path| troupe_authoring::load_script(&File::read(path)?, &loaded))
            .transpose()?;
        let (store, _found) = tokio::task::block_in_place(|| choose_store(store.clone(), &loaded.edition));
        // The flag was given for the files as they were at the first start.
        let edition = if args.restarted { loaded.edition } else { args.replace.apply(loaded.edition) };
        // A standby does not load the story until it takes over, when nobody is at hand to read a refusal.
        if matches!(store, Location::Postgres(_)) {
            tokio::task::block_in_place(|| look_at_story(&store, &edition))?;
        }
        open(edition, script.unwrap_or_default(), store).await
    };
    let service = match (opened.await, &store) {
        (Err(error), Some(store)) if args.restarted && !args.lockstep => {
            let stored = tokio::task::block_in_place(|| Journal::open(store)?.state(true));
            let Some(edition) = stored.ok().and_then(|state| state.edition().cloned()) else {
                return Err(error);
            };
            let service = open(edition, Script::default(), store.clone()).await?;
            tracing::warn!("the edited pack was not loaded, and the old one plays on:\n{error}");
            service
        }
        (opened, _) => opened?,
    };
    let (world, telnet) = (service.address, service.telnet_address.map_or("off".into(), |at| at.to_string()));
    let at = if service.telnet_address.is_some() { "at " } else { "" };
    tracing::info!("{} is at {world}, with telnet {at}{telnet}", request.world.display());
    args.service.announce(&serde_json::json!({ "world": world, "telnet": telnet }));
    let editor = service.reloader();
    tokio::select! {
        served = service.run(stop) => Ok(served?),
        // An edit would make a lockstep run unrepeatable.
        never = reload::watch(request, files, stamps, editor), if !args.lockstep => match never {},
    }
}

async fn open(
    args: &Args,
    settings: &Settings,
    (gate, health): (&Gate, &Health),
    edition: Edition,
    script: Script,
    store: Location,
) -> anyhow::Result<WorldService> {
    let WorldSettings { listen, snapshot_every, keep_entries, lease_ms, tick_ms, .. } = settings.world;
    let options = Options {
        time_mode: if args.lockstep { TimeMode::Lockstep } else { TimeMode::RealTime { tick_ms } },
        seed: Seed(args.seed.map_or_else(getrandom::u64, Ok)?),
        hosts: args.hosts,
        script,
        last_tick: args.ticks.map(Tick),
        library: troupe_authoring::library(),
    };
    let claim = Claim { name: super::process_name(), lease: Duration::from_millis(lease_ms) };
    let config = Config {
        edition,
        options,
        turn_deadline: args.turn_ms.map(|ms| Duration::from_millis(ms.into())),
        storage: StorageConfig {
            location: store.clone(),
            claim,
            snapshot_every,
            keep_entries: keep_entries.filter(|_| !args.keep_all),
        },
        listen,
        telnet: settings.world.telnet(),
        any_port: args.any_port,
        gate: gate.clone(),
        health: health.clone(),
    };
    WorldService::open(config).await.map_err(|error| match error {
        ServiceError::Pack(why) => refusal(&store, why),
        other => other.into(),
    })
}

/// Reads the story without changing it, and refuses a pack of another world. `None` if the store cannot
/// be read, which the world reports or waits out as it opens it.
pub fn look_at_story(store: &Location, edition: &Edition) -> anyhow::Result<Option<State>> {
    match Journal::open(store).and_then(|journal| journal.state(true)) {
        Ok(state) => state.check_world(edition).map(|()| Some(state)).map_err(|why| refusal(store, why)),
        Err(StoreError::Missing(_)) => Ok(Some(State::default())),
        Err(_) => Ok(None),
    }
}

fn refusal(store: &Location, why: PackError) -> anyhow::Error {
    let remedy = match why {
        PackError::AnotherWorld { .. } => "add --replace-world to continue it with this pack",
        PackError::InUse(_) => "undo that edit",
        PackError::Mistakes(_) => return why.into(),
    };
    let another = if matches!(store, Location::Folder(_)) { "--data folder" } else { "--store" };
    anyhow::anyhow!(
        "{store}: {why}. Nothing has been changed; start a new story with another {another}, or {remedy}"
    )
}
