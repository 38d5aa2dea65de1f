//! Players over telnet.

mod protocol;
mod session;

use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::link::Door;

const MAX_CONNECTIONS: usize = 4096;

/// How long to leave a listener that has failed, as when the process is out of file handles.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// How long players get to read why they are being cut off.
const FAREWELL: Duration = Duration::from_millis(500);

pub(crate) async fn serve(listener: TcpListener, door: Door, stop: CancellationToken) {
    let (sessions, room) = (TaskTracker::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((mut socket, _)) =
            accepted.inspect_err(|error| tracing::debug!("telnet cannot accept: {error}"))
        else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let (door, stop, permit) = (door.clone(), stop.clone(), room.clone().try_acquire_owned());
        sessions.spawn(async move {
            // A player who has hung up needs no explanation, so errors end a session quietly.
            let _ = match permit {
                Ok(_permit) => session::run(socket, door, stop).await,
                Err(_) => socket.write_all(b"This world is full. Try again later.\r\n").await,
            };
        });
    }
    sessions.close();
    let _ = tokio::time::timeout(FAREWELL, sessions.wait()).await;
}
