//! Starts and stops the bridge service.

use std::net::SocketAddr;

use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use troupe_body::Bridge;
use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_ops::access::{Gate, KeysError};
use troupe_ops::health::Health;
use troupe_ops::net::{self, Caller, Listener, Peer, ServeError};
use troupe_proto::v1::bridge_service_server::BridgeServiceServer;

use crate::grpc::Grpc;
use crate::link::RelayHandle;
use crate::relay::Relay;
use crate::seats::SeatLinks;
use crate::uplink::Uplink;
use crate::web;

/// The batches that may wait for the relay before their links have to.
const INBOX: usize = 256;

const MAX_RENDERERS: usize = 1024;

/// Where a bridge gets its story from.
pub enum Source {
    World(Peer),
    /// Something in this process that plays a stored story, and speaks as a world would.
    Replay(mpsc::Sender<BridgeToWorld>, mpsc::Receiver<Vec<WorldToBridge>>),
}

pub struct Config {
    pub source: Source,
    /// The default is its address, or its host's name and its port if it listens on every interface.
    pub name: Option<String>,
    pub listen: SocketAddr,
    pub web: SocketAddr,
    /// The origins of pages, besides the stage, that may open the socket.
    pub origins: Vec<String>,
    /// Take a free port in place of one that is taken.
    pub any_port: bool,
    pub gate: Gate,
    pub health: Health,
}

/// A bridge that has its ports, and is not yet serving.
pub struct BridgeService {
    pub address: SocketAddr,
    pub web_address: SocketAddr,
    listeners: (Listener, Listener),
    config: Config,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Listen(#[from] KeysError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the world refused this bridge: {0}")]
    Refused(String),
    #[error("the world's bodies cannot be read; is it a newer Troupe? {0}")]
    Bodies(#[from] serde_json::Error),
}

impl BridgeService {
    pub async fn open(config: Config) -> Result<Self, ServiceError> {
        let listeners = (
            config.gate.listen_for_grpc(config.listen, config.any_port)?,
            config.gate.listen_for_http(config.web, config.any_port)?,
        );
        Ok(Self { address: listeners.0.address, web_address: listeners.1.address, listeners, config })
    }

    /// Serves until `stop`. The world may come later, and may come and go.
    pub async fn run(self, stop: CancellationToken) -> Result<(), ServiceError> {
        let Self { address, web_address, listeners: (grpc, web), config } = self;
        let Config { source, name, origins, gate: Gate { guard, .. }, health, .. } = config;
        let name = name.unwrap_or_else(|| match address.ip().is_unspecified() {
            true => format!("{}:{}", troupe_ops::host_name(), address.port()),
            false => address.to_string(),
        });
        let (bridge, world) = match &source {
            Source::World(world) => (Bridge::new(name), Some(world.clone())),
            Source::Replay(..) => (Bridge::for_replay(name), None),
        };
        let ((inbox, mut input), condition) = (mpsc::channel(INBOX), health.subscribe());
        let handle = RelayHandle {
            inbox: inbox.clone(),
            last_link: Default::default(),
            renderers: Semaphore::new(MAX_RENDERERS).into(),
            guard: guard.clone(),
            condition: condition.clone(),
        };
        let seats = SeatLinks::new(world, inbox.clone());
        let uplink = Uplink { hello: bridge.hello(), inbox, guard, health };
        let router = web::router(handle.clone(), web::Origins::new(origins, web_address, &handle.guard));
        let web = axum::serve(web, router.into_make_service_with_connect_info::<Caller>());
        let stop = stop.child_token();
        let work = async {
            let _stop = stop.clone().drop_guard();
            let mut relay = Relay::new(bridge, seats);
            let result = tokio::select! {
                result = relay.run(&mut input) => result.map_err(ServiceError::from),
                result = web.into_future() => result.map_err(ServiceError::from),
                why = uplink.run(source) => Err(ServiceError::Refused(why.message().into())),
                () = stop.cancelled() => Ok(()),
            };
            relay.stop();
            result
        };
        let service = BridgeServiceServer::new(Grpc(handle));
        let grpc = async {
            let _stop = stop.clone().drop_guard();
            net::serve_grpc(grpc, service, troupe_proto::DESCRIPTORS, condition, stop.clone()).await
        };
        let (worked, served) = tokio::join!(work, grpc);
        worked.and(Ok(served?))
    }
}
