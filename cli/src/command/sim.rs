//! `troupe sim`: a lockstep run, in this process or across several.

mod minds;
mod services;

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use troupe_authoring::Request;
use troupe_model::Tick;
use troupe_pack::File;
use troupe_sim::fork::{self, Continuation, DEFAULT_TICKS, ForkError, PackChange, Start};
use troupe_sim::{Past, Sim, SimOptions};
use troupe_store::Location;
use troupe_world::{Entry, Script};
use troupe_world_service::JournalWriter;

use crate::args::PackArgs;
use crate::failure::{Failed, show_doubts, warn};
use crate::printer::{Format, Printer};
use crate::stored::{self, Stored};

/// The most ticks that an interrupted run loses.
const SAVE_TICKS: u64 = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// The same seed gives the same story
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with_all = ["resume", "fork"])]
    seed: u64,
    /// Run up to and including this tick. A tick is a second of story time [default: 300]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Timed input: lines of TICK WHO COMMAND
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// How to print the story
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Keep the story and its minds in this new folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Go on with the run that is kept in this folder, for 300 more ticks unless --ticks says
    #[arg(long, value_name = "DIR", conflicts_with_all = ["pack", "with", "set", "data", "fork", "processes", "mind"])]
    resume: Option<String>,
    /// Branch off the run that is kept here, which is left as it is. Say what to change with --set
    #[arg(long, value_name = "DIR", conflicts_with_all = ["processes", "mind"])]
    fork: Option<String>,
    /// The last tick that the fork shares with it [default: its last]
    #[arg(long, value_name = "N", requires = "fork")]
    at: Option<u64>,
    /// Use the real services, with this many agent processes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: Option<u8>,
    /// Have a program of your own play a character
    #[arg(long, value_name = "NAME=COMMAND")]
    mind: Vec<String>,
    /// How long such a program has for each turn
    #[arg(long, value_name = "MS", default_value_t = 10_000, requires = "mind", value_parser = clap::value_parser!(u32).range(1..))]
    turn_ms: u32,
    /// With --processes, write their addresses and ids here, and again after each restart
    #[arg(long, value_name = "FILE", requires = "processes")]
    ready_file: Option<PathBuf>,
    /// For an experiment's runs: print no story, report a failure as JSON, and end when standard input does
    #[arg(long, hide = true)]
    pub supervised: bool,
}

impl Args {
    fn printer(&self) -> Printer {
        if self.supervised { Printer::silent() } else { Printer::new(self.format) }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.supervised {
        troupe_experiment::runner::end_with_parent()?;
    }
    if let Some(data) = &args.data {
        ensure!(
            stored::is_free(data),
            "{}: there is a story here already; choose another folder, or go on with --resume",
            data.display()
        );
    }
    let file = args.script.as_deref().map(File::read).transpose()?;
    let how = Continuation { last_tick: args.ticks, script: file.as_ref() };
    let (start, scribe) = match (&args.resume, &args.fork) {
        (Some(name), _) => {
            ensure!(
                !Path::new(name).is_file(),
                "{name} is a backup, which is never written to; fork it, or restore it first"
            );
            // Take the write lock first, so that nobody adds to the journal after it has been read.
            let stored = Stored::named(name)?;
            let scribe = JournalWriter::open(&stored.location, &super::process_name())?;
            (fork::resume(&Stored::open(stored.location)?, how).map_err(fork_error)?, Some(scribe))
        }
        (_, Some(name)) => {
            let start = fork::fork(&Stored::named(name)?, args.at, pack_change(&args.pack), how);
            (start.map_err(fork_error)?, None)
        }
        (None, None) => {
            let (loaded, last_tick) = (args.pack.load()?, args.ticks.unwrap_or(DEFAULT_TICKS));
            let script = match &file {
                Some(file) => troupe_authoring::load_script(file, &loaded)?,
                None => Script::default(),
            };
            if args.processes.is_some() || !args.mind.is_empty() {
                warn_of_lateness(&script, last_tick);
                return services::run(&args, last_tick, minds::read(&args.mind, &loaded)?, file);
            }
            (Start { past: Past::default(), edition: loaded.edition, script, last_tick, doubts: None }, None)
        }
    };
    show_doubts(start.doubts.as_ref());
    if file.is_some() {
        warn_of_lateness(&start.script, start.last_tick);
    }
    in_one_process(&args, start, scribe)
}

fn pack_change(pack: &PackArgs) -> Option<PackChange> {
    match pack.request() {
        request if pack.names_world() => Some(PackChange::Replace(request)),
        Request { with, set, .. } => pack.is_typed().then_some(PackChange::Extend { with, set }),
    }
}

/// Unwraps a pack's or a script's mistakes, so that they are rendered like any others.
fn fork_error(error: ForkError) -> anyhow::Error {
    match error {
        ForkError::Load(error) => error.into(),
        error => error.into(),
    }
}

fn warn_of_lateness(script: &Script, last_tick: u64) {
    if let Some(line) = script.0.iter().find(|line| line.tick > Tick(last_tick)) {
        warn(&format!(
            "script line {} is at tick {}, after the run ends at tick {last_tick}",
            line.line, line.tick
        ));
    }
}

/// `scribe` is given for a resumed run, which is stored where it was.
fn in_one_process(
    args: &Args,
    Start { past, edition, script, last_tick, .. }: Start,
    mut scribe: Option<JournalWriter>,
) -> anyhow::Result<()> {
    // A fork's folder gets the shared past with its first commit, so that it is never half a story.
    let mut inherited = args.fork.as_ref().and(args.data.as_ref()).map(|_| past.entries.clone());
    let mut sim = Sim::resume(past, edition, SimOptions::lockstep(args.seed, last_tick, script))?;
    if let Some(folder) = &args.data {
        scribe = Some(JournalWriter::open(&Location::Folder(folder.into()), &super::process_name())?);
    }
    sim.keep_journal(scribe.as_ref().map(|_| SAVE_TICKS));
    let mut printer = args.printer();
    while sim.step() {
        sim.take_story();
        sim.take_warnings().iter().for_each(|warning| warn(warning));
        let Some(segment) = sim.take_segment() else { continue };
        if let Some(scribe) = &mut scribe {
            let whole = inherited.take().map(|inherited| [inherited, segment.entries.clone()].concat());
            let snapshot = Some(sim.world().state()).filter(|_| sim.world().is_finished());
            scribe.commit(whole.as_ref().unwrap_or(&segment.entries), segment.checkpoints, snapshot)?;
        }
        printer.print(segment.entries.iter().filter_map(Entry::story))?;
        // A run that is killed is resumed from here, and would never print these.
        if scribe.is_some() {
            printer.flush()?;
        }
    }
    printer.finish()?;
    sim.fault().map_or(Ok(()), |fault| Err(Failed(anyhow!("{fault}")).into()))
}
