//! `troupe check`: reports every mistake in a pack.

use std::io::Write;

use troupe_authoring::{LoadError, LoadedPack};
use troupe_language::counted;
use troupe_sim::story_test::StoryTest;

use crate::args::PackArgs;
use crate::failure::Failed;

#[derive(clap::Args)]
#[command(mut_arg("pack", |world| world.required(true).help("A pack's folder, or the name of a built-in world")))]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = args.pack.request();
    let with_its_tests = |loaded: LoadedPack| {
        let mut recast = loaded.tests.values().filter(|test| !(test.with.is_empty() && test.set.is_empty()));
        recast.try_for_each(|test| StoryTest::load(&request, test).map(drop)).map(|()| loaded)
    };
    let loaded = match troupe_authoring::load(&request).and_then(with_its_tests) {
        Err(mistakes @ LoadError::Mistakes(_)) => return Err(Failed(mistakes.into()).into()),
        loaded => loaded?,
    };
    if let Some(doubts) = loaded.doubts {
        return Err(Failed(LoadError::Mistakes(doubts).into()).into());
    }
    let world = &loaded.edition.world;
    let counts = [
        (world.place.len(), "place"),
        (world.thing.len(), "thing"),
        (world.cast.len(), "character"),
        (world.problem.len(), "puzzle"),
    ];
    let counts = counts.map(|(count, what)| counted(count, what));
    writeln!(std::io::stdout(), "{} has no mistakes: {}.", loaded.name, counts.join(", "))?;
    for (act, why) in loaded.unplannable() {
        writeln!(std::io::stdout(), "Nobody will plan with \"{act}\", because {why}.")?;
    }
    Ok(())
}
