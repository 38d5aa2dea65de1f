//! `troupe new`: writes a pack to start from.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use troupe_authoring::starter::{self, TO_A_ROOM};
use troupe_authoring::town::PEOPLE;
use troupe_model::Seed;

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
    /// Generate a town of this many people, with households, trades and daily life
    #[arg(long, value_name = "N", conflicts_with_all = ["places", "characters"])]
    #[arg(value_parser = clap::value_parser!(u32).range(i64::from(*PEOPLE.start())..=i64::from(*PEOPLE.end())))]
    town: Option<u32>,
    /// The same seed gives the same town [default: 0]
    #[arg(long, value_name = "S", requires = "town")]
    seed: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut files = match (args.places, args.characters) {
        (None, None) => match args.town {
            Some(people) => starter::town(people, Seed(args.seed.unwrap_or_default())),
            None => starter::small(),
        },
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
        "Wrote a world in {folder}. Play it with: troupe run {quote}{folder}{quote}\n\
         After an edit, see what never happens with: troupe check --play {quote}{folder}{quote}"
    )?)
}
