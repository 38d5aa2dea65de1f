//! `troupe play`: a seat in a running world.

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use troupe_ops::access::Scope;
use troupe_ops::net::Peer;
use troupe_ops::settings::Settings;
use troupe_ops::shutdown;
use troupe_ops::telemetry::Logging;

use crate::args::WorldArgs;
use crate::failure::Failed;
use crate::player::{self, Refused};

/// For somebody whose log-in name will not do. A world may have its own use for any of them.
const USUAL_NAMES: [&str; 3] = ["Visitor", "Newcomer", "Wayfarer"];

#[derive(clap::Args)]
pub struct Args {
    /// Your name in the story [default: your token's, or else your log-in name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    world: WorldArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (settings, world) = args.world.load(Scope::Player, &[("--name", "play.name", &args.name)])?;
    let playing = sit(&world, &settings, mpsc::channel(1).1, shutdown::on_signal(false)?);
    super::with_logging("troupe-play", Logging::Terminal, playing).await
}

pub async fn sit(
    world: &Peer,
    settings: &Settings,
    mut notices: mpsc::Receiver<String>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let log_in = ["USER", "USERNAME"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok())
        .filter(|name| name != "root");
    let names = match settings.play.name.clone().or(world.only().first().cloned()) {
        Some(chosen) => vec![chosen],
        None => log_in.into_iter().chain(USUAL_NAMES.map(String::from)).collect(),
    };
    let mut played = Ok(());
    for name in &names {
        played = player::play(world, name, &mut notices, stop.clone()).await;
        if !played.as_ref().is_err_and(|error| error.is::<Refused>()) {
            break;
        }
    }
    played.map_err(
        |error| if error.is::<Refused>() || error.is::<Failed>() { error } else { Failed(error).into() },
    )
}
