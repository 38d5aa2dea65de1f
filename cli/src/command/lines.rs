//! `troupe lines`: every line of a pack's cast, with the id that renderers are sent.

use std::io::{BufWriter, Write};

use crate::args::PackArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (loaded, mut out) = (args.pack.load()?, BufWriter::new(std::io::stdout().lock()));
    for (character, persona) in &loaded.cast.0 {
        for (line, text) in persona.repertoire.lines() {
            writeln!(out, "{}", serde_json::json!({ "character": character, "line": line, "text": text }))?;
        }
    }
    Ok(out.flush()?)
}
