//! Starts and stops the world service.

use std::net::SocketAddr;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use troupe_model::Position;
use troupe_ops::access::{Gate, KeysError};
use troupe_ops::health::Health;
use troupe_ops::net::{self, Listener, ServeError};
use troupe_proto::v1::world_service_server::WorldServiceServer;
use troupe_store::StoreError;
use troupe_world::{Edition, Options, PackError};

use crate::grpc::Grpc;
use crate::link::WorldHandle;
use crate::world_thread::{Request, WorldThread};
use crate::{StorageConfig, clock, telnet};

pub struct Config {
    pub edition: Edition,
    pub options: Options,
    /// In lockstep, how long an outside mind has for each turn. With none, it is waited for.
    pub turn_deadline: Option<Duration>,
    pub storage: StorageConfig,
    pub listen: SocketAddr,
    pub telnet: Option<SocketAddr>,
    /// Take a free port in place of one that is taken.
    pub any_port: bool,
    pub gate: Gate,
    pub health: Health,
}

/// A world that has its ports, and has been loaded or is standing by. It is not yet serving.
pub struct WorldService {
    pub address: SocketAddr,
    pub telnet_address: Option<SocketAddr>,
    listeners: (Listener, Option<Listener>),
    world_thread: WorldThread,
    handle: WorldHandle,
    turn_deadline: Option<Duration>,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Listen(#[from] KeysError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(
        "{place}: the journal had reached position {seen}, and now ends at {head}. Put the rest back, or restart this world to go on without it"
    )]
    Shrunk { place: String, head: Position, seen: Position },
    #[error("the world's thread stopped unexpectedly")]
    WorldThread,
    #[error("the world cannot commit just now")]
    Unavailable,
}

impl ServiceError {
    /// Whether waiting may mend it.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_passing())
    }
}

impl WorldService {
    pub async fn open(config: Config) -> Result<Self, ServiceError> {
        let Config { edition, options, turn_deadline, storage, listen, telnet, any_port, gate, health } =
            config;
        let grpc = gate.listen_for_grpc(listen, any_port)?;
        let telnet = telnet.map(|at| gate.listen_in_plain(at, any_port)).transpose()?;
        let opened =
            tokio::task::spawn_blocking(|| WorldThread::open(storage, edition, options, health, gate.guard));
        let (world_thread, handle) = opened.await.map_err(|_| ServiceError::WorldThread)??;
        Ok(Self {
            address: grpc.address,
            telnet_address: telnet.as_ref().map(|telnet| telnet.address),
            listeners: (grpc, telnet),
            world_thread,
            handle,
            turn_deadline,
        })
    }

    pub fn reloader(&self) -> PackReloader {
        PackReloader(self.handle.clone())
    }

    /// Serves until `stop`, and returns once everything that was accepted has been committed.
    pub async fn run(self, stop: CancellationToken) -> Result<(), ServiceError> {
        let Self { listeners: (grpc, telnet), world_thread, handle, turn_deadline, .. } = self;
        let (stop, timing) = (stop.child_token(), world_thread.timing());
        let world_thread = tokio::task::spawn_blocking({
            let stop = stop.clone().drop_guard();
            move || {
                let _stop = stop;
                world_thread.run()
            }
        });
        let service = WorldServiceServer::new(Grpc(handle.clone()));
        let grpc = async {
            let _stop = stop.clone().drop_guard();
            net::serve_grpc(grpc, service, troupe_proto::DESCRIPTORS, handle.condition.clone(), stop.clone())
                .await
        };
        let telnet = async {
            if let Some(listener) = telnet {
                telnet::serve(listener, handle.clone(), stop.clone()).await;
            }
        };
        let clock = async {
            stop.run_until_cancelled(clock::run(&handle, timing, turn_deadline)).await;
            let _ = handle.requests.send(Request::Stop).await;
        };
        let (served, (), ()) = tokio::join!(grpc, telnet, clock);
        world_thread.await.map_err(|_| ServiceError::WorldThread)??;
        Ok(served?)
    }
}

/// Changes the pack of a running world.
pub struct PackReloader(WorldHandle);

impl PackReloader {
    /// Whether the story has changed. A standby keeps the pack for when it takes over. After an error,
    /// the old pack plays on.
    pub async fn load(&self, edition: Edition) -> Result<bool, ServiceError> {
        let (reply, loaded) = tokio::sync::oneshot::channel();
        let _ = self.0.requests.send(Request::Load(Box::new(edition), reply)).await;
        Ok(loaded.await.map_err(|_| ServiceError::Unavailable)??)
    }
}
