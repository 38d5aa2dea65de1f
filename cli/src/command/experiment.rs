//! `troupe experiment`: runs every condition with every seed, and reports on the measures.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use troupe_authoring::LoadError;
use troupe_experiment::runner::{self, Batch, Experiment, Folder, Sample};
use troupe_experiment::{Results, Run};
use troupe_language::counted;
use troupe_ops::shutdown;
use troupe_pack::{File, Report};

use crate::failure::{Failed, colour};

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

fn notify(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let stem = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let out = args.out.clone().unwrap_or(format!("{stem}-results").into());
    let (mut folder, scratch) = (Folder::at(&out, notify)?, tempfile::tempdir()?);

    let path = match Sample::find(&args.file)? {
        None => args.file.clone(),
        Some(sample) if args.check => sample.unpack(&mut Folder::at(scratch.path(), notify)?)?,
        Some(sample) => sample.unpack(&mut folder)?,
    };
    let file = File::read(&path)?;
    // The file's paths start from its own folder, here and in every run.
    if let Some(home) = path.parent().filter(|home| *home != Path::new("")) {
        std::env::set_current_dir(home).with_context(|| format!("cannot enter {}", home.display()))?;
    }
    let experiment = Arc::new(load(file, &stem)?);
    let design = &experiment.design;
    if args.check {
        let (conditions, seeds) = (design.conditions.len(), design.seeds.clone().count());
        let size = format!("{} with {}", counted(conditions, "condition"), counted(seeds, "seed"));
        return Ok(writeln!(std::io::stdout(), "{}: no mistakes; {size}", args.file.display())?);
    }

    folder.prepare(&design.conditions, args.discard_changed)?;
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let runs = super::in_runtime(make_runs(&experiment, &folder, jobs))?;
    let logs: Vec<&String> =
        runs.iter().filter(|run| run.outcome.is_ok()).filter_map(|run| run.log.as_ref()).collect();
    if let Some(log) = logs.iter().min() {
        notify(&format!(
            "{} printed warnings or other output, as in {}",
            counted(logs.len(), "run"),
            out.join(log).display()
        ));
    }

    let results = Results::new(design, runs);
    for (name, text) in results.files() {
        match text {
            Some(text) => folder.write(name, text.as_bytes())?,
            None => folder.remove(name)?,
        }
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

/// Loads the experiment, and prints its warnings.
fn load(file: File, stem: &str) -> anyhow::Result<Experiment> {
    let show = |report: &Report| notify(&format!("{}\n", report.render(colour())));
    match runner::load(file, stem) {
        Ok(experiment) => {
            experiment.doubts.iter().for_each(show);
            Ok(experiment)
        }
        Err(mut reports) => {
            let last = reports.pop().context("the experiment has mistakes")?;
            reports.iter().for_each(show);
            Err(LoadError::Mistakes(last).into())
        }
    }
}

async fn make_runs(experiment: &Arc<Experiment>, folder: &Folder, jobs: usize) -> anyhow::Result<Vec<Run>> {
    let (stop, batch) = (shutdown::on_signal(false)?, Batch::new(experiment, folder));
    // Look it up only once, because on Linux the path becomes invalid when a build replaces the file.
    let program = crate::program().context("cannot find this program's own file")?;
    if let stored @ 1.. = batch.stored() {
        notify(&format!("Already stored: {stored} of {}", counted(batch.total(), "run")));
    }
    if let failed @ 1.. = batch.failed() {
        notify(&format!("Replacing {} that failed before", counted(failed, "run")));
    }
    let (progress, conditions) = (Progress::new(batch.total()), &experiment.design.conditions);
    let runs =
        batch.run(&program, jobs, &stop, |run| progress.count(&conditions[run.condition].id, run)).await;
    progress.bar.finish_and_clear();
    runs.map_err(|error| Failed(error.into()).into())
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

/// A bar on a terminal, and otherwise a line for each tenth.
struct Progress {
    bar: ProgressBar,
    total: u64,
}

impl Progress {
    fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, about {eta} left");
        let bar = match style {
            Ok(style) if std::io::stderr().is_terminal() => ProgressBar::new(total as u64).with_style(style),
            _ => ProgressBar::hidden(),
        };
        bar.tick();
        Self { bar, total: total as u64 }
    }

    fn count(&self, condition: &str, run: &Run) {
        if run.outcome.is_err() {
            self.bar.suspend(|| notify(&format!("{condition}, seed {}: failed", run.seed)));
        }
        self.bar.inc(1);
        let done = self.bar.position();
        if self.bar.is_hidden() && done * 10 / self.total > (done - 1) * 10 / self.total {
            notify(&format!("{done}/{} runs", self.total));
        }
    }
}
