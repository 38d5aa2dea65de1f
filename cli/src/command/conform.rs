//! `troupe conform`: puts a renderer through the protocol, and says which rule it broke.

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::process::Command;
use troupe_bridge_service::conform::{ConformanceServer, Rule, Verdict};
use troupe_model::text::clean;
use troupe_ops::access::Security;
use troupe_ops::settings::{SecuritySettings, Settings};
use troupe_ops::shutdown;

use crate::args::SettingsArgs;
use crate::failure::Failed;

/// How long a renderer that it starts has for the whole examination.
const PATIENCE: Duration = Duration::from_secs(300);

/// Time to read what a renderer said before it ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Where to wait for the renderer [default: the bridge's web address, or with COMMAND a free port]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Allow an address off loopback. There is never TLS here, nor any story to guard
    #[arg(long)]
    insecure: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    /// The renderer to start. It is given the socket's URL as its last argument
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = shutdown::on_signal(false)?;
    let insecure = args.insecure.then(|| "true".into());
    let Settings { bridge, security, .. } = args
        .settings
        .load(&[("--listen", "bridge.web", &args.listen), ("--insecure", "security.insecure", &insecure)])?;
    let gate = Security::new(&SecuritySettings { keys: None, ..security }, "bridge").gate()?;
    let is_ours = args.listen.is_none() && !args.command.is_empty();
    let address = if is_ours { SocketAddr::from(([127, 0, 0, 1], 0)) } else { bridge.web };
    let examiner = ConformanceServer::open(&gate, address, bridge.origins())?;
    let url = format!("ws://{}/ws", examiner.address);

    let start = |(program, rest): (&OsString, &[OsString])| {
        let mut command = Command::new(program);
        command.args(rest).arg(&url).stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
        command.spawn().with_context(|| format!("cannot start {}", program.display()))
    };
    let mut renderer = args.command.split_first().map(start).transpose()?;
    writeln!(io::stdout(), "Waiting for a renderer at {url}")?;
    let ended = async {
        match &mut renderer {
            Some(renderer) => drop(tokio::time::timeout(PATIENCE, renderer.wait()).await),
            None => std::future::pending().await,
        }
        tokio::time::sleep(LAST_WORDS).await;
    };
    let verdicts = stop.run_until_cancelled(examiner.examine(ended)).await;
    let verdicts = verdicts.ok_or_else(|| Failed(anyhow!("stopped before the end")))??;
    let verdicts = verdicts.ok_or_else(|| Failed(anyhow!("no renderer connected to {url}")))?;

    let mut broken = Vec::new();
    for ((_, name, rule), verdict) in Rule::ALL.iter().zip(verdicts) {
        let (mark, remark) = match verdict {
            Verdict::Kept => ("pass", String::new()),
            Verdict::Untried(why) => ("skip", format!(" Not tried: {why}.")),
            Verdict::Broken(how) => {
                broken.push(format!("\"{name}\""));
                ("FAIL", format!(" But {}.", clean(&how)))
            }
        };
        writeln!(io::stdout(), "{mark}  {name:<12} {rule}{remark}")?;
    }
    match broken.is_empty() {
        true => Ok(writeln!(io::stdout(), "It broke no rule.")?),
        false => {
            Err(Failed(anyhow!("the renderer broke {}", troupe_language::listed(&broken, "and"))).into())
        }
    }
}
