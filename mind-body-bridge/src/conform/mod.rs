//! A stand-in bridge that puts a renderer through the protocol.

mod rules;
mod script;
mod trial;

use std::net::SocketAddr;

use axum::extract::WebSocketUpgrade;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::sync::mpsc;
use troupe_ops::access::Gate;
use troupe_ops::net::Listener;

pub use rules::{Rule, Verdict};
use trial::Trial;

use crate::ServiceError;
use crate::web::{self, Origins};
use crate::websocket::{self, JsonSocket};

/// It has its port, and is not yet serving.
pub struct ConformanceServer {
    pub address: SocketAddr,
    listener: Listener,
    origins: Origins,
}

impl ConformanceServer {
    pub fn open(gate: &Gate, address: SocketAddr, origins: Vec<String>) -> Result<Self, ServiceError> {
        let listener = gate.listen_for_http(address, false)?;
        let origins = Origins::new(origins, listener.address, &gate.guard);
        Ok(Self { address: listener.address, listener, origins })
    }

    /// Examines the first renderer to connect, unless it is known to be `gone` first. Returns a verdict
    /// for each of [`Rule::ALL`], or `None` if no renderer came.
    pub async fn examine(
        self,
        gone: impl Future<Output = ()>,
    ) -> Result<Option<[Verdict; 13]>, ServiceError> {
        let origins = self.origins;
        let (arrivals, sockets) = mpsc::channel(1);
        let socket = async move |headers: HeaderMap, upgrade: WebSocketUpgrade| {
            let arrive = async move |socket| drop(arrivals.send(JsonSocket::new(socket)).await);
            origins.check(&headers).map(|()| websocket::limited(upgrade).on_upgrade(arrive)).into_response()
        };
        let mut trial = Trial::new(sockets);
        tokio::select! {
            served = axum::serve(self.listener, web::stage().route("/ws", get(socket))).into_future() => served?,
            _ = trial.run() => {}
            () = gone => {}
        }
        Ok(trial.has_begun().then(|| Rule::ALL.map(|(rule, ..)| trial.verdict(rule))))
    }
}
