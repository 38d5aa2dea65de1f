//! `troupe export`: prints a stored story.

use troupe_ops::telemetry;
use troupe_sim::story::{Aside, Extras};

use crate::args::{SettingsArgs, StoreArgs};
use crate::printer::{Format, Printer};
use crate::stored::Stored;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
    /// How to print it
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    /// Add refused commands, directions and missed turns, and always give times and reasons
    #[arg(long)]
    full: bool,
    /// Add the trace id of each event that was traced
    #[arg(long)]
    traces: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (stored, mut printer) = (Stored::open(args.store.load(&args.settings)?)?, Printer::new(args.format));
    for entry in stored.remaining_entries()? {
        let entry = entry?;
        if let Some(event) = entry.story() {
            // Only a real-time story has times, and a lockstep one must print as `sim` printed it.
            let wall_ms = entry.wall_ms.filter(|_| args.full || matches!(args.format, Format::Jsonl));
            let trace_id = telemetry::trace_id(event.trace.get().filter(|_| args.traces));
            let extras =
                Extras { wall_ms, has_reason: args.full || wall_ms.is_some(), trace_id: trace_id.as_deref() };
            printer.print_with(event, extras)?;
        } else if args.full {
            Aside::of(&entry).iter().try_for_each(|aside| printer.print_aside(aside))?;
        }
    }
    Ok(printer.finish()?)
}
