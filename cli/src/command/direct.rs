//! `troupe direct`: directs one character from a terminal.

use troupe_ops::shutdown;
use troupe_ops::telemetry::Logging;

use crate::args::AccessArgs;
use crate::director;

#[derive(clap::Args)]
pub struct Args {
    /// The character to direct
    #[arg(value_name = "NAME")]
    character: String,
    /// The bridge's gRPC address [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT")]
    bridge: Option<String>,
    /// Read and print plain lines, as when piped. It suits a screen reader
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    access: AccessArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (settings, security) =
        args.access.load("director", &[("--bridge", "direct.bridge", &args.bridge)])?;
    let stop = shutdown::on_signal(false)?;
    let directing = director::direct(security.peer(&settings.direct_bridge())?, &args.character, args.plain);
    let until_stopped = async { stop.run_until_cancelled(directing).await.unwrap_or(Ok(())) };
    super::with_logging("troupe-direct", Logging::Terminal, until_stopped).await
}
