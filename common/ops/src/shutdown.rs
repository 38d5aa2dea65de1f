//! Turns every way of asking a process to stop into one token.

use std::io::{self, Read, Write};

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

/// A token that is cancelled by SIGTERM, SIGINT or SIGHUP, or on Windows by Ctrl-C, Ctrl-Break or
/// closing the console. The handlers are in place when this returns. Call it inside a tokio runtime.
/// A process that was started with SIGHUP ignored, as by `nohup`, goes on ignoring it.
///
/// A `supervised` process also stops at the end of its standard input. Its parent holds the other end
/// of that pipe, so the child does not outlive even a parent that was killed outright. Each byte on the
/// pipe asks whether the child is alive, and is answered with a new line on standard output.
pub fn on_signal(supervised: bool) -> io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    cancel_on_signals(&stop)?;
    if supervised {
        let (stop, runtime) = (stop.clone(), Handle::current());
        // A runtime waits for its blocking reads before it exits, but nothing waits for a plain thread.
        std::thread::Builder::new().name("supervisor-watch".into()).spawn(move || {
            // A read that fails has lost the parent just as surely.
            while io::stdin().read_exact(&mut [0]).is_ok() {
                // Answered by a task, so that a process whose runtime is stuck does not answer.
                runtime.spawn(async { io::stdout().write_all(b"\n") });
            }
            stop.cancel();
        })?;
    }
    Ok(stop)
}

#[cfg(unix)]
fn cancel_on_signals(stop: &CancellationToken) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let hangup = (!ignores_hangups()).then(SignalKind::hangup);
    for kind in [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(hangup) {
        let mut signal = signal(kind)?;
        let stop = stop.clone();
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(())
}

/// Asking `sigaction` would take unsafe code. Linux lists the ignored signals. Elsewhere a child shows
/// it, by inheriting the setting and surviving a SIGHUP of its own.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    match status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok())
    {
        // SIGHUP is signal 1, and so the lowest bit.
        Some(ignored) => ignored & 1 == 1,
        None => {
            let child = std::process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).status();
            child.is_ok_and(|status| status.success())
        }
    }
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
