//! `troupe bridge`: a mind-body bridge.

use troupe_bridge_service::{BridgeService, Config};
use troupe_ops::shutdown;

use crate::args::{ChildArgs, SettingsArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The world's gRPC address [default: 127.0.0.1:7411]
    #[arg(long, value_name = "HOST:PORT")]
    world: Option<String>,
    /// The gRPC address, for agents [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The web address [default: 127.0.0.1:7414]
    #[arg(long, value_name = "HOST:PORT")]
    web: Option<String>,
    /// Take a free port in place of one that is taken
    #[arg(long)]
    any_port: bool,
    /// Its name among the world's bridges [default: its address]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    child: ChildArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.child.supervised)?;
    let settings = args.settings.load(&[
        ("--world", "bridge.world", &args.world),
        ("--listen", "bridge.listen", &args.listen),
        ("--web", "bridge.web", &args.web),
        ("--name", "bridge.name", &args.name),
    ])?;
    let (world, bridge) = (settings.bridge_world(), settings.bridge);
    let origins = bridge.origins();
    let config = Config {
        world,
        name: bridge.name,
        listen: bridge.listen,
        web: bridge.web,
        origins,
        any_port: args.any_port,
    };
    let service = BridgeService::open(config).await?;
    let (bridge, web) = (service.address, service.web_address);
    tracing::info!("the bridge is at {bridge}, and its stage at http://{web}/");
    super::warn_if_exposed([bridge, web]);
    args.child.announce(&serde_json::json!({ "bridge": bridge, "web": web }));
    Ok(service.run(stop).await?)
}
