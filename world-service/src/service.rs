//! Starts and stops the world service.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::{Instant, MissedTickBehavior};
use tokio_util::sync::CancellationToken;
use troupe_model::Pace;
use troupe_ops::net::{self, ListenError, ServeError};
use troupe_proto::v1::world_service_server::WorldServiceServer;
use troupe_world::{Edition, Options, PackError};

use crate::grpc::Grpc;
use crate::keeper::{Keeper, Request};
use crate::link::Door;
use crate::store::Store;
use crate::{Reader, StoreError, telnet};

pub struct Config {
    pub edition: Edition,
    pub options: Options,
    pub data: PathBuf,
    pub snapshot_every: u64,
    pub listen: SocketAddr,
    pub telnet: SocketAddr,
    /// Take a free port in place of one that is taken.
    pub any_port: bool,
}

/// A world that has been loaded and has its ports, and is not yet serving.
pub struct WorldService {
    pub address: SocketAddr,
    pub telnet_address: SocketAddr,
    listeners: (TcpListener, TcpListener),
    keeper: Keeper,
    door: Door,
    pace: Pace,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Listen(#[from] ListenError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the world's keeper stopped unexpectedly")]
    Keeper,
    #[error("the world cannot commit just now")]
    Unavailable,
}

impl WorldService {
    pub async fn open(config: Config) -> Result<Self, ServiceError> {
        let (store, pace) = (Store::open(&config.data)?, config.options.pace);
        let listeners = (
            net::listen(config.listen, config.any_port).await?,
            net::listen(config.telnet, config.any_port).await?,
        );
        let (keeper, requests) = Keeper::open(store, config.edition, config.options, config.snapshot_every)?;
        let door = Door {
            requests,
            head: keeper.head(),
            reader: Reader::open(&config.data)?,
            last_link: Default::default(),
        };
        Ok(Self {
            address: listeners.0.local_addr()?,
            telnet_address: listeners.1.local_addr()?,
            listeners,
            keeper,
            door,
            pace,
        })
    }

    pub fn editor(&self) -> Editor {
        Editor(self.door.clone())
    }

    /// Serves until `stop`, and returns once everything that was accepted has been committed.
    pub async fn run(self, stop: CancellationToken) -> Result<(), ServiceError> {
        let Self { listeners: (grpc, telnet), keeper, door, pace, .. } = self;
        let stop = stop.child_token();
        let keeper = tokio::task::spawn_blocking({
            let stop = stop.clone().drop_guard();
            move || {
                keeper.run();
                drop(stop);
            }
        });
        let service = WorldServiceServer::new(Grpc(door.clone()));
        let grpc = async {
            let _stop = stop.clone().drop_guard();
            net::serve_grpc(grpc, service, troupe_proto::DESCRIPTORS, stop.clone()).await
        };
        let clock = async {
            stop.run_until_cancelled(keep_time(&door, pace)).await;
            let _ = door.requests.send(Request::Stop).await;
        };
        let (served, (), ()) = tokio::join!(grpc, telnet::serve(telnet, door.clone(), stop.clone()), clock);
        keeper.await.map_err(|_| ServiceError::Keeper)?;
        Ok(served?)
    }
}

/// Changes the pack of a running world.
pub struct Editor(Door);

impl Editor {
    /// Whether it was any different. After an error, the old pack plays on.
    pub async fn load(&self, edition: Edition) -> Result<bool, ServiceError> {
        let (reply, loaded) = tokio::sync::oneshot::channel();
        let _ = self.0.requests.send(Request::Load(Box::new(edition), reply)).await;
        Ok(loaded.await.map_err(|_| ServiceError::Unavailable)??)
    }
}

/// A world that was held up goes on from where it was, and does not rush to make up the time.
async fn keep_time(door: &Door, pace: Pace) {
    let Pace::RealTime { tick_ms } = pace else { return std::future::pending().await };
    let period = Duration::from_millis(tick_ms.into());
    let mut ticks = tokio::time::interval_at(Instant::now() + period, period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        let _ = door.requests.send(Request::Tick).await;
    }
}
