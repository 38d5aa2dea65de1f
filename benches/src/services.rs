//! The three services, with their default settings, on free ports of loopback.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::{CancellationToken, DropGuard};
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_ops::access::Security;
use troupe_ops::net::Peer;
use troupe_ops::settings::SecuritySettings;
use troupe_proto::Link;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use crate::Bench;
use crate::usage::Usage;

pub const ANY_PORT: &str = "127.0.0.1:0";
/// Far longer than any one reply takes. It only keeps a measure from hanging.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) type Player = Link<PlayerToWorld, WorldToPlayer>;

/// How a [`crate::Launcher`] is to start the services. Every other address is [`ANY_PORT`], and the seed is 0.
pub struct ServiceOptions {
    pub pack: PathBuf,
    pub data: PathBuf,
    /// An empty settings file, which keeps the user's own settings from being read.
    pub settings: PathBuf,
    pub tick_ms: u32,
    /// Where the agent serves its metrics.
    pub agent_monitor: String,
}

/// The addresses and processes of running services.
pub struct Endpoints {
    pub world: String,
    pub bridge: String,
    pub telnet: String,
    /// The process ids of the world, the bridge and the agent.
    pub pids: [u32; 3],
}

/// Running services, which stop when this is dropped.
pub(crate) struct Services {
    pub endpoints: Endpoints,
    pub data: PathBuf,
    agent_monitor: String,
    running: DropGuard,
    stopped: tokio::task::JoinHandle<()>,
}

pub(crate) fn loopback_security() -> Security {
    Security::new(&SecuritySettings::default(), "player")
}

/// `work`, unless it hangs.
pub(crate) async fn with_timeout<T, E>(
    what: &str,
    work: impl Future<Output = Result<T, E>>,
) -> anyhow::Result<T>
where
    anyhow::Error: From<E>,
{
    let done = tokio::time::timeout(REPLY_TIMEOUT, work).await;
    Ok(done.ok().with_context(|| format!("{what} did not come within {} s", REPLY_TIMEOUT.as_secs()))??)
}

impl Services {
    /// The journal is kept beside the pack, so starting the services again continues the same story.
    pub async fn start(bench: &Bench<'_>, pack: &Path, tick_ms: u32) -> anyhow::Result<Self> {
        let (data, settings) = (pack.with_extension("data"), bench.folder.join("settings.toml"));
        std::fs::write(&settings, "")?;
        let agent_monitor = TcpListener::bind(ANY_PORT).await?.local_addr()?.to_string();
        let options = ServiceOptions {
            pack: pack.into(),
            data: data.clone(),
            settings,
            tick_ms,
            agent_monitor: agent_monitor.clone(),
        };
        let (stop, (ready, endpoints)) = (CancellationToken::new(), tokio::sync::oneshot::channel());
        let running = stop.clone().drop_guard();
        // The task outlives an interrupted measure, so that the services are still stopped.
        let stopped = bench.tasks.spawn(bench.launcher.services(options, ready, stop));
        Ok(Self { endpoints: endpoints.await??, data, agent_monitor, running, stopped })
    }

    pub async fn stop(self) -> anyhow::Result<()> {
        drop(self.running);
        Ok(self.stopped.await?)
    }

    /// Of the world, the bridge and the agent.
    pub fn usages(&self) -> anyhow::Result<[Usage; 3]> {
        let [world, bridge, agent] = self.endpoints.pids.map(|pid| Usage::of(&[pid]));
        Ok([world?, bridge?, agent?])
    }

    pub fn usage(&self) -> anyhow::Result<Usage> {
        Usage::of(&self.endpoints.pids)
    }

    pub fn bridge(&self) -> anyhow::Result<Peer> {
        Ok(loopback_security().peer(&self.endpoints.bridge)?)
    }

    /// Its first line is to be numbered 1.
    pub async fn join(&self, name: &str) -> anyhow::Result<Player> {
        let mut client =
            WorldServiceClient::new(loopback_security().peer(&self.endpoints.world)?.connect().await?);
        let join = PlayerToWorld::Join { name: name.into(), resume_after: None, claim: Default::default() };
        Ok(Player::open(join, |messages| client.play(messages)).await?)
    }

    /// Some of the agent's metrics, as they are at one moment.
    pub async fn metrics<const N: usize>(&self, names: [&str; N]) -> anyhow::Result<[f64; N]> {
        let (mut socket, mut page) = (TcpStream::connect(&self.agent_monitor).await?, String::new());
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
        with_timeout("the agent's metrics", socket.read_to_string(&mut page)).await?;
        let mut values = [0.0; N];
        for (name, value) in names.iter().zip(&mut values) {
            let found =
                page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
            *value = found.with_context(|| format!("the agent has no metric {name}"))?;
        }
        Ok(values)
    }
}

pub(crate) fn line(number: u64, text: String) -> PlayerToWorld {
    PlayerToWorld::Line { number, text, trace: Default::default() }
}

/// Reads on until the line of that number has been carried out.
pub(crate) async fn done(player: &mut Player, last: u64) -> anyhow::Result<()> {
    loop {
        for message in with_timeout("the reply to a line", player.receive()).await? {
            if let WorldToPlayer::Done { number, refused, .. } = message {
                anyhow::ensure!(!refused, "the world refused a player's line");
                if number == last {
                    return Ok(());
                }
            }
        }
    }
}
