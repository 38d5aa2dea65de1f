//! The bridge's web address, which says whether it has a world.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::sync::watch;

pub(crate) fn router(world: String, connected: watch::Receiver<bool>) -> Router {
    let status = move || async move {
        match *connected.borrow() {
            true => (StatusCode::OK, format!("This Troupe bridge is connected to the world at {world}.\n")),
            false => (
                StatusCode::SERVICE_UNAVAILABLE,
                format!("This Troupe bridge is waiting for the world at {world}.\n"),
            ),
        }
    };
    Router::new().route("/", get(status))
}
