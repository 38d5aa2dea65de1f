//! `troupe experiment`: runs every condition with every seed, and reports on the measures.

mod child;
mod folder;
mod load;
mod runs;
mod shelf;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
pub use child::end_with_parent;
use folder::Folder;
use troupe_experiment::{Results, counted};
use troupe_pack::File;

use crate::failure::Failed;

/// The report and `runs.csv` list them all.
const FAILURES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// An experiment's file, or the name of a built-in one
    file: PathBuf,
    /// Keep the runs and the results here [default: NAME-results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many runs to make at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Look for mistakes, and run nothing
    #[arg(long, conflicts_with = "discard_changed")]
    check: bool,
    /// Delete the stored runs of each condition that has changed, and run it again
    #[arg(long)]
    discard_changed: bool,
}

fn note(words: &str) {
    let _ = writeln!(std::io::stderr(), "{words}");
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let stem = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let out = args.out.clone().unwrap_or(format!("{stem}-results").into());
    let (mut folder, scratch) = (Folder::at(&out)?, tempfile::tempdir()?);

    // A built-in one is unpacked, since each run reads its world from the disk.
    let path = match shelf::find(&args.file)? {
        None => args.file.clone(),
        Some(built_in) if args.check => built_in.unpack(&mut Folder::at(scratch.path())?)?,
        Some(built_in) => built_in.unpack(&mut folder)?,
    };
    let file = File::read(&path)?;
    // The file's paths start from its own folder, here and in every run.
    if let Some(home) = path.parent().filter(|home| *home != Path::new("")) {
        std::env::set_current_dir(home).with_context(|| format!("cannot enter {}", home.display()))?;
    }
    let experiment = Arc::new(load::load(file, &stem)?);
    let design = &experiment.design;
    if args.check {
        let (conditions, seeds) = (design.conditions.len(), design.seeds.clone().count());
        let size = format!("{} with {}", counted(conditions, "condition"), counted(seeds, "seed"));
        return Ok(writeln!(std::io::stdout(), "{}: no mistakes; {size}", args.file.display())?);
    }

    folder.admit(&design.conditions, args.discard_changed)?;
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let mut runs = Vec::new();
    super::in_runtime(runs::make(&experiment, &folder, jobs, &mut runs))?;
    let logs: Vec<&String> =
        runs.iter().filter(|run| run.outcome.is_ok()).filter_map(|run| run.log.as_ref()).collect();
    if let Some(log) = logs.iter().min() {
        note(&format!(
            "{} printed warnings or other output, as in {}",
            counted(logs.len(), "run"),
            out.join(log).display()
        ));
    }

    let results = Results::new(design, runs);
    for (name, text) in results.files() {
        folder.write(name, text.as_bytes())?;
    }
    let printed = writeln!(
        std::io::stdout(),
        "{}The report is {}",
        results.summary(),
        out.join("report.html").display()
    );
    all_ran(&results)?;
    Ok(printed?)
}

fn all_ran(results: &Results<'_>) -> anyhow::Result<()> {
    let failures = results.failures().map(|(condition, run, why)| {
        let log = run.log.as_ref().map(|log| format!("; see {log}")).unwrap_or_default();
        format!("\n  {}, seed {}: {why}{log}", condition.id, run.seed)
    });
    let shown: String = failures.take(FAILURES_SHOWN).collect();
    match results.failures().count() {
        0 => Ok(()),
        count if count > FAILURES_SHOWN => {
            Err(Failed(anyhow!("{count} runs failed{shown}\n  runs.csv has the rest")).into())
        }
        count => Err(Failed(anyhow!("{} failed{shown}", counted(count, "run"))).into()),
    }
}
