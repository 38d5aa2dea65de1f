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

use super::Bench;
use super::usage::Usage;
use crate::args::flag;
use crate::supervisor::{Plan, Roster, Supervisor};

pub(super) const ANY_PORT: &str = "127.0.0.1:0";
/// Far longer than any one reply takes. It only keeps a measure from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) type Player = Link<PlayerToWorld, WorldToPlayer>;

/// Dropping it stops the services.
pub(super) struct Rig {
    pub roster: Roster,
    pub data: PathBuf,
    /// The agent's.
    monitor: String,
    running: DropGuard,
    stopped: tokio::task::JoinHandle<()>,
}

pub(super) fn plain() -> Security {
    Security::new(&SecuritySettings::default(), "player")
}

/// `work`, unless it hangs.
pub(super) async fn in_time<T, E>(what: &str, work: impl Future<Output = Result<T, E>>) -> anyhow::Result<T>
where
    anyhow::Error: From<E>,
{
    let done = tokio::time::timeout(PATIENCE, work).await;
    Ok(done.ok().with_context(|| format!("{what} did not come within {} s", PATIENCE.as_secs()))??)
}

impl Rig {
    /// The journal is kept beside the pack, so a second rig for it goes on with the same story.
    pub async fn start(bench: &Bench, pack: &Path, tick_ms: u32) -> anyhow::Result<Self> {
        let (data, settings) = (pack.with_extension("data"), bench.folder.join("settings.toml"));
        std::fs::write(&settings, "")?;
        let monitor = TcpListener::bind(ANY_PORT).await?.local_addr()?.to_string();
        let (config, listen) = (flag("--config", settings), flag("--listen", ANY_PORT));
        let world =
            [flag("--data", &data), flag("--telnet", ANY_PORT), flag("--tick-ms", tick_ms.to_string())];
        let plan = Plan {
            world_args: [&[pack.into(), config.clone(), listen.clone(), flag("--seed", "0")], &world[..]]
                .concat(),
            bridge_args: vec![config.clone(), listen, flag("--web", ANY_PORT)],
            agent_args: vec![config, flag("--monitor", &monitor)],
            agents: 1,
            quiet: true,
            bare: true,
            ..Plan::default()
        };
        // A task of its own sees the services out, even if the measure is interrupted.
        let (stop, (started, roster)) = (CancellationToken::new(), tokio::sync::oneshot::channel());
        let running = stop.clone().drop_guard();
        let stopped = bench.rigs.spawn(async move {
            match Supervisor::start(plan, stop.clone()).await {
                Ok(Some(supervisor)) => {
                    let _ = started.send(Ok(supervisor.roster()));
                    stop.cancelled().await;
                    supervisor.stop().await;
                }
                Ok(None) => {}
                Err(why) => drop(started.send(Err(why))),
            }
        });
        Ok(Self { roster: roster.await??, data, monitor, running, stopped })
    }

    pub async fn stop(self) -> anyhow::Result<()> {
        drop(self.running);
        Ok(self.stopped.await?)
    }

    /// Of the world, the bridge and the agent.
    pub fn usages(&self) -> anyhow::Result<[Usage; 3]> {
        let pids = &self.roster.pids;
        Ok([Usage::of(&[pids.world])?, Usage::of(&[pids.bridge])?, Usage::of(&pids.agents)?])
    }

    pub fn usage(&self) -> anyhow::Result<Usage> {
        let pids = &self.roster.pids;
        Usage::of(&[&[pids.world, pids.bridge], &pids.agents[..]].concat())
    }

    pub fn bridge(&self) -> anyhow::Result<Peer> {
        Ok(plain().peer(&self.roster.bridge)?)
    }

    /// Its first line is to be numbered 1.
    pub async fn join(&self, name: &str) -> anyhow::Result<Player> {
        let mut client = WorldServiceClient::new(plain().peer(&self.roster.world)?.connect().await?);
        let join = PlayerToWorld::Join { name: name.into(), resume_after: None, claim: Default::default() };
        Ok(Player::open(join, |messages| client.play(messages)).await?)
    }

    /// Some of the agent's metrics, as they are at one moment.
    pub async fn metrics<const N: usize>(&self, names: [&str; N]) -> anyhow::Result<[f64; N]> {
        let (mut socket, mut page) = (TcpStream::connect(&self.monitor).await?, String::new());
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
        in_time("the agent's metrics", socket.read_to_string(&mut page)).await?;
        let mut values = [0.0; N];
        for (name, value) in names.iter().zip(&mut values) {
            let found =
                page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
            *value = found.with_context(|| format!("the agent has no metric {name}"))?;
        }
        Ok(values)
    }
}

pub(super) fn line(number: u64, text: String) -> PlayerToWorld {
    PlayerToWorld::Line { number, text, trace: Default::default() }
}

/// Reads on until the line of that number has been carried out.
pub(super) async fn done(player: &mut Player, last: u64) -> anyhow::Result<()> {
    loop {
        for message in in_time("the reply to a line", player.receive()).await? {
            if let WorldToPlayer::Done { number, refused } = message {
                anyhow::ensure!(!refused, "the world refused a player's line");
                if number == last {
                    return Ok(());
                }
            }
        }
    }
}
