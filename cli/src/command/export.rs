//! `troupe export`: prints a stored story.

use std::io::Write;

use troupe_model::Position;
use troupe_world::Entry;
use troupe_world_service::Journal;

use crate::args::{SettingsArgs, StoreArgs};
use crate::printer::{Format, Printer};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
    /// How to print it
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    /// Add the trace id of each event that was traced
    #[arg(long)]
    traces: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let journal = Journal::open(&args.store.load(&args.settings)?)?;
    let (mut printer, (mut position, head)) =
        (Printer::new(args.format).with_traces(args.traces), journal.bounds()?);
    if position > Position(0) {
        let _ =
            writeln!(std::io::stderr(), "warning: the journal's first {position} entries have been trimmed");
    }
    while position < head {
        let (entries, reached) = journal.events(position, head)?;
        printer.print(entries.iter().filter_map(Entry::story))?;
        position = reached;
    }
    Ok(printer.finish()?)
}
