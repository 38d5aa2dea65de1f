//! `troupe test`: runs a pack's story tests.

use std::io::Write;

use anyhow::{anyhow, bail};
use troupe_language::counted;
use troupe_sim::dry_run::Coverage;
use troupe_sim::story_test::StoryTest;

use crate::args::PackArgs;
use crate::failure::Failed;
use crate::printer::{Format, Printer};

#[derive(clap::Args)]
#[command(mut_arg("pack", |world| world.required(true).help("A pack's folder, or the name of a built-in world")))]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// Run only this test
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Run it with this seed alone, and print the story
    #[arg(long, value_name = "N", requires = "only")]
    seed: Option<u64>,
    /// Also list the threads, responses, goals and the like that happen in no test
    #[arg(long)]
    coverage: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (mut loaded, mut out) = (args.pack.load()?, std::io::stdout());
    if let Some(only) = &args.only {
        if !loaded.tests.contains_key(only.as_str()) {
            bail!(
                "no test is named \"{only}\"; {}",
                troupe_diagnostics::suggestion(only, loaded.tests.keys().map(|name| name.as_str()))
            );
        }
        loaded.tests.retain(|name, _| name == only.as_str());
    }
    if loaded.tests.is_empty() {
        return Err(Failed(anyhow!("{} has no tests; add a table such as [test.first]", loaded.name)).into());
    }
    let (mut failed, mut coverage) = (0, args.coverage.then(|| Coverage::new(&loaded)));
    for (name, spec) in &loaded.tests {
        let test = StoryTest::load(&args.pack.request(), spec)?;
        let seeds = args.seed.map_or(test.seeds(), |seed| seed..=seed);
        let mut faults = Vec::new();
        for seed in seeds.clone() {
            let trial = match &mut coverage {
                Some(coverage) => test.run_covered(seed, name, coverage),
                None => test.run(seed),
            };
            let mut printer = Printer::new(Format::Text);
            printer.print(trial.story.iter().filter(|_| args.seed.is_some()))?;
            printer.finish()?;
            faults.extend(trial.fault.map(|fault| (seed, fault)));
        }
        let seeds = counted(seeds.count(), "seed");
        let Some((seed, fault)) = faults.first() else {
            writeln!(out, "ok      {name} ({seeds})")?;
            continue;
        };
        failed += 1;
        writeln!(out, "FAILED  {name} ({} of {seeds})\n        seed {seed}: {fault}", faults.len())?;
        writeln!(out, "        to read that story, add: --only {name} --seed {seed}")?;
    }
    if let Some(coverage) = coverage {
        let missed = coverage.missed();
        writeln!(out, "\nIn the tests, {}.", super::check::tally(&coverage.counts()))?;
        missed.iter().try_for_each(|miss| writeln!(out, "{}", super::check::entry(miss)))?;
        writeln!(out)?;
    }
    writeln!(out, "{} passed, {failed} failed", loaded.tests.len() - failed)?;
    if failed > 0 {
        Err(Failed(anyhow!("the story of {} is not as its tests expect", loaded.name)).into())
    } else {
        Ok(())
    }
}
