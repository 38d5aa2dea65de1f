//! The command line: flags, terminals and the supervisor. Each command has a small module in `command`.

mod args;
mod command;
mod director;
mod failure;
mod minds;
pub mod player;
mod printer;
mod reload;
mod screen;
pub mod stored;
pub mod supervisor;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{Parser, Subcommand};

/// The file that runs this command, if the process is an interpreter's.
static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Believable characters in a shared world.
#[derive(Parser)]
#[command(version, args_override_self = true, after_help = "With no command, Troupe runs the pyramid.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Start a world, a bridge and an agent, and take a seat in the story
    Run(command::run::Args),
    /// Join a running world from this terminal
    Play(command::play::Args),
    /// Direct a character of a running world, and see its moods and offers
    Direct(command::direct::Args),
    /// Change a character's body in a running world
    #[command(subcommand)]
    Body(command::body::Args),
    /// List, delete or export what a character has learned
    #[command(subcommand)]
    Character(command::character::Args),
    /// Put a renderer through the protocol, and say which rule it broke
    Conform(command::conform::Args),
    /// Run a world in lockstep as fast as possible, and print its story
    Sim(command::sim::Args),
    /// Explain a character's decisions, now or at any tick of a lockstep run
    Why(command::why::Args),
    /// Interview a character, now or at any tick of a lockstep run, and change nothing
    Ask(command::ask::Args),
    /// Play a stored run, in the terminal or on the stage
    Replay(command::replay::Args),
    /// Show where two stored runs part, and why
    Diff(command::diff::Args),
    /// Run conditions with many seeds, and write tables and a report
    Experiment(command::experiment::Args),
    /// Write a small world to build on, or a large one for load tests
    New(command::new::Args),
    /// Measure Troupe's speed and memory on this machine
    Bench(command::bench::Args),
    /// Report every mistake in a pack, and with --play what never happens in it
    Check(command::check::Args),
    /// Run a pack's story tests
    Test(command::test::Args),
    /// Print a JSON Schema of a pack's files, for editors
    Schema(command::schema::Args),
    /// Print every line of a pack's cast with its id, for voices and translations
    Lines(command::lines::Args),
    /// Learn a rule from one example and a theory in Prolog
    Learn(command::learn::Args),
    /// Find a plan for a problem in PDDL
    Plan(command::plan::Args),
    /// Print a stored story
    Export(command::export::Args),
    /// Copy a story to one file, even while its world runs
    Backup(command::backup::Args),
    /// Put a backup into an empty folder or database
    Restore(command::restore::Args),
    /// Read a whole store, and say what is damaged and what can be saved
    Verify(command::verify::Args),
    /// Copy what can be saved of a damaged store to a new folder
    Repair(command::repair::Args),
    /// Show who plays whom on which host, and how far behind each is
    Status(command::status::Args),
    /// Push or roll back a pack, or kick, mute, reset, drain or revoke, in a running world
    Admin(command::admin::Args),
    /// Make the certificates and tokens for running on several hosts
    Keys(command::keys::Args),
    /// Make one more token, perhaps only for some characters
    Token(command::token::Args),
    /// Run the world service alone
    World(command::world::Args),
    /// Run a mind-body bridge alone
    Bridge(command::bridge::Args),
    /// Run a host for minds alone
    Agent(command::agent::Args),
}

impl Command {
    fn is_supervised(&self) -> bool {
        match self {
            Command::World(args) => args.service.supervised,
            Command::Bridge(args) => args.service.supervised,
            Command::Agent(args) => args.service.supervised,
            Command::Sim(args) => args.supervised,
            _ => false,
        }
    }
}

/// The file to run for a child of the same program.
fn program() -> io::Result<PathBuf> {
    SCRIPT.get().cloned().map_or_else(std::env::current_exe, Ok)
}

/// [`main`], in the process of an interpreter that is running `script`.
pub fn main_in_script(script: PathBuf, args: Vec<OsString>) -> u8 {
    SCRIPT.get_or_init(|| script);
    let status = main([OsString::from("troupe")].into_iter().chain(args));
    // Nothing else will, since the process is not Rust's.
    let _ = io::stdout().flush();
    status
}

/// Runs a command line, and returns its exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::try_parse_from(args).unwrap_or_else(|error| failure::report_usage(&error));
    let command = cli.command.unwrap_or_else(|| Command::Run(Default::default()));
    let is_supervised = command.is_supervised();
    let result = match command {
        Command::Run(args) => command::in_runtime(command::run::run(args)),
        Command::Play(args) => command::in_runtime(command::play::run(args)),
        Command::Direct(args) => command::in_runtime(command::direct::run(args)),
        Command::Body(args) => command::in_runtime(command::body::run(args)),
        Command::Conform(args) => command::in_runtime(command::conform::run(args)),
        Command::Lines(args) => command::lines::run(args),
        Command::Learn(args) => command::learn::run(args),
        Command::Plan(args) => command::plan::run(args),
        Command::Sim(args) => command::sim::run(args),
        Command::Why(args) => command::why::run(args),
        Command::Ask(args) => command::ask::run(args),
        Command::Replay(args) => command::replay::run(args),
        Command::Diff(args) => command::diff::run(args),
        Command::Experiment(args) => command::experiment::run(args),
        Command::Character(args) => command::character::run(args),
        Command::Bench(args) => command::bench::run(args),
        Command::Check(args) => command::check::run(args),
        Command::New(args) => command::new::run(args),
        Command::Test(args) => command::test::run(args),
        Command::Schema(args) => command::schema::run(args),
        Command::Export(args) => command::export::run(args),
        Command::Backup(args) => command::backup::run(args),
        Command::Restore(args) => command::restore::run(args),
        Command::Verify(args) => command::verify::run(args),
        Command::Repair(args) => command::repair::run(args),
        Command::Status(args) => command::in_runtime(command::status::run(args)),
        Command::Admin(args) => command::in_runtime(command::admin::run(args)),
        Command::Keys(args) => command::keys::run(args),
        Command::Token(args) => command::token::run(args),
        Command::World(args) => command::as_service(command::world::run(args)),
        Command::Bridge(args) => command::as_service(command::bridge::run(args)),
        Command::Agent(args) => command::as_service(command::agent::run(args)),
    };
    result.map_or_else(|error| failure::report(&error, is_supervised), |()| 0)
}
