//! Players over telnet.

mod protocol;
mod session;

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_ops::net::Listener;

use crate::link::Door;

/// How long players get to read why they are being cut off.
const FAREWELL: Duration = Duration::from_millis(500);

pub(crate) async fn serve(listener: Listener, door: Door, stop: CancellationToken) {
    let (sessions, mut listener) =
        (TaskTracker::new(), listener.apologising("This world is full. Try again later.\r\n"));
    while let Some(socket) = stop.run_until_cancelled(listener.accept()).await {
        // A player who has hung up needs no explanation, so errors end a session quietly.
        sessions.spawn(session::run(socket, door.clone(), stop.clone()));
    }
    sessions.close();
    let _ = tokio::time::timeout(FAREWELL, sessions.wait()).await;
}
