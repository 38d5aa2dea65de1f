//! Starts and stops the bridge service.

use std::net::SocketAddr;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use troupe_body::Bridge;
use troupe_ops::net::{self, ListenError, ServeError};
use troupe_proto::v1::bridge_service_server::BridgeServiceServer;

use crate::grpc::Grpc;
use crate::link::Door;
use crate::relay::Relay;
use crate::uplink::Uplink;
use crate::web;

/// The batches that may wait for the relay before their links have to.
const INBOX: usize = 256;

const MAX_RENDERERS: usize = 1024;

pub struct Config {
    /// The world's `HOST:PORT`.
    pub world: String,
    /// The default is its address.
    pub name: Option<String>,
    pub listen: SocketAddr,
    pub web: SocketAddr,
    /// The origins of pages, besides the stage, that may open the socket.
    pub origins: Vec<String>,
    /// Take a free port in place of one that is taken.
    pub any_port: bool,
}

/// A bridge that has its ports, and is not yet serving.
pub struct BridgeService {
    pub address: SocketAddr,
    pub web_address: SocketAddr,
    listeners: (TcpListener, TcpListener),
    config: Config,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Listen(#[from] ListenError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the world's bodies cannot be read; is it a newer Troupe? {0}")]
    Bodies(#[from] serde_json::Error),
}

impl BridgeService {
    pub async fn open(config: Config) -> Result<Self, ServiceError> {
        let listeners = (
            net::listen(config.listen, config.any_port).await?,
            net::listen(config.web, config.any_port).await?,
        );
        Ok(Self {
            address: listeners.0.local_addr()?,
            web_address: listeners.1.local_addr()?,
            listeners,
            config,
        })
    }

    /// Serves until `stop`. The world may come later, and may come and go.
    pub async fn run(self, stop: CancellationToken) -> Result<(), ServiceError> {
        let Self { address, web_address, listeners: (grpc, web), config } = self;
        let bridge = Bridge::new(config.name.unwrap_or_else(|| address.to_string()));
        let (inbox, mut news) = mpsc::channel(INBOX);
        let (renderers, world) = (Semaphore::new(MAX_RENDERERS).into(), config.world.as_str().into());
        let door = Door { inbox: inbox.clone(), last_link: Default::default(), renderers, world };
        let uplink = Uplink { world: config.world, hello: bridge.hello(), inbox };
        let origins = web::Origins::new(config.origins, web_address);
        let web = axum::serve(
            web.tap_io(|stream| drop(stream.set_nodelay(true))),
            web::router(door.clone(), origins),
        );
        let stop = stop.child_token();
        let work = async {
            let _stop = stop.clone().drop_guard();
            let mut relay = Relay::new(bridge);
            let result = tokio::select! {
                result = relay.run(&mut news) => result.map_err(ServiceError::from),
                result = web.into_future() => result.map_err(ServiceError::from),
                never = uplink.run() => match never {},
                () = stop.cancelled() => Ok(()),
            };
            relay.stop();
            result
        };
        let service = BridgeServiceServer::new(Grpc(door));
        let grpc = async {
            let _stop = stop.clone().drop_guard();
            net::serve_grpc(grpc, service, troupe_proto::DESCRIPTORS, stop.clone()).await
        };
        let (worked, served) = tokio::join!(work, grpc);
        worked.and(Ok(served?))
    }
}
