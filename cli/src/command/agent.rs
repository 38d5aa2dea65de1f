//! `troupe agent`: a host for minds.

use std::path::PathBuf;

use troupe_agent_service::Config;
use troupe_mind::{HostOptions, faculty};
use troupe_ops::shutdown;

use crate::args::{ChildArgs, SettingsArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The world's gRPC address [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    world: Option<String>,
    /// The bridge's gRPC address [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT")]
    bridge: Option<String>,
    /// Play this character's file, and not a share of the world's own cast
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    child: ChildArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.child.supervised)?;
    let settings = args
        .settings
        .load(&[("--world", "agent.world", &args.world), ("--bridge", "agent.bridge", &args.bridge)])?;
    let config = Config {
        world: settings.agent_world(),
        bridge: settings.agent_bridge(),
        name: format!("agent {}", std::process::id()),
        brings: args.with.iter().map(|file| troupe_sim::load_character(file)).collect::<Result<_, _>>()?,
        host: HostOptions {
            checkpoint_ticks: Some(settings.agent.checkpoint_ticks),
            faculties: faculty::standard,
        },
    };
    let world = config.world.clone();
    let ready = || {
        tracing::info!("the agent has joined the world at {world}");
        args.child.announce(&serde_json::json!({}));
    };
    Ok(troupe_agent_service::run(config, ready, stop).await?)
}
