//! The folder of an experiment's results, and what may be replaced in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use troupe_experiment::{Condition, Settings, counted, hash};

use super::note;

/// It marks the folder as an experiment's, is locked while one runs, and lists the hash of each file
/// that has been written, so that a file which somebody has edited can be told from those.
const LEDGER: &str = ".experiment";

/// What a condition's stored runs were made with.
const SETTINGS: &str = "settings.json";

/// How the name of a run's folder ends until the run does.
pub const UNFINISHED: &str = ".unfinished";

pub struct Folder {
    path: PathBuf,
    /// As the user gave it.
    shown: PathBuf,
    /// Once the folder has been taken.
    ledger: Option<(File, String)>,
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// Whole or not at all.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_added_extension(&UNFINISHED[1..]);
    let mut file = File::create(&draft)?;
    file.write_all(bytes).and_then(|()| file.sync_all())?;
    fs::rename(draft, path)
}

impl Folder {
    /// Nothing is made until it is written to.
    pub fn at(path: &Path) -> anyhow::Result<Self> {
        let whole =
            std::path::absolute(path).with_context(|| format!("cannot use \"{}\"", path.display()))?;
        Ok(Self { path: whole, shown: path.into(), ledger: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where a condition's runs are, from this folder.
    pub fn runs_of(condition: &Condition) -> String {
        format!("runs/{}", condition.id)
    }

    fn take(&mut self) -> anyhow::Result<&mut (File, String)> {
        let ledger = match self.ledger.take() {
            Some(ledger) => ledger,
            None => {
                self.lock().with_context(|| format!("cannot keep results in {}", self.shown.display()))?
            }
        };
        Ok(self.ledger.insert(ledger))
    }

    fn lock(&self) -> anyhow::Result<(File, String)> {
        let path = self.path.join(LEDGER);
        if !path.exists() && !entries(&self.path)?.is_empty() {
            bail!("it has other files in it; choose a new folder with --out");
        }
        fs::create_dir_all(&self.path)?;
        let (mut file, mut written) =
            (File::options().create(true).read(true).append(true).open(path)?, String::new());
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => anyhow!("another experiment is running there"),
            TryLockError::Error(error) => error.into(),
        })?;
        file.read_to_string(&mut written)?;
        Ok((file, written))
    }

    /// A file of that name that somebody else wrote is moved aside, and they are told.
    pub fn write(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> anyhow::Result<()> {
        let (path, shown) = (self.path.join(&name), self.shown.join(&name));
        let (ledger, written) = self.take()?;
        let mut write = || {
            if !written.contains(&hash(bytes)) {
                writeln!(ledger, "{}", hash(bytes))?;
            }
            match fs::read(&path) {
                Ok(old) if old == bytes => return Ok(()),
                Ok(old) if written.contains(&hash(&old)) => note(&format!("Replacing {}", shown.display())),
                Ok(_) => {
                    let mut endings = (1..).map(|number| format!("edited-{number}"));
                    let free =
                        endings.find(|end| !path.with_added_extension(end).exists()).unwrap_or_default();
                    fs::rename(&path, path.with_added_extension(&free))?;
                    note(&format!("{0} has been edited, so it is kept as {0}.{free}", shown.display()));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            replace(&path, bytes)
        };
        write().with_context(|| format!("cannot write {}", shown.display()))
    }

    /// Sees that every stored run of these conditions was made as a new one would be.
    pub fn admit(&mut self, conditions: &[Condition], may_discard: bool) -> anyhow::Result<()> {
        self.take()?;
        let shown = self.shown.display();
        let mut changed = Vec::new();
        for condition in conditions {
            changed.extend(self.change_to(condition).with_context(|| format!("cannot read {shown}"))?);
        }
        if !(may_discard || changed.is_empty()) {
            let each = changed.iter().map(|(condition, _, why)| format!("\n  {}: {why}", condition.id));
            bail!(
                "{shown} has runs that were made differently:{}\n\
                 Keep them by choosing another folder with --out, or delete them with --discard-changed.",
                each.collect::<String>()
            );
        }
        for (condition, runs, why) in changed {
            note(&format!("Deleting {} of {}, since {why}", counted(runs.len(), "run"), condition.id));
            for run in runs {
                fs::remove_dir_all(&run).with_context(|| format!("cannot delete {}", run.display()))?;
            }
        }
        conditions.iter().try_for_each(|condition| {
            self.prepare(condition).with_context(|| format!("cannot write in {shown}"))
        })
    }

    /// Its stored runs, if they are out of date, and why they are.
    fn change_to<'a>(
        &self,
        condition: &'a Condition,
    ) -> io::Result<Option<(&'a Condition, Vec<PathBuf>, String)>> {
        let folder = self.path.join(Self::runs_of(condition));
        let mut runs = entries(&folder)?;
        runs.retain(|run| run.file_name().is_some_and(|seed| seed.to_string_lossy().parse::<u64>().is_ok()));
        let old = fs::read(folder.join(SETTINGS))
            .ok()
            .and_then(|json| serde_json::from_slice::<Settings>(&json).ok());
        let why = match old {
            _ if runs.is_empty() => None,
            Some(old) => condition.settings.change_since(&old).map(|what| format!("{what} has changed")),
            None => Some(format!("its {SETTINGS} cannot be read")),
        };
        Ok(why.map(|why| (condition, runs, why)))
    }

    fn prepare(&self, condition: &Condition) -> io::Result<()> {
        let folder = self.path.join(Self::runs_of(condition));
        for run in entries(&folder)?.iter().filter(|run| run.to_string_lossy().ends_with(UNFINISHED)) {
            // A run that was cut short may not quite have gone yet. No later one has its name.
            let _ = fs::remove_dir_all(run);
        }
        replace(&folder.join(SETTINGS), &serde_json::to_vec_pretty(&condition.settings)?)
    }
}
