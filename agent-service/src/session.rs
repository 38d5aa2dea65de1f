//! One link to the world, and the minds that are held for as long as it lasts.

use std::pin::Pin;
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use troupe_mind::{Host, HostOutput};
use troupe_model::HostKey;
use troupe_model::protocol::{BridgeToHost, HostToBridge, HostToWorld, WorldToHost};
use troupe_ops::net::{Peer, Retry};
use troupe_ops::telemetry::NOTICES;
use troupe_proto::Link;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use crate::scheduler::Scheduler;
use crate::{Config, gauges, spans};

/// How long a stopping host gives its characters to finish their acts. With [`FAREWELL`] and the last
/// spans, it is out within five seconds.
const DRAIN: Duration = Duration::from_secs(2);

/// How long a stopping host waits for its last checkpoints to be taken. Without them a mind loses
/// nothing, and only has further to catch up.
const FAREWELL: Duration = Duration::from_secs(1);

/// After this long without its bridge, a host gives up its characters so that another can play them.
const BRIDGE_PATIENCE: Duration = Duration::from_secs(5);

/// With no more minds than this, chores are too few to be worth putting off until all has been heard.
const FEW_MINDS: usize = 32;

/// A message passes through about this many tasks between the socket and the session. They share its
/// thread, and each may need a turn of its own.
const TASKS_IN_A_LINK: usize = 4;

type BridgeLink = Link<HostToBridge, BridgeToHost>;

/// The link, and the bridge's name.
type Greeted = Result<(BridgeLink, String), Status>;

struct Session<'a> {
    config: &'a Config,
    key: HostKey,
    host: Host,
    world: Link<HostToWorld, WorldToHost>,
    bridge: Bridge<'a>,
    bridge_name: String,
    scheduler: Scheduler,
}

enum Heard {
    World(Vec<WorldToHost>),
    Bridge(Vec<BridgeToHost>),
    /// It is time for more chores.
    Nothing,
}

enum Bridge<'a> {
    Linked(Box<BridgeLink>),
    Sought(Pin<Box<dyn Future<Output = Greeted> + Send + 'a>>),
}

/// `Ok` once it has been stopped. An error is a reason to start again, with a new key.
pub(crate) async fn run(
    config: &Config,
    key: HostKey,
    mut caught_up: impl FnMut(),
    stop: &CancellationToken,
) -> Result<(), Status> {
    let Some(mut session) = stop.run_until_cancelled(Session::open(config, key)).await.transpose()? else {
        return Ok(());
    };
    while let Some(heard) = stop.run_until_cancelled(session.hear()).await {
        let answered = session.answer(heard?, &mut caught_up);
        // Sending waits only for a peer that has stopped reading, and then a stop must not wait too.
        let patience = async {
            stop.cancelled().await;
            tokio::time::sleep(FAREWELL).await;
        };
        tokio::select! {
            () = answered => {}
            () = patience => return Ok(()),
        }
    }
    let _ = tokio::time::timeout(DRAIN, session.drain()).await;
    let Session { mut host, world, .. } = session;
    let farewell = async {
        world.send(host.save_all()).await;
        world.close().await;
    };
    let _ = tokio::time::timeout(FAREWELL, farewell).await;
    Ok(())
}

/// A failure that says whose it is.
fn from(peer: &str, why: Status) -> Status {
    Status::new(why.code(), format!("the {peer}: {}", why.message()))
}

async fn greet_bridge(address: &Peer, key: HostKey) -> Greeted {
    let mut client = BridgeServiceClient::new(address.connect().await?);
    let mut link = BridgeLink::open_between("agent", "bridge", HostToBridge::Hello { key }, |messages| {
        client.drive(messages)
    })
    .await?;
    // Whatever came with the welcome answers a command that is about to be sent again.
    match link.receive().await?.into_iter().next() {
        Some(BridgeToHost::Welcome { bridge }) => Ok((link, bridge)),
        _ => Err(Status::internal("the bridge did not begin with a welcome")),
    }
}

async fn seek_bridge(address: &Peer, key: HostKey) -> Greeted {
    let mut retry = Retry::new(format!("the bridge at {address}"));
    let seek = async {
        loop {
            match greet_bridge(address, key).await {
                Ok(found) => break found,
                Err(why) => retry.wait(why.message()).await,
            }
        }
    };
    let found = tokio::time::timeout(BRIDGE_PATIENCE, seek)
        .await
        .map_err(|_| Status::unavailable("the bridge has not come back"))?;
    retry.succeeded();
    Ok(found)
}

impl<'a> Session<'a> {
    async fn open(config: &'a Config, key: HostKey) -> Result<Self, Status> {
        let ((bridge, bridge_name), world) = tokio::try_join!(
            async { greet_bridge(&config.bridge, key).await.map_err(|why| from("bridge", why)) },
            async { config.world.connect().await.map_err(|why| from("world", why)) },
        )?;
        let host = Host::new(key, config.host.clone());
        let hello = host.hello(config.name.clone(), bridge_name.clone(), config.brings.clone());
        let mut client = WorldServiceClient::new(world);
        let world = Link::open_between("agent", "world", hello, |messages| client.host_minds(messages))
            .await
            .map_err(|why| from("world", why))?;
        Ok(Self {
            config,
            key,
            host,
            world,
            bridge: Bridge::Linked(Box::new(bridge)),
            bridge_name,
            scheduler: Scheduler::new(Instant::now()),
        })
    }

    /// Hands each character over as its act ends. In lockstep the open tick is simply run again.
    async fn drain(&mut self) -> Result<(), Status> {
        if self.host.is_lockstep() {
            return Ok(());
        }
        // Saved first, in case the world is stopping too.
        self.world.send([self.host.save_all(), vec![HostToWorld::Drain]].concat()).await;
        while self.host.minds() > 0 {
            let heard = self.hear().await?;
            self.answer(heard, &mut || ()).await;
        }
        Ok(())
    }

    /// It is safe to cancel.
    async fn hear(&mut self) -> Result<Heard, Status> {
        let due = self.host.next_chore().map(|_| self.scheduler.due());
        let rest = async {
            match due {
                None => std::future::pending().await,
                Some(Some(due)) => tokio::time::sleep_until(due.into()).await,
                Some(None) => {}
            }
            // What has been said leaves first, and whatever has arrived meanwhile is heard.
            for _ in 0..TASKS_IN_A_LINK {
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            biased;
            heard = self.listen() => heard,
            () = rest => Ok(Heard::Nothing),
        }
    }

    async fn listen(&mut self) -> Result<Heard, Status> {
        tokio::select! {
            messages = self.world.receive() => messages.map(Heard::World).map_err(|why| from("world", why)),
            messages = self.bridge.receive(&self.bridge_name) => match (messages, &self.bridge) {
                (Ok(messages), _) => Ok(Heard::Bridge(messages)),
                // Lockstep's open tick may be half done, and is run again only under new leases.
                (Err(_), Bridge::Linked(_)) if !self.host.is_lockstep() => {
                    self.bridge = Bridge::Sought(Box::pin(seek_bridge(&self.config.bridge, self.key)));
                    Ok(Heard::Bridge(Vec::new()))
                }
                (Err(why), _) => Err(Status::unavailable(why.message())),
            },
        }
    }

    async fn answer(&mut self, heard: Heard, caught_up: &mut impl FnMut()) {
        let is_slow = |message: &WorldToHost| {
            matches!(
                message,
                WorldToHost::WorldInfo(_)
                    | WorldToHost::Grant(_)
                    | WorldToHost::CaughtUp
                    | WorldToHost::Gather
            )
        };
        // The minds share a thread with the links, whose pings must be answered however long this takes.
        let mut output = match &heard {
            Heard::World(messages) if messages.iter().any(is_slow) => {
                block_in_place(|| self.think(heard, caught_up))
            }
            _ if self.host.is_lockstep() => block_in_place(|| self.think(heard, caught_up)),
            _ => self.think(heard, caught_up),
        };
        // Commands for a bridge that is away are sent again when it welcomes this host.
        if let Bridge::Linked(bridge) = &self.bridge {
            bridge.send(output.to_bridge).await;
        } else {
            // The world may still have that bridge. A host that falls behind has its characters counted absent.
            output.to_world.retain(|message| !matches!(message, HostToWorld::Reached(_)));
        }
        self.world.send(output.to_world).await;
    }

    fn think(&mut self, heard: Heard, caught_up: &mut impl FnMut()) -> HostOutput {
        let (mut perceiving, began, tick) = (Vec::new(), Instant::now(), self.host.now());

        let has_leisure = matches!(heard, Heard::Nothing)
            || self.host.minds() <= FEW_MINDS
            || self.scheduler.is_neglected(began);
        match heard {
            Heard::Nothing => {}
            Heard::Bridge(messages) => self.host.hear(messages, Vec::new()),
            Heard::World(mut messages) => {
                for message in &mut messages {
                    match message {
                        WorldToHost::Witnessed(witnessed) => perceiving.extend(spans::perceive(witnessed)),
                        WorldToHost::Clock { .. } => caught_up(),
                        _ => {}
                    }
                }
                self.host.hear(Vec::new(), messages);
            }
        }
        if self.host.now() != tick && !self.host.is_lockstep() {
            let backlog = self.host.backlog();
            gauges::set_backlog(backlog);
            self.scheduler.begin_tick(backlog.chores, began);
        }
        let is_slice = has_leisure && self.scheduler.begin_slice(Instant::now());
        let mut output = self.host.run(|chore| is_slice && self.scheduler.admits(chore, Instant::now()));
        gauges::count_round(&output, self.host.minds(), began.elapsed());
        output.to_bridge.iter_mut().for_each(spans::command);
        output.warnings.iter().for_each(|warning| tracing::warn!(target: NOTICES, "{warning}"));
        for (character, error) in output.faults() {
            tracing::warn!("the mind of {character} failed: {error}");
        }
        drop(perceiving);
        output
    }
}

impl Bridge<'_> {
    /// It is safe to cancel.
    async fn receive(&mut self, name: &str) -> Result<Vec<BridgeToHost>, Status> {
        match self {
            Bridge::Linked(link) => link.receive().await,
            Bridge::Sought(seeking) => match seeking.await? {
                (link, bridge) if bridge == name => {
                    *self = Bridge::Linked(Box::new(link));
                    Ok(vec![BridgeToHost::Welcome { bridge }])
                }
                _ => Err(Status::unavailable("another bridge has answered in its place")),
            },
        }
    }
}
