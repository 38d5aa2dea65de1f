//! The folder of an experiment's results, and what may be replaced in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use troupe_language::counted;

use super::{IoError, cannot};
use crate::{Condition, Settings, hash};

/// It marks the folder as an experiment's, is locked while one runs, and lists the hash of each file
/// that has been written, so that a file which somebody has edited can be told from those.
const LEDGER: &str = ".experiment";

/// What a condition's stored runs were made with.
const SETTINGS: &str = "settings.json";

/// How the name of a run's folder ends until the run does.
pub(super) const UNFINISHED: &str = ".unfinished";

pub struct Folder {
    path: PathBuf,
    /// The path as the user gave it, for messages.
    shown: PathBuf,
    /// The open ledger and its text, once the folder has been locked.
    ledger: Option<(File, String)>,
    /// Tells the user that a file or a run has been replaced, moved or deleted.
    notify: fn(&str),
}

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error(transparent)]
    Io(#[from] IoError),
    #[error("cannot keep results in {}: it has other files in it; choose a new folder with --out", .0.display())]
    NotEmpty(PathBuf),
    #[error("cannot keep results in {}: another experiment is running there", .0.display())]
    InUse(PathBuf),
    /// `changes` has a line for each condition, which says what has changed.
    #[error(
        "{} has runs that were made differently:\n  {}\n\
         Keep them by choosing another folder with --out, or delete them with --discard-changed.",
        folder.display(),
        changes.join("\n  ")
    )]
    Changed { folder: PathBuf, changes: Vec<String> },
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
    pub fn at(path: &Path, notify: fn(&str)) -> Result<Self, FolderError> {
        let whole = std::path::absolute(path).map_err(cannot(format!("use \"{}\"", path.display())))?;
        Ok(Self { path: whole, shown: path.into(), ledger: None, notify })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where a condition's runs are, from this folder.
    pub(super) fn runs_of(condition: &Condition) -> String {
        format!("runs/{}", condition.id)
    }

    fn ledger(&mut self) -> Result<&mut (File, String), FolderError> {
        let ledger = match self.ledger.take() {
            Some(ledger) => ledger,
            None => self.lock()?,
        };
        Ok(self.ledger.insert(ledger))
    }

    fn lock(&self) -> Result<(File, String), FolderError> {
        let failed = |cause| IoError { action: format!("keep results in {}", self.shown.display()), cause };
        let path = self.path.join(LEDGER);
        if !path.exists() && !entries(&self.path).map_err(failed)?.is_empty() {
            return Err(FolderError::NotEmpty(self.shown.clone()));
        }
        fs::create_dir_all(&self.path).map_err(failed)?;
        let mut file = File::options().create(true).read(true).append(true).open(path).map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => FolderError::InUse(self.shown.clone()),
            TryLockError::Error(cause) => failed(cause).into(),
        })?;
        let mut written = String::new();
        file.read_to_string(&mut written).map_err(failed)?;
        Ok((file, written))
    }

    /// A file of that name that somebody else wrote is moved aside, and they are told.
    pub fn write(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<(), FolderError> {
        let (path, shown, notify) = (self.path.join(&name), self.shown.join(&name), self.notify);
        let (ledger, written) = self.ledger()?;
        let mut write = || {
            if !written.contains(&hash(bytes)) {
                writeln!(ledger, "{}", hash(bytes))?;
            }
            match fs::read(&path) {
                Ok(old) if old == bytes => return Ok(()),
                Ok(old) if written.contains(&hash(&old)) => notify(&format!("Replacing {}", shown.display())),
                Ok(_) => {
                    let mut endings = (1..).map(|number| format!("edited-{number}"));
                    let free =
                        endings.find(|end| !path.with_added_extension(end).exists()).unwrap_or_default();
                    fs::rename(&path, path.with_added_extension(&free))?;
                    notify(&format!("{0} has been edited, so it is kept as {0}.{free}", shown.display()));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            replace(&path, bytes)
        };
        Ok(write().map_err(cannot(format!("write {}", shown.display())))?)
    }

    /// Deletes a file that an earlier version of the experiment wrote, unless somebody has edited it.
    pub fn remove(&mut self, name: &str) -> Result<(), FolderError> {
        let (path, shown, notify) = (self.path.join(name), self.shown.join(name), self.notify);
        let (_, written) = self.ledger()?;
        if fs::read(&path).is_ok_and(|old| written.contains(&hash(old))) {
            fs::remove_file(&path).map_err(cannot(format!("delete {}", shown.display())))?;
            notify(&format!("Deleting {}, since the experiment no longer makes it", shown.display()));
        }
        Ok(())
    }

    /// Sees that every stored run of these conditions was made as a new one would be.
    pub fn prepare(&mut self, conditions: &[Condition], may_discard: bool) -> Result<(), FolderError> {
        self.ledger()?;
        let shown = self.shown.display();
        let mut changed = Vec::new();
        for condition in conditions {
            changed.extend(self.outdated_runs(condition).map_err(cannot(format!("read {shown}")))?);
        }
        if !(may_discard || changed.is_empty()) {
            let changes =
                changed.iter().map(|(condition, _, why)| format!("{}: {why}", condition.id)).collect();
            return Err(FolderError::Changed { folder: self.shown.clone(), changes });
        }
        for (condition, runs, why) in changed {
            (self.notify)(&format!(
                "Deleting {} of {}, since {why}",
                counted(runs.len(), "run"),
                condition.id
            ));
            for run in runs {
                fs::remove_dir_all(&run).map_err(cannot(format!("delete {}", run.display())))?;
            }
        }
        for condition in conditions {
            self.write_settings(condition).map_err(cannot(format!("write in {shown}")))?;
        }
        Ok(())
    }

    /// Its stored runs, if they are out of date, and why they are.
    fn outdated_runs<'a>(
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

    fn write_settings(&self, condition: &Condition) -> io::Result<()> {
        let folder = self.path.join(Self::runs_of(condition));
        for run in entries(&folder)?.iter().filter(|run| run.to_string_lossy().ends_with(UNFINISHED)) {
            // A run that was cut short may not quite have gone yet. No later one has its name.
            let _ = fs::remove_dir_all(run);
        }
        replace(&folder.join(SETTINGS), &serde_json::to_vec_pretty(&condition.settings)?)
    }
}
