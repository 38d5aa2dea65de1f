//! `troupe new`: writes a pack to start from.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use troupe_authoring::starter::{self, TO_A_ROOM};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make. It may exist if it is empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Generate a lobby and this many rooms, for load tests [default: one for every ten characters]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20_000))]
    places: Option<u32>,
    /// Generate this many characters, spread over the rooms [default: ten for every room]
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u32).range(0..=200_000))]
    characters: Option<u32>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut files = match (args.places, args.characters) {
        (None, None) => starter::small(),
        (Some(places), characters) => starter::crowd(places, characters.unwrap_or(places * TO_A_ROOM)),
        (None, Some(characters)) => starter::crowd(characters.div_ceil(TO_A_ROOM).max(1), characters),
    };
    starter::add_id(&mut files, getrandom::u64()?);
    let folder = args.folder.display();
    fs::create_dir_all(&args.folder).with_context(|| format!("cannot make the folder {folder}"))?;
    // A folder that has only been given to version control is still empty.
    let mut there = fs::read_dir(&args.folder)
        .with_context(|| format!("cannot read {folder}"))?
        .flatten()
        .map(|entry| entry.file_name());
    ensure!(
        there.all(|name| name != ".schemas" && name.to_string_lossy().starts_with('.')),
        "{folder} is not empty, so nothing was written"
    );
    starter::write(&files, &args.folder)?;
    let quote = if folder.to_string().contains(' ') { "\"" } else { "" };
    Ok(writeln!(
        std::io::stdout(),
        "Wrote a world in {folder}. Play it with: troupe run {quote}{folder}{quote}"
    )?)
}
