//! One life of one child process.
//!
//! A child that is started with `--supervised` prints one line of JSON when it is ready, and stops at
//! the end of its standard input. So none outlives its supervisor, even one that is killed outright.
//! It answers each byte of that input with a new line, which shows that it is not frozen. It may
//! also print a [`ChildMessage`] at any time.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use troupe_ops::supervision::ChildMessage;

use super::{Launched, Plan, Service};

/// Far more than loading a world takes. It only keeps a wedged child from hanging the start in silence.
const READY_TIMEOUT: Duration = Duration::from_secs(120);
/// Leaves room to kill and reap within the five seconds that `troupe run` promises.
const STOP_TIMEOUT: Duration = Duration::from_millis(3500);
/// A child is probed three times in the silence that a link is allowed, and killed at this many misses in
/// a row. They are counted and not timed, so a pause of the whole machine kills nobody.
const MAX_MISSED_PROBES: u32 = 5;
const PROBES_IN_A_SILENCE: u32 = 3;
/// How long a dead child's last words may take to pass on.
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(500);
/// A longer line is read in pieces. A notice that long is only logged.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// How much of a child's standard error is held for a [`ChildFailed`]. What is older is passed on.
const MAX_HELD_BYTES: usize = 64 << 10;

/// A child that is running.
pub(super) struct Process {
    child: Child,
    /// Kept apart from `child`, which would close it on being waited for.
    stdin: Option<ChildStdin>,
    stdout: Output,
    relay: JoinHandle<Vec<u8>>,
    probe_interval: Duration,
}

impl Process {
    /// Says how the child died, or stops it and returns `None` if `stop` comes first.
    pub async fn run(mut self, stop: &CancellationToken) -> Option<String> {
        let patience = self.probe_interval * MAX_MISSED_PROBES;
        let is_frozen = tokio::select! {
            () = stop.cancelled() => false,
            _ = self.child.wait() => false,
            () = until_frozen(&mut self.stdin, &mut self.stdout, self.probe_interval) => self.child.start_kill().is_ok(),
        };
        let ending = match self.end().await.0 {
            _ if is_frozen => format!("it was killed, after {patience:.1?} without an answer"),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        (!stop.is_cancelled()).then_some(ending)
    }

    /// Sees the child gone. Returns its status, and what it said if it was never ready.
    async fn end(mut self) -> (io::Result<ExitStatus>, String) {
        drop(self.stdin);
        if timeout(STOP_TIMEOUT, self.child.wait()).await.is_err() {
            tracing::warn!("killing process {}, which did not stop", self.child.id().unwrap_or_default());
            // This fails only if it has just exited after all.
            let _ = self.child.start_kill();
        }
        let status = self.child.wait().await;
        let said =
            timeout(LAST_WORDS_TIMEOUT, self.relay).await.ok().and_then(Result::ok).unwrap_or_default();
        (status, String::from_utf8_lossy(&said).trim_end().into())
    }
}

/// A child's standard output.
struct Output {
    pipe: BufReader<ChildStdout>,
    partial_line: Vec<u8>,
    notices: Option<mpsc::Sender<String>>,
    /// The error that the child has reported.
    error: Option<String>,
}

impl Output {
    /// Handles each [`ChildMessage`], and returns the first other line, or `None` at the end of the output.
    /// It is safe to cancel.
    async fn next_line(&mut self) -> Option<Vec<u8>> {
        loop {
            read_line(&mut self.pipe, &mut self.partial_line).await;
            let line = std::mem::take(&mut self.partial_line);
            match ChildMessage::parse(&line) {
                Some(ChildMessage::Notice(text)) => {
                    if let Some(notices) = &self.notices {
                        // Waiting for a slow terminal would make the child look frozen.
                        let _ = notices.try_send(text);
                    }
                }
                Some(ChildMessage::Error(error)) => self.error = Some(error),
                None => return (!line.is_empty()).then_some(line),
            }
        }
    }
}

async fn until_frozen(stdin: &mut Option<ChildStdin>, stdout: &mut Output, interval: Duration) {
    let mut missed = 0;
    while missed < MAX_MISSED_PROBES {
        missed += 1;
        if let Some(stdin) = stdin {
            // A child that has closed the pipe has exited, or will miss its probes.
            let _ = stdin.write_all(b"?").await;
        }
        let listen = async {
            while stdout.next_line().await.is_some() {
                missed = 0;
            }
            std::future::pending::<()>().await;
        };
        let _ = timeout(interval, listen).await;
    }
}

/// A child that never became ready.
#[derive(Debug, Clone)]
pub struct ChildFailed {
    /// `world`, `bridge` or `agent`.
    pub service: &'static str,
    /// Its exit status, if it chose to exit.
    pub status: Option<i32>,
    /// The end of its standard error, which has not been passed to ours.
    pub said: String,
    /// The error that it reported, in one line.
    pub error: Option<String>,
}

impl fmt::Display for ChildFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} did not start", self.service)?;
        if let Some(status) = self.status {
            write!(f, " (exit status {status})")?;
        }
        if self.said.is_empty() { Ok(()) } else { write!(f, ":\n{}", self.said) }
    }
}

impl std::error::Error for ChildFailed {}

/// What every child is started with.
pub(super) struct Launcher {
    /// Found once, because on Linux the answer is spoiled when a build replaces the file.
    program: PathBuf,
    log: Option<Arc<File>>,
    notices: Option<mpsc::Sender<String>>,
    quiet: bool,
    bare: bool,
    probe_interval: Duration,
}

impl Launcher {
    pub fn new(Plan { log, notices, quiet, bare, liveness, .. }: &Plan) -> anyhow::Result<Self> {
        let open = |path: &Path| {
            let file = File::options().create(true).append(true).open(path);
            // It can quote the story. Only its owner may change that, so a failure is left as it is.
            #[cfg(unix)]
            let _ = std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
            file.map(Arc::new).with_context(|| format!("cannot open the log {}", path.display()))
        };
        Ok(Self {
            program: crate::program().context("cannot find this program's own file")?,
            log: log.as_deref().map(open).transpose()?,
            notices: notices.clone(),
            bare: *bare,
            probe_interval: liveness.silence() / PROBES_IN_A_SILENCE,
            quiet: *quiet && env::var_os("RUST_LOG").is_none_or(|filter| filter.is_empty()),
        })
    }

    /// Starts a child and waits until it is ready. In any other case it is gone when this returns.
    pub async fn launch(&self, service: Service, args: &[OsString], stop: &CancellationToken) -> Launched {
        if stop.is_cancelled() {
            return Ok(None);
        }
        let failed = |status, said| ChildFailed { service: service.name(), status, said, error: None };
        let mut child = (self.command(service, args).spawn())
            .map_err(|error| failed(None, format!("cannot run {}: {error}", self.program.display())))?;
        let (Some(pid), Some(stdout), Some(stderr)) = (child.id(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("a new child has an id and the pipes that were asked for");
        };
        let (is_ready, when_ready) = oneshot::channel();
        let relay = tokio::spawn(relay(stderr, self.log.clone(), when_ready));
        let (stdin, pipe) = (child.stdin.take(), BufReader::new(stdout));
        let stdout = Output { pipe, partial_line: Vec::new(), notices: self.notices.clone(), error: None };
        let mut process = Process { child, stdin, stdout, relay, probe_interval: self.probe_interval };

        let read = stop.run_until_cancelled(timeout(READY_TIMEOUT, process.stdout.next_line())).await;
        let is_late = matches!(read, Some(Err(_)));
        let line = read.and_then(Result::ok).flatten().unwrap_or_default();
        if let Some(ready) = service.read_ready_line(pid, &line) {
            let _ = is_ready.send(());
            return Ok(Some((process, ready)));
        }

        drop(is_ready);
        let error = process.stdout.error.take();
        let (status, said) = process.end().await;
        let why = match status {
            _ if stop.is_cancelled() => return Ok(None),
            _ if is_late => format!("it was not ready after {} s", READY_TIMEOUT.as_secs()),
            _ if !line.is_empty() => {
                format!("it printed {:?} in place of its addresses", String::from_utf8_lossy(&line))
            }
            Ok(status) if status.code().is_some() => {
                return Err(ChildFailed { error, ..failed(status.code(), said) });
            }
            Ok(status) => format!("it was ended by {status}"),
            Err(error) => format!("cannot wait for it: {error}"),
        };
        Err(failed(None, format!("{said}\n{why}").trim_start_matches('\n').into()))
    }

    fn command(&self, service: Service, args: &[OsString]) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(service.name()).args(args).arg("--supervised");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for (name, _) in env::vars_os().filter(|_| self.bare) {
            if ["TROUPE_", "OTEL_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        if self.quiet {
            command.env("RUST_LOG", "warn");
        }
        // In a group of its own, so that a terminal's Ctrl-C reaches only the supervisor.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            command.creation_flags(CREATE_NEW_PROCESS_GROUP);
        }
        command
    }
}

/// Passes on a child's standard error by whole lines, so that two children's lines do not mix.
///
/// Until the child is ready its lines are held, and if it never is they are returned, to be shown once
/// as the error. A log file gets every line at once either way.
async fn relay(stderr: ChildStderr, log: Option<Arc<File>>, mut ready: oneshot::Receiver<()>) -> Vec<u8> {
    let (mut stderr, mut line, mut held) = (BufReader::new(stderr), Vec::new(), Vec::new());
    let (mut ours, mut room) = (tokio::io::stderr(), MAX_HELD_BYTES);
    loop {
        tokio::select! {
            biased;
            sent = &mut ready, if !ready.is_terminated() => {
                if sent.is_ok() {
                    room = 0;
                }
            }
            () = read_line(&mut stderr, &mut line) => {
                if line.is_empty() {
                    // It may have said that it was ready just before it died.
                    if !ready.is_terminated() && ready.await.is_ok() && log.is_none() {
                        let _ = ours.write_all(&held).await;
                    }
                    return held;
                }
                if let Some(mut log) = log.as_deref() {
                    // A full disk must not stop the story, and there is nowhere left to report it.
                    let _ = log.write_all(&line);
                }
                held.append(&mut line);
            }
        }
        let excess: Vec<u8> = held.drain(..held.len().saturating_sub(room)).collect();
        if log.is_none() && !excess.is_empty() {
            let _ = ours.write_all(&excess).await;
            let _ = ours.flush().await;
        }
    }
}

/// Adds to `line`, and loses nothing if cancelled. A pipe that fails is taken to have ended.
async fn read_line(pipe: &mut BufReader<impl AsyncRead + Unpin>, line: &mut Vec<u8>) {
    let _ = pipe.take(MAX_LINE_BYTES).read_until(b'\n', line).await;
}
