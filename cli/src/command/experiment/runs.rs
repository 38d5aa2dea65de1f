//! Makes the runs that are not stored yet, several at once, and measures them all.

use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::{JoinSet, spawn_blocking};
use tokio_util::sync::CancellationToken;
use troupe_experiment::{Readings, Run, Tally, counted, pack_hash};
use troupe_model::Position;
use troupe_ops::shutdown;
use troupe_store::Location;
use troupe_world::Record;
use troupe_world_service::Journal;

use super::folder::{Folder, UNFINISHED};
use super::load::{Experiment, file_hash};
use super::{child, note};
use crate::failure::Failed;

const LOG: &str = "log.txt";

/// How the name of a failed run's folder ends.
const FAILED: &str = ".failed";

/// One condition with one seed.
#[derive(Clone)]
struct Job {
    experiment: Arc<Experiment>,
    condition: usize,
    seed: u64,
    out: PathBuf,
}

/// What a whole journal gives: the turns that were missed, and the readings or why there are none.
type Measured = (u64, Result<Readings, String>);

/// Fills `runs`, in no order.
pub async fn make(
    experiment: &Arc<Experiment>,
    folder: &Folder,
    at_once: usize,
    runs: &mut Vec<Run>,
) -> anyhow::Result<()> {
    let (stop, design) = (shutdown::on_signal(false)?, &experiment.design);
    // Found once, because on Linux the answer is spoiled when a build replaces the file.
    let program = std::env::current_exe().context("cannot find this program's own file")?;
    let job =
        |condition, seed| Job { experiment: experiment.clone(), condition, seed, out: folder.path().into() };
    // Seed by seed, so that a condition which cannot run shows itself early.
    let each = design
        .seeds
        .clone()
        .flat_map(|seed| (0..design.conditions.len()).map(move |condition| (condition, seed)));
    let jobs: Vec<Job> = each.map(|(condition, seed)| job(condition, seed)).collect();

    let stored = |ending: &str| jobs.iter().filter(|job| job.path(ending).exists()).count();
    if stored("") > 0 {
        note(&format!("Already stored: {} of {}", stored(""), counted(jobs.len(), "run")));
    }
    if stored(FAILED) > 0 {
        note(&format!("Replacing {} that failed before", counted(stored(FAILED), "run")));
    }

    let (progress, mut waiting, mut running) =
        (Progress::new(jobs.len()), jobs.iter().cloned(), JoinSet::new());
    let mut fault = None;
    loop {
        for job in waiting.by_ref().take(if stop.is_cancelled() { 0 } else { at_once - running.len() }) {
            running.spawn(job.run(program.clone(), stop.clone()));
        }
        match running.join_next().await.transpose()? {
            Some(Ok(run)) => run.into_iter().for_each(|run| {
                progress.count(&design.conditions[run.condition].id, &run);
                runs.push(run);
            }),
            // The others are waited for, so that none is left running.
            Some(Err(error)) => {
                fault.get_or_insert(error);
                stop.cancel();
            }
            None => break,
        }
    }
    progress.bar.finish_and_clear();
    match fault {
        Some(error) => Err(Failed(error).into()),
        None if runs.len() == jobs.len() => Ok(()),
        None => {
            let (done, all) = (stored(""), counted(jobs.len(), "run"));
            Err(Failed(anyhow!("stopped with {done} of {all} stored; the same command goes on from there"))
                .into())
        }
    }
}

impl Job {
    /// From the folder of the results.
    fn name(&self, ending: &str) -> String {
        format!(
            "{}/{}{ending}",
            Folder::runs_of(&self.experiment.design.conditions[self.condition]),
            self.seed
        )
    }

    fn path(&self, ending: &str) -> PathBuf {
        self.out.join(self.name(ending))
    }

    /// `None` if it was stopped. An error is the experiment's, such as a full disk, and not the run's.
    async fn run(self, program: PathBuf, stop: CancellationToken) -> anyhow::Result<Option<Run>> {
        if self.path("").exists() {
            let measured = self.measured(self.path("")).await;
            let advice = |why| format!("{why}; delete {} to make it again", self.name(""));
            return Ok(Some(self.record("", measured.map_err(advice))));
        }
        let settings = &self.experiment.design.conditions[self.condition].settings;
        let data = self.path(&format!(".{}{UNFINISHED}", std::process::id()));
        let ended = child::run(&program, settings, self.seed, &data, &stop).await;
        let Some(ended) = ended.with_context(|| format!("cannot start {}", self.name("")))? else {
            return Ok(None);
        };

        let mut files = settings.file_hashes.iter();
        let changed = files.find(|(file, hash)| file_hash(file).ok().as_ref() != Some(hash));
        let measured = match ended
            .failure
            .or(changed.map(|(file, _)| format!("{file} changed during the experiment")))
        {
            Some(why) => Err(why),
            None => self.measured(data.clone()).await,
        };
        let ending = if measured.is_ok() { "" } else { FAILED };
        self.keep(&data, &ended.log, ending)
            .with_context(|| format!("cannot store {}", self.name(ending)))?;
        Ok(Some(self.record(ending, measured)))
    }

    /// The renaming is what makes it a finished run.
    fn keep(&self, data: &Path, log: &str, ending: &str) -> std::io::Result<()> {
        fs::create_dir_all(data)?;
        if !log.is_empty() {
            fs::write(data.join(LOG), log)?;
        }
        if self.path(FAILED).exists() {
            fs::remove_dir_all(self.path(FAILED))?;
        }
        fs::rename(data, self.path(ending))
    }

    fn record(&self, ending: &str, measured: Result<Measured, String>) -> Run {
        Run {
            condition: self.condition,
            seed: self.seed,
            folder: self.name(ending),
            log: self.path(ending).join(LOG).exists().then(|| format!("{}/{LOG}", self.name(ending))),
            missed_turns: measured.as_ref().ok().map(|(missed, _)| *missed),
            outcome: measured.and_then(|(_, readings)| readings),
        }
    }

    async fn measured(&self, data: PathBuf) -> Result<Measured, String> {
        let job = self.clone();
        let measured = spawn_blocking(move || job.measure(data)).await.map_err(|error| error.to_string())?;
        measured.map_err(|error| format!("{error:#}"))
    }

    /// An error means that the journal is not of the run that was asked for.
    fn measure(&self, data: PathBuf) -> anyhow::Result<Measured> {
        let Experiment { design, theories } = &*self.experiment;
        let settings = &design.conditions[self.condition].settings;
        let (mut tally, mut missed, mut reached) =
            (Ok(Tally::new(&design.measures, &theories[self.condition])), 0, 0);
        for entry in Journal::open(&Location::Folder(data))?.after(Position(0))? {
            let entry = entry?;
            reached = entry.tick.0;
            match &entry.record {
                // Somebody has played on from where the experiment left it.
                _ if reached > settings.ticks => break,
                Record::Seed(seed) if seed.0 != self.seed => bail!("its journal is of seed {}", seed.0),
                Record::Pack(edition) if pack_hash(edition) != settings.pack_hash => {
                    bail!("its pack is not the one that the experiment began with")
                }
                Record::Missed { characters } => missed += characters.len() as u64,
                _ => {}
            }
            tally = tally.and_then(|mut tally| tally.take(&entry).map(|()| tally));
        }
        ensure!(reached >= settings.ticks, "its journal ends at tick {reached}");
        Ok((missed, tally.and_then(|tally| tally.finish(settings.ticks))))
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
            self.bar.suspend(|| note(&format!("{condition}, seed {}: failed", run.seed)));
        }
        self.bar.inc(1);
        let done = self.bar.position();
        if self.bar.is_hidden() && done * 10 / self.total > (done - 1) * 10 / self.total {
            note(&format!("{done}/{} runs", self.total));
        }
    }
}
