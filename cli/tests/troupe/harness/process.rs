//! Runs the binary in a folder of its own, and sees that it is gone afterwards.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use nix::sys::signal::Signal;
use tempfile::{NamedTempFile, TempDir};
use troupe_store::Location;
use troupe_world_service::Journal;

use super::{Event, parse_story, until};

/// The promised time from a signal to the exit.
const EXIT_LIMIT: Duration = Duration::from_secs(5);

/// An empty working directory.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_troupe").as_ref(), args)
    }

    /// It listens on free ports, and takes no settings from whoever runs the tests.
    pub fn command_of(&self, program: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if ["TROUPE_", "OTEL_", "RUST_LOG", "PG"]
                .iter()
                .any(|ours| name.to_string_lossy().starts_with(ours))
            {
                command.env_remove(name);
            }
        }
        for key in ["WORLD__LISTEN", "WORLD__TELNET", "BRIDGE__LISTEN", "BRIDGE__WEB"] {
            command.env(format!("TROUPE_{key}"), "127.0.0.1:0");
        }
        command.args(args).current_dir(&self.0).env("NO_PROXY", "127.0.0.1");
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        Process::spawn(&mut self.command(args))
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn output(&self, args: &[&str]) -> String {
        let mut process = self.spawn(args);
        assert_eq!(process.finish(), Some(0), "{args:?}");
        process.stdout()
    }

    /// Runs a command that must exit with `status`, and returns its standard error.
    #[track_caller]
    pub fn refusal(&self, status: i32, args: &[&str]) -> String {
        let mut process = self.spawn(args);
        assert_eq!(process.finish(), Some(status), "{args:?}");
        assert_eq!(process.stdout(), "", "{args:?}");
        process.stderr()
    }

    /// The journal in the folder `data`.
    pub fn journal(&self) -> Journal {
        Journal::open(&Location::Folder(self.path("data"))).unwrap()
    }

    /// The story in the folder `data`.
    #[track_caller]
    pub fn export(&self) -> Vec<Event> {
        parse_story(&self.output(&["export", "--data", "data"]))
    }
}

/// Killed when dropped. Its output goes to files, so that it never waits for a reader.
pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with(command, |_| {})
    }

    /// `redirect` may replace the standard streams.
    pub fn spawn_with(command: &mut Command, redirect: impl FnOnce(&mut Command)) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.stdin(Stdio::piped()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        redirect(command);
        Self { child: command.spawn().unwrap(), stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into()
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Waits for `find`, and fails at once if the process exits first.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut find: impl FnMut(&Self) -> Option<T>) -> T {
        until(what, || {
            let exited = self.child.try_wait().unwrap();
            let found = find(self);
            assert!(found.is_some() || exited.is_none(), "it ended with {exited:?} before {what}");
            found
        })
    }

    /// Waits for `text` on standard output or error.
    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        self.until(text, |process| (process.stdout() + &process.stderr()).contains(text).then_some(()));
    }

    /// Ends its input, and waits for its exit status.
    #[track_caller]
    pub fn finish(&mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.wait()
    }

    #[track_caller]
    pub fn wait(&mut self) -> Option<i32> {
        until("the process to exit", || self.child.try_wait().unwrap()).code()
    }

    /// Checks that `signal` ends it in time, with status 0.
    #[cfg(unix)]
    #[track_caller]
    pub fn stop_with(&mut self, stop: Signal) {
        let asked = Instant::now();
        signal(self.pid(), stop);
        assert_eq!(self.wait(), Some(0));
        assert!(asked.elapsed() < EXIT_LIMIT, "it took {:?} to stop", asked.elapsed());
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    /// A supervisor's children see their input end, and follow it.
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let stdout = self.stdout();
            let tail = &stdout[stdout.floor_char_boundary(stdout.len().saturating_sub(2000))..];
            eprintln!("--- process {} printed:\n{tail}\n--- and logged:\n{}", self.pid(), self.stderr());
        }
    }
}

#[cfg(unix)]
pub fn signal(pid: u32, signal: Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), signal).unwrap();
}

/// An orphan that has exited stays a zombie in a container where nothing reaps it.
#[cfg(unix)]
pub fn is_alive(pid: u32) -> bool {
    let is_zombie = fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie && nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), None).is_ok()
}
