//! Players over telnet.

mod charset;
mod colour;
mod mud;
mod protocol;
mod session;

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_ops::net::Listener;

use crate::link::WorldHandle;

/// How long players get to read why they are being cut off.
const FAREWELL: Duration = Duration::from_millis(500);

/// A player whose machine has answered nothing for this long is cut off, which frees their name.
const SILENCE: Duration = Duration::from_secs(30);

pub(crate) async fn serve(listener: Listener, handle: WorldHandle, stop: CancellationToken) {
    let mut listener = listener.apologising("This world is full. Try again later.\r\n").probing(SILENCE);
    let sessions = TaskTracker::new();
    while let Some(socket) = stop.run_until_cancelled(listener.accept()).await {
        // A player who has hung up needs no explanation, so errors end a session quietly.
        sessions.spawn(session::run(socket, handle.clone(), stop.clone()));
    }
    sessions.close();
    let _ = tokio::time::timeout(FAREWELL, sessions.wait()).await;
}
