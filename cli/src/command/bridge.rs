//! `troupe bridge`: a mind-body bridge.

use troupe_bridge_service::{BridgeService, Config, Source};
use troupe_ops::shutdown;

use crate::args::{ServiceArgs, web_scheme};

#[derive(clap::Args)]
pub struct Args {
    /// The world's gRPC address, or several with commas between [default: 127.0.0.1:7411]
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
    pub service: ServiceArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(args.service.supervised)?;
    let flags = [
        ("--world", "bridge.world", &args.world),
        ("--listen", "bridge.listen", &args.listen),
        ("--web", "bridge.web", &args.web),
        ("--name", "bridge.name", &args.name),
    ];
    let (settings, security) = args.service.load("bridge", &flags)?;
    super::with_telemetry("troupe-bridge", &settings, async {
        let gate = security.gate()?;
        let scheme = web_scheme(gate.has_tls());
        let config = Config {
            source: Source::World(security.peer(&settings.bridge_world())?),
            name: settings.bridge.name.clone(),
            listen: settings.bridge.listen,
            web: settings.bridge.web,
            origins: settings.bridge.origins(),
            any_port: args.any_port,
            health: args.service.monitor("bridge", &settings, || Ok(gate.clone()))?,
            gate,
        };
        let service = BridgeService::open(config).await?;
        let (bridge, web) = (service.address, service.web_address);
        tracing::info!("the bridge is at {bridge}, and its stage at {scheme}://{web}/");
        args.service.announce(&serde_json::json!({ "bridge": bridge, "web": web }));
        Ok(super::among_its_links(service.run(stop)).await?)
    })
    .await
}
