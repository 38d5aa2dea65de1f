//! `troupe agent`: a host for minds.

use std::path::PathBuf;

use troupe_agent_service::Config;
use troupe_mind::{HostOptions, faculty};
use troupe_ops::shutdown;

use crate::args::ServiceArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The world's gRPC address, or several with commas between [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    world: Option<String>,
    /// The bridge's gRPC address, or several [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT")]
    bridge: Option<String>,
    /// Play this character's file, and not a share of the world's own cast
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// What the world calls it [default: HOST:PID]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    pub service: ServiceArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.service.supervised)?;
    let flags = [
        ("--world", "agent.world", &args.world),
        ("--bridge", "agent.bridge", &args.bridge),
        ("--name", "agent.name", &args.name),
    ];
    let (settings, security) = args.service.load("agent", &flags)?;
    super::with_telemetry("troupe-agent", &settings, async {
        let config = Config {
            brings: args
                .with
                .iter()
                .map(|file| troupe_authoring::load_character(file))
                .collect::<Result<_, _>>()?,
            world: security.peer(&settings.agent_world())?,
            bridge: security.peer(&settings.agent_bridge())?,
            name: settings.agent.name.clone().unwrap_or_else(super::process_name),
            host: HostOptions {
                checkpoint_ticks: Some(settings.agent.checkpoint_ticks),
                faculties: std::sync::Arc::new(faculty::standard),
            },
            health: args.service.monitor("agent", &settings, || security.gate())?,
        };
        let (name, world) = (config.name.clone(), config.world.clone());
        let service = args.service;
        let ready = move || {
            tracing::info!("the agent {name} has joined the world at {world}");
            service.announce(&serde_json::json!({}));
        };
        Ok(super::among_its_links(troupe_agent_service::run(config, ready, stop)).await?)
    })
    .await
}
