//! Copies a whole story into one SQLite file, and from one.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use crate::view::View;
use crate::writer::Engine;
use crate::{Bounds, Claim, Commit, Location, Reader, StoreError, Writer, sqlite};

/// How long a restore that dies keeps worlds out of the database.
const RESTORE_LEASE: Duration = Duration::from_secs(5);

/// Copies one moment of a store, whose world may be running. The file works as `journal.sqlite` in an
/// empty folder. It appears whole or not at all, and replaces nothing.
pub fn backup(from: &Location, file: &Path) -> Result<Bounds, StoreError> {
    // SQLite would apply a log that was left under this name to the new file.
    for taken in ["", "-wal", "-journal"].map(|suffix| sqlite::beside(file, suffix)) {
        if taken.symlink_metadata().is_ok() {
            return Err(StoreError::Exists(taken));
        }
    }
    let source = Source::open(from)?;
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let partial = tempfile::Builder::new().prefix(".troupe-backup-").suffix(".partial").tempfile_in(folder);
    let partial = partial.map_err(StoreError::at(file))?;
    sqlite::fill_new(partial.path(), &file.display().to_string(), &source)?;
    partial.as_file().sync_all().map_err(StoreError::at(file))?;
    partial.persist_noclobber(file).map_err(|refusal| match refusal.error.kind() {
        ErrorKind::AlreadyExists => StoreError::Exists(file.into()),
        _ => StoreError::at(file)(refusal.error),
    })?;
    #[cfg(unix)]
    std::fs::File::open(folder).and_then(|folder| folder.sync_all()).map_err(StoreError::at(folder))?;
    Ok(source.bounds)
}

/// Puts all of a backup, or none, into a store that has no story and no writer.
pub fn restore(file: &Path, into: &Location) -> Result<Bounds, StoreError> {
    let source = Source::open(&Location::Folder(file.into()))?;
    // First so that a refusal writes nothing, and again when nobody else can write.
    check_vacant(into)?;
    let mut writer = Writer::acquire(into, &Claim { name: "troupe restore".into(), lease: RESTORE_LEASE })?;
    let filled = check_vacant(into).and_then(|()| match &mut writer.0 {
        Engine::Sqlite(writer) => writer.fill(&source),
        Engine::Postgres(writer) => writer.fill(&source),
    });
    writer.close();
    filled.map(|()| source.bounds)
}

fn check_vacant(at: &Location) -> Result<(), StoreError> {
    let view = match Reader::open(at) {
        Err(StoreError::Missing(_)) => return Ok(()),
        opened => opened?.0,
    };
    if view.bounds()?.head > 0 || !view.checkpoint_positions()?.is_empty() || view.snapshot()?.is_some() {
        return Err(StoreError::Occupied(at.to_string()));
    }
    Ok(())
}

/// A story as of one moment.
pub(crate) struct Source {
    view: Box<dyn View>,
    pub bounds: Bounds,
}

impl Source {
    fn open(at: &Location) -> Result<Self, StoreError> {
        let view = Reader::open(at)?.0.freeze()?;
        Ok(Self { bounds: view.bounds()?, view })
    }

    /// All of it, as small commits to a journal that begins at `bounds.start`.
    pub fn pour(&self, write: &mut dyn FnMut(&Commit) -> Result<(), StoreError>) -> Result<(), StoreError> {
        let mut write = |commit: Commit| commit.validate().and_then(|()| write(&commit));
        write(Commit { snapshot: self.view.checked_snapshot(self.bounds)?, ..Commit::default() })?;
        let Bounds { start, head } = self.bounds;
        self.view.walk(start, head, &mut |rows| write(Commit { rows, ..Commit::default() }))?;
        for (name, _) in self.view.checkpoint_positions()? {
            let checkpoints = Vec::from_iter(self.view.checkpoint(&name)?.map(|saved| (name, saved)));
            write(Commit { checkpoints, ..Commit::default() })?;
        }
        Ok(())
    }
}
