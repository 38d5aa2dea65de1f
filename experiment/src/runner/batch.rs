//! Makes the runs that are not stored yet, several at once, and measures them all.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::task::{JoinError, JoinSet, spawn_blocking};
use tokio_util::sync::CancellationToken;
use troupe_authoring::Request;
use troupe_language::counted;
use troupe_model::Position;
use troupe_store::{Location, StoreError};
use troupe_world::{Edition, Record};
use troupe_world_service::Journal;

use super::folder::{Folder, UNFINISHED};
use super::load::{Experiment, file_hash};
use super::{IoError, cannot, child};
use crate::{Readings, Run, Tally, pack_hash};

const LOG: &str = "log.txt";

/// How the name of a failed run's folder ends.
const FAILED: &str = ".failed";

/// All of an experiment's runs.
pub struct Batch(Vec<Job>);

/// Why the experiment could not finish. A run that fails is no such error, but one of the results.
#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Io(#[from] IoError),
    #[error(transparent)]
    Panicked(#[from] JoinError),
    #[error("stopped with {stored} of {} stored; the same command goes on from there", counted(*total, "run"))]
    Stopped { stored: usize, total: usize },
}

/// Why a journal cannot be measured as the run that was asked for.
#[derive(Debug, thiserror::Error)]
enum JournalError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("its journal is of seed {0}")]
    OtherSeed(u64),
    #[error("its pack is not the one that the experiment began with")]
    OtherPack,
    #[error("its journal ends at tick {0}")]
    Unfinished(u64),
}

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

impl Batch {
    pub fn new(experiment: &Arc<Experiment>, folder: &Folder) -> Self {
        let (design, mut jobs) = (&experiment.design, Vec::new());
        // Seed by seed, so that a condition which cannot run fails early.
        for seed in design.seeds.clone() {
            for condition in 0..design.conditions.len() {
                jobs.push(Job { experiment: experiment.clone(), condition, seed, out: folder.path().into() });
            }
        }
        Self(jobs)
    }

    pub fn total(&self) -> usize {
        self.0.len()
    }

    /// How many runs are already stored, and need only be measured.
    pub fn stored(&self) -> usize {
        self.0.iter().filter(|job| job.path("").exists()).count()
    }

    /// How many runs failed last time, and will be made again.
    pub fn failed(&self) -> usize {
        self.0.iter().filter(|job| job.path(FAILED).exists()).count()
    }

    /// Makes the missing runs with the `troupe` binary at `program`, `at_once` at a time, and measures them all.
    /// Returns the runs in the order in which they were passed to `on_run`. No process is left running.
    pub async fn run(
        &self,
        program: &Path,
        at_once: usize,
        stop: &CancellationToken,
        mut on_run: impl FnMut(&Run),
    ) -> Result<Vec<Run>, BatchError> {
        let (stop, mut waiting, mut running) = (stop.child_token(), self.0.iter().cloned(), JoinSet::new());
        let (mut runs, mut first_error) = (Vec::new(), None);
        loop {
            for job in waiting.by_ref().take(if stop.is_cancelled() { 0 } else { at_once - running.len() }) {
                running.spawn(job.run(program.into(), stop.clone()));
            }
            match running.join_next().await.transpose()? {
                Some(Ok(Some(run))) => on_run(runs.push_mut(run)),
                Some(Ok(None)) => {}
                Some(Err(error)) => {
                    first_error.get_or_insert(error);
                    stop.cancel();
                }
                None => break,
            }
        }
        match first_error {
            Some(error) => Err(error.into()),
            None if runs.len() == self.total() => Ok(runs),
            None => Err(BatchError::Stopped { stored: self.stored(), total: self.total() }),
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
    async fn run(self, program: PathBuf, stop: CancellationToken) -> Result<Option<Run>, IoError> {
        if self.path("").exists() {
            let measured = self.measured(self.path("")).await;
            let advice = |why| format!("{why}; delete {} to make it again", self.name(""));
            return Ok(Some(self.record("", measured.map_err(advice))));
        }
        let settings = &self.experiment.design.conditions[self.condition].settings;
        let data = self.path(&format!(".{}{UNFINISHED}", std::process::id()));
        let ended = child::run(&program, settings, self.seed, &data, &stop).await;
        let Some(ended) = ended.map_err(cannot(format!("start {}", self.name(""))))? else {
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
        self.store(&data, &ended.log, ending).map_err(cannot(format!("store {}", self.name(ending))))?;
        Ok(Some(self.record(ending, measured)))
    }

    /// The renaming is what makes it a finished run.
    fn store(&self, data: &Path, log: &str, ending: &str) -> std::io::Result<()> {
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
        measured.map_err(|error| error.to_string())
    }

    fn measure(&self, data: PathBuf) -> Result<Measured, JournalError> {
        let Experiment { design, theories, .. } = &*self.experiment;
        let condition = &design.conditions[self.condition];
        let (settings, mut missed, mut reached) = (&condition.settings, 0, 0);
        let mut tally = Ok(Tally::new(&design.measures, &theories[self.condition], condition, self.seed));
        for entry in Journal::open(&Location::Folder(data))?.after(Position(0))? {
            let entry = entry?;
            reached = entry.tick.0;
            match &entry.record {
                // It holds the minds' turn in the last tick.
                Record::Tick { .. } if reached == settings.ticks + 1 => {}
                // Somebody has played on from where the experiment left it.
                _ if reached > settings.ticks => break,
                Record::Seed(seed) if seed.0 != self.seed => return Err(JournalError::OtherSeed(seed.0)),
                Record::Pack(edition) if !self.is_own_pack(edition) => {
                    return Err(JournalError::OtherPack);
                }
                Record::Missed { characters } => missed += characters.len() as u64,
                _ => {}
            }
            tally = tally.and_then(|mut tally| tally.take(&entry).map(|()| tally));
        }
        if reached < settings.ticks {
            return Err(JournalError::Unfinished(reached));
        }
        Ok((missed, tally.and_then(Tally::finish)))
    }

    fn is_own_pack(&self, edition: &Edition) -> bool {
        let settings = &self.experiment.design.conditions[self.condition].settings;
        if settings.traits.is_empty() {
            return pack_hash(edition) == settings.pack_hash;
        }
        // Each seed's draws make another pack, whose hash is known only by loading it.
        let hash_with = |set: Vec<String>| {
            let with = settings.with.iter().map(PathBuf::from).collect();
            let loaded = troupe_authoring::load(&Request { world: (&settings.world).into(), with, set });
            loaded.ok().map(|loaded| pack_hash(&loaded.edition))
        };
        hash_with(settings.set_for(self.seed)) == Some(pack_hash(edition))
            && hash_with(settings.set.clone()).as_ref() == Some(&settings.pack_hash)
    }
}
