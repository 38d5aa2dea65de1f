//! One run, as a `troupe sim` of its own, so that a crash loses no other.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

#[cfg(unix)]
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use troupe_model::text::clean;
use troupe_ops::access::without_secrets;
use troupe_ops::supervision::ChildMessage;

use crate::Settings;

/// How long a run has to stop what it started, before it is killed.
const STOP_TIMEOUT: Duration = Duration::from_secs(4);

/// The end of what a run prints is kept, up to this much.
const MAX_LOG_BYTES: u64 = 1 << 20;

const MAX_REASON_LETTERS: usize = 400;

pub(super) struct Ended {
    /// What it and its minds printed, the story aside.
    pub log: String,
    pub failure: Option<String>,
}

/// A run's group of processes. What is left of it is killed when this is dropped, such as the outside
/// mind of a run that crashed.
struct Group(#[cfg_attr(not(unix), expect(dead_code))] Option<u32>);

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0.and_then(|id| id.try_into().ok()) {
            let _ = killpg(Pid::from_raw(leader), Signal::SIGKILL);
        }
    }
}

/// `None` if `stop` came first. The run is gone when this returns.
pub(super) async fn run(
    program: &Path,
    settings: &Settings,
    seed: u64,
    data: &Path,
    stop: &CancellationToken,
) -> io::Result<Option<Ended>> {
    let (mut command, log, messages) = (Command::new(program), tempfile::tempfile()?, tempfile::tempfile()?);
    command.args(["sim", "--supervised"]).arg(flag("--data", data));
    command.args([flag("--seed", seed.to_string()), flag("--ticks", settings.ticks.to_string())]);
    command.args(settings.with.iter().map(|file| flag("--with", file)));
    command.args(settings.set_for(seed).iter().map(|setting| flag("--set", setting)));
    command.args(settings.script.iter().map(|file| flag("--script", file)));
    command.args(settings.minds.iter().map(|(who, mind)| flag("--mind", format!("{who}={mind}"))));
    command.args(settings.turn_ms.map(|ms| flag("--turn-ms", ms.to_string())));
    command
        .args(["--", &settings.world])
        .stdin(Stdio::piped())
        .stdout(messages.try_clone()?)
        .stderr(log.try_clone()?);
    // In a group of its own, so that a terminal's Ctrl-C is not taken for the run's failing.
    #[cfg(unix)]
    command.process_group(0);

    let mut child = command.spawn()?;
    let (stdin, _group) = (child.stdin.take(), Group(child.id()));
    let status = stop.run_until_cancelled(child.wait()).await.transpose()?;
    drop(stdin);
    let Some(status) = status.filter(|status| status.success() || !stop.is_cancelled()) else {
        if tokio::time::timeout(STOP_TIMEOUT * 2, child.wait()).await.is_err() {
            child.kill().await?;
        }
        return Ok(None);
    };

    let log = without_secrets(&String::from_utf8_lossy(&read_tail(log)?));
    let failure = match ChildMessage::parse(&read_tail(messages)?) {
        _ if status.success() => None,
        Some(ChildMessage::Error(error)) => Some(clean(&error).chars().take(MAX_REASON_LETTERS).collect()),
        _ => Some(format!("it ended with {status}")),
    };
    Ok(Some(Ended { log, failure }))
}

/// `--name=value`, which is safe whatever the value starts with.
fn flag(name: &str, value: impl AsRef<OsStr>) -> OsString {
    [name.as_ref(), "=".as_ref(), value.as_ref()].into_iter().collect()
}

/// Reads the last [`MAX_LOG_BYTES`] of a file.
fn read_tail(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_LOG_BYTES)))?;
    file.take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// For the run's side: ends it, and the programs that it has started, when its standard input ends.
/// The experiment holds the other end of that pipe, so no run outlives even one that is killed outright.
pub fn end_with_parent() -> io::Result<()> {
    let watch = || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        #[cfg(unix)]
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            if killpg(Pid::this(), signal).is_ok() {
                std::thread::sleep(STOP_TIMEOUT);
            }
        }
        std::process::exit(1)
    };
    std::thread::Builder::new().name("experiment-watch".into()).spawn(watch).map(drop)
}
