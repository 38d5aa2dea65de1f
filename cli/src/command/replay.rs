//! `troupe replay`: plays a stored run, in the terminal or on the stage.

mod screen;

use std::io::{IsTerminal, Write};
use std::time::Duration;

use anyhow::{anyhow, bail};
use tokio::sync::mpsc;
use tokio::time::Instant;
use troupe_bridge_service::{BridgeService, Config, Source};
use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_model::{Tempo, Tick};
use troupe_ops::shutdown;
use troupe_sim::StoredRun;
use troupe_sim::replay::{Replay, on_timeline};

use crate::args::{AccessArgs, StoreArgs, web_scheme};
use crate::printer::{Format, Printer};
use crate::stored::Stored;
use crate::supervisor::dialled;

/// The requests that may wait for the replay, and its batches for the bridge.
const BACKLOG: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// A stored run: a folder, a backup or a database's URL
    #[arg(value_name = "RUN", conflicts_with_all = ["data", "store"])]
    run: Option<String>,
    #[command(flatten)]
    store: StoreArgs,
    /// The tick to start at
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u64,
    /// How many times faster than life to play it, from 0.1 to 16
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    speed: f64,
    /// Serve it to the stage and to other renderers, in place of the terminal
    #[arg(long)]
    stage: bool,
    /// The stage's address [default: 127.0.0.1:7414, or a free port if that is taken]
    #[arg(long, value_name = "HOST:PORT", requires = "stage")]
    web: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let tempo = Tempo::new((args.speed * 100.0).round() as u32, Tick::MS as u32)
        .map_err(|_| anyhow!("--speed is from 0.1 to 16"))?;
    let stored = match &args.run {
        Some(name) => Stored::named(name)?,
        None if args.store.is_typed() => Stored::open(args.store.load(args.access.settings())?)?,
        None => bail!("say which run to play, as in `troupe replay troupe-data/pyramid`"),
    };
    let state = stored.state()?;
    let (from, last) = (stored.played_tick(&state, Some(args.from))?, stored.played_tick(&state, None)?);
    if args.stage {
        let replay = Replay::new(stored.all_entries()?.collect::<Result<_, _>>()?, last, from, tempo);
        return super::in_runtime(on_stage(&args, replay));
    }
    let told = stored
        .remaining_entries()?
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.story().is_none()));
    let events = on_timeline(told.collect::<Result<_, _>>()?)
        .into_iter()
        .filter_map(|(tick, entry)| Some((tick, entry.story()?.clone())));
    if std::io::stdout().is_terminal() && std::io::stdin().is_terminal() {
        return super::in_runtime(screen::run(stored.to_string(), events.collect(), from, last, tempo));
    }
    let mut printer = Printer::new(Format::Text);
    events.filter(|(tick, _)| *tick >= from).try_for_each(|(_, event)| printer.print([&event]))?;
    Ok(printer.finish()?)
}

async fn on_stage(args: &Args, replay: Replay) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let (settings, security) = args.access.load("bridge", &[("--web", "bridge.web", &args.web)])?;
    let ((requests, heard), (told, story), gate) =
        (mpsc::channel(BACKLOG), mpsc::channel(BACKLOG), security.gate()?);
    let scheme = web_scheme(gate.has_tls());
    let config = Config {
        source: Source::Replay(requests, story),
        name: None,
        // On the usual port, it would be taken for a live world's bridge.
        listen: (settings.bridge.listen.ip(), 0).into(),
        web: settings.bridge.web,
        origins: settings.bridge.origins(),
        any_port: args.web.is_none(),
        health: Default::default(),
        gate,
    };
    let service = BridgeService::open(config).await?;
    let (web, bridge) = (dialled(&service.web_address.to_string()), dialled(&service.address.to_string()));
    writeln!(
        std::io::stdout(),
        "The replay is at {scheme}://{web}/\nIts bridge is at {bridge}. Ctrl-C ends it."
    )?;
    tokio::spawn(project(replay, heard, told));
    Ok(service.run(stop).await?)
}

async fn project(
    mut replay: Replay,
    mut heard: mpsc::Receiver<BridgeToWorld>,
    told: mpsc::Sender<Vec<WorldToBridge>>,
) {
    let mut last_tick = Instant::now();
    loop {
        let period = replay.tick_ms().map(|ms| Duration::from_millis(ms.into()));
        tokio::select! {
            message = heard.recv() => match message {
                // A seek or an inquiry may have much of the journal to go through.
                Some(message) => tokio::task::block_in_place(|| replay.hear(message)),
                None => return,
            },
            () = tokio::time::sleep_until(last_tick + period.unwrap_or_default()), if period.is_some() => {
                last_tick = Instant::now();
                replay.tick();
            }
        }
        if period.is_none() {
            last_tick = Instant::now();
        }
        if told.send(replay.take_output()).await.is_err() {
            return;
        }
    }
}
