//! `troupe schema`: prints a JSON Schema for editors, or the reference of every key.

use std::io::Write;

use clap::builder::PossibleValuesParser;
use troupe_authoring::schema;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file, or `reference` for a page of Markdown about them all
    #[arg(default_value = "world", value_parser = PossibleValuesParser::new(schema::KINDS.into_iter().chain(["reference"])))]
    kind: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    Ok(write!(std::io::stdout(), "{}", schema::json_schema(&args.kind).unwrap_or_else(schema::reference))?)
}
