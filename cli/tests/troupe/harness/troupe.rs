//! Running services: all three under `troupe run`, or a world alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::{Folder, Process, Telnet, test_world};

/// A ready file.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Roster {
    pub world: String,
    pub bridge: String,
    pub telnet: String,
    pub web: String,
    pub pids: Pids,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Pids {
    pub world: u32,
    pub bridge: u32,
    pub agents: Vec<u32>,
}

impl Roster {
    /// A file that is there must be whole.
    pub fn read(file: &Path) -> Option<Self> {
        Some(serde_json::from_slice(&fs::read(file).ok()?).unwrap())
    }

    /// The world, the bridge, and then the agents.
    pub fn children(&self) -> Vec<u32> {
        [&[self.pids.world, self.pids.bridge], &self.pids.agents[..]].concat()
    }
}

pub struct Troupe {
    pub process: Process,
    pub roster: Roster,
    ready_file: PathBuf,
}

impl Troupe {
    /// Runs the pyramid, with short ticks so that Harker's pauses are short too.
    pub const ARGS: &[&str] =
        &["run", "--headless", "--data=data", "--ready-file=ready.json", "--tick-ms=50"];

    pub fn start(folder: &Folder) -> Self {
        Self::start_as(folder, &mut folder.command(Self::ARGS))
    }

    /// `command` must write `ready.json`.
    pub fn start_as(folder: &Folder, command: &mut Command) -> Self {
        let ready_file = folder.path("ready.json");
        let _ = fs::remove_file(&ready_file);
        let mut process = Process::spawn(command);
        let roster = process.until("the ready file", |_| Roster::read(&ready_file));
        Self { process, roster, ready_file }
    }

    pub fn join(&self, name: &str) -> Telnet {
        Telnet::join(&self.roster.telnet, name)
    }

    /// Waits until the ready file names another process in place of `pid`.
    pub fn await_replacement(&mut self, pid: u32) {
        self.roster = self.process.until("a new ready file", |_| {
            Roster::read(&self.ready_file).filter(|roster| !roster.children().contains(&pid))
        });
    }
}

/// `troupe world`, with its journal in `data`. It stops when its input ends.
pub struct World {
    pub process: Process,
    pub address: String,
    pub telnet: String,
}

impl World {
    /// The test world in which nothing happens unprompted.
    pub fn hall(folder: &Folder) -> Self {
        Self::start(folder, &[&test_world("hall")])
    }

    pub fn start(folder: &Folder, args: &[&str]) -> Self {
        Self::start_as(Self::command(folder).args(args))
    }

    pub fn command(folder: &Folder) -> Command {
        folder.command(&["world", "--supervised", "--data=data"])
    }

    pub fn start_as(command: &mut Command) -> Self {
        let mut process = Process::spawn(command);
        let ready = process.until("the world's addresses", |process| {
            let stdout = process.stdout();
            let mut lines = stdout.lines().filter_map(|line| serde_json::from_str(line).ok());
            lines.find(|line: &serde_json::Value| line.get("world").is_some())
        });
        let [address, telnet] = ["world", "telnet"].map(|key| ready[key].as_str().unwrap().to_owned());
        Self { process, address, telnet }
    }

    pub fn join(&self, name: &str) -> Telnet {
        Telnet::join(&self.telnet, name)
    }

    #[track_caller]
    pub fn stop(mut self) {
        assert_eq!(self.process.finish(), Some(0));
    }
}
