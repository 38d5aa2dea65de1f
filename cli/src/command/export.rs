//! `troupe export`: prints a stored story.

use anyhow::Context;
use troupe_model::Position;
use troupe_world::Entry;
use troupe_world_service::Reader;

use crate::args::{Format, Printer, SettingsArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The world's data folder. The world may be running
    #[arg(long, value_name = "DIR")]
    data: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let settings = args.settings.load(&[("--data", "world.data", &args.data)])?;
    let reader = Reader::open(
        &settings.world.data.context("say which story with --data, as in `--data troupe-data/pyramid`")?,
    )?;
    let (mut printer, mut position, head) = (Printer::new(args.format), Position(0), reader.head()?);
    while position < head {
        let (entries, reached) = reader.events(position, head)?;
        printer.print(entries.iter().filter_map(Entry::story))?;
        position = reached;
    }
    Ok(printer.finish()?)
}
