//! What `troupe bench` measures.
//!
//! A measure's error is only ever printed, so this crate uses `anyhow` and has no error type of its own.

mod crowd;
mod decisions;
mod direction;
mod figures;
mod floor;
mod journal;
mod questions;
mod services;
mod telnet;
mod usage;

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

pub use decisions::simulate;
pub use figures::{Figures, percentile, rounded};
pub use services::{ANY_PORT, Endpoints, ServiceOptions};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_authoring::starter::{self, Files};
pub use usage::machine;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Measure {
    Telnet,
    Decisions,
    Crowd,
    Villages,
    Overload,
    Direction,
    Growth,
    Journal,
    Town,
}

/// How large the measures are.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    /// The size of the largest crowd.
    pub minds: u32,
    /// How long a crowd is measured. The other measures scale with it.
    pub seconds: u32,
    /// The length of the long journal.
    pub events: u32,
}

/// Starts the processes that are measured.
pub trait Launcher {
    /// Returns a task that runs a world, a bridge and one agent until `stop`, and ends when they have exited.
    /// The task sends their endpoints to `ready`, or the reason why they did not start.
    fn services(
        &self,
        options: ServiceOptions,
        ready: oneshot::Sender<anyhow::Result<Endpoints>>,
        stop: CancellationToken,
    ) -> Pin<Box<dyn Future<Output = ()> + Send>>;

    /// Returns a command that calls [`simulate`] and prints the result.
    fn simulation(&self, pack: &Path, seconds: u32) -> std::io::Result<Command>;
}

impl Measure {
    pub const ALL: [Self; 9] = [
        Self::Telnet,
        Self::Decisions,
        Self::Crowd,
        Self::Villages,
        Self::Overload,
        Self::Direction,
        Self::Growth,
        Self::Journal,
        Self::Town,
    ];

    /// The measure's name on the command line and in the JSON report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Telnet => "telnet",
            Self::Decisions => "decisions",
            Self::Crowd => "crowd",
            Self::Villages => "villages",
            Self::Overload => "overload",
            Self::Direction => "direction",
            Self::Growth => "growth",
            Self::Journal => "journal",
            Self::Town => "town",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Telnet => "Fifty players talking over telnet",
            Self::Decisions => "Decisions in `sim`",
            Self::Crowd => "A crowd in real time, which is asked a hundred questions a second",
            Self::Villages => {
                "Copies of the village in real time, which are asked a hundred questions a second"
            }
            Self::Overload => "A crowd whose ticks are twenty times as short, to go past capacity",
            Self::Direction => "From a direction to its instruction at a renderer",
            Self::Growth => "Ten times the characters, places and behaviours, in `sim`",
            Self::Journal => "Writing a long journal, and starting with it",
            Self::Town => "Two days of the town in `sim`",
        }
    }

    /// Takes the measure, with its packs and journals in the empty `folder`. `begin_step` is told what is about
    /// to be done. Returns `None` if `stop` comes first. Either way, the services have exited.
    pub async fn run(
        self,
        size: Size,
        folder: &Path,
        launcher: &dyn Launcher,
        begin_step: &dyn Fn(&str),
        stop: &CancellationToken,
    ) -> Option<anyhow::Result<Figures>> {
        let bench = &Bench { size, folder, launcher, begin_step, tasks: TaskTracker::new() };
        let measuring = async {
            match self {
                Self::Telnet => telnet::measure(bench).await,
                Self::Decisions => decisions::decisions(bench).await,
                Self::Crowd => crowd::crowd(bench).await,
                Self::Villages => crowd::villages(bench).await,
                Self::Overload => crowd::overload(bench).await,
                Self::Direction => direction::measure(bench).await,
                Self::Growth => decisions::growth(bench).await,
                Self::Journal => journal::measure(bench).await,
                Self::Town => decisions::town(bench).await,
            }
        };
        let figures = stop.run_until_cancelled(measuring).await;
        bench.tasks.close();
        bench.tasks.wait().await;
        figures
    }
}

/// What every measure is given.
struct Bench<'a> {
    size: Size,
    folder: &'a Path,
    launcher: &'a dyn Launcher,
    begin_step: &'a dyn Fn(&str),
    /// The tasks that run this measure's services.
    tasks: TaskTracker,
}

impl Bench<'_> {
    fn step(&self, what: &str) {
        (self.begin_step)(what);
    }

    fn duration(&self) -> Duration {
        Duration::from_secs(self.size.seconds.into())
    }

    /// Writes a pack, and returns its folder.
    fn pack(&self, name: &str, files: &Files) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join(name);
        starter::write(files, &folder)?;
        Ok(folder)
    }
}

/// The crowd that `troupe new --characters` writes.
fn crowd_of(characters: u32) -> Files {
    starter::crowd(characters.div_ceil(starter::TO_A_ROOM), characters)
}
