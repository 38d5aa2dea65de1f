//! Turns every way of asking a process to stop into one token.

use std::io;

use tokio_util::sync::CancellationToken;

/// A token that is cancelled by SIGTERM, SIGINT or SIGHUP, or on Windows by Ctrl-C, Ctrl-Break or
/// closing the console. The handlers are in place when this returns. Call it inside a tokio runtime.
///
/// A `supervised` process also stops at the end of its standard input. Its parent holds the other end
/// of that pipe, so the child does not outlive even a parent that was killed outright.
pub fn on_signal(supervised: bool) -> io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    cancel_on_signals(&stop)?;
    if supervised {
        let stop = stop.clone();
        // A runtime waits for its blocking reads before it exits, but nothing waits for a plain thread.
        std::thread::Builder::new().name("supervisor-watch".into()).spawn(move || {
            // A read that fails has lost the parent just as surely.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            stop.cancel();
        })?;
    }
    Ok(stop)
}

#[cfg(unix)]
fn cancel_on_signals(stop: &CancellationToken) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    for kind in [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()] {
        let mut signal = signal(kind)?;
        let stop = stop.clone();
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(())
}

#[cfg(windows)]
fn cancel_on_signals(stop: &CancellationToken) -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    let (mut interrupted, mut broken, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    let stop = stop.clone();
    tokio::spawn(async move {
        // Windows ends the process at once if nobody is listening, so keep listening while it winds down.
        loop {
            tokio::select! {
                _ = interrupted.recv() => {}
                _ = broken.recv() => {}
                _ = closed.recv() => {}
            }
            stop.cancel();
        }
    });
    Ok(())
}
