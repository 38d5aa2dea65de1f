//! Copies a whole story into one SQLite file, and from one.

use std::path::Path;
use std::time::Duration;

use crate::batch::Batch;
use crate::checksum::Checksum;
use crate::view::View;
use crate::{Bounds, Claim, Commit, Location, Reader, StoreError, Writer, sqlite};

/// How long a restore that dies keeps worlds out of the database.
const RESTORE_LEASE: Duration = Duration::from_secs(5);

/// Copies one moment of a store, whose world may be running. The file works as `journal.sqlite` in an
/// empty folder. It appears whole or not at all, and replaces nothing.
pub fn backup(from: &Location, file: &Path) -> Result<Bounds, StoreError> {
    // SQLite would apply a log that was left under this name to the new file.
    for taken in ["", "-wal", "-journal", sqlite::HEAD_SUFFIX].map(|suffix| sqlite::beside(file, suffix)) {
        if taken.symlink_metadata().is_ok() {
            return Err(StoreError::Exists(taken));
        }
    }
    let view = Reader::open(from)?.0.freeze()?;
    let source = Source::whole(&*view)?;
    sqlite::create(file, Some(&source))?;
    Ok(source.bounds)
}

/// Puts all of a backup, or none, into a store that has no story and no writer.
pub fn restore(file: &Path, into: &Location) -> Result<Bounds, StoreError> {
    let view = Reader::open(&Location::Folder(file.into()))?.0.freeze()?;
    let source = Source::whole(&*view)?;
    source.copy_to(into).map(|()| source.bounds)
}

fn check_vacant(at: &Location) -> Result<(), StoreError> {
    let view = match Reader::open(at) {
        Err(StoreError::Missing(_)) => return Ok(()),
        Err(StoreError::Damaged { .. }) => return Err(StoreError::Occupied(at.to_string())),
        opened => opened?.0,
    };
    let bounds = view.bounds()?;
    if bounds.head > 0 || !view.checkpoint_positions()?.is_empty() || view.snapshot(bounds)?.is_some() {
        return Err(StoreError::Occupied(at.to_string()));
    }
    Ok(())
}

/// A story as of one moment, to be written elsewhere.
pub(crate) struct Source<'a> {
    pub view: &'a dyn View,
    pub bounds: Bounds,
    pub values: Values<'a>,
}

/// Where the snapshot and the checkpoints come from.
pub(crate) enum Values<'a> {
    /// The view's. A damaged one is an error.
    Stored,
    /// The view's, but for damaged ones. A migration leaves those without a checksum, and so still damaged.
    Undamaged,
    Given(&'a Commit),
}

impl<'a> Source<'a> {
    fn whole(view: &'a dyn View) -> Result<Self, StoreError> {
        Ok(Self { view, bounds: view.bounds()?, values: Values::Stored })
    }

    /// A store of format 1, to be written over itself.
    pub fn to_migrate(view: &'a dyn View) -> Result<Self, StoreError> {
        Ok(Self { values: Values::Undamaged, ..Self::whole(view)? })
    }

    /// Writes all of it, or none, to a store that has no story and no writer.
    pub fn copy_to(&self, into: &Location) -> Result<(), StoreError> {
        // First so that a refusal writes nothing, and again when nobody else can write.
        check_vacant(into)?;
        let mut writer =
            Writer::acquire(into, &Claim { name: "troupe restore".into(), lease: RESTORE_LEASE })?;
        let filled = check_vacant(into).and_then(|()| writer.fill(self));
        writer.close();
        filled
    }

    /// Gives all of it to `write` in small batches, and returns the end of the journal that they make.
    pub fn pour(
        &self,
        write: &mut dyn FnMut(&Batch<'_>) -> Result<(), StoreError>,
    ) -> Result<Checksum, StoreError> {
        let Bounds { start, head: through } = self.bounds;
        let first = Batch::starting_at(Checksum::default(), start);
        write(&first)?;
        let mut head = first.head;
        let mut write = |commit: &Commit| {
            commit.validate()?;
            let batch = Batch::new(head, commit);
            write(&batch).map(|()| head = batch.head)
        };
        self.view.walk(start, through, &mut |rows| write(&Commit { rows, ..Commit::default() }))?;
        if let Values::Given(values) = self.values {
            write(values)?;
        } else {
            write(&Commit { snapshot: self.value(self.view.snapshot(self.bounds))?, ..Commit::default() })?;
            for (name, _) in self.view.checkpoint_positions()? {
                let checkpoints =
                    Vec::from_iter(self.value(self.view.checkpoint(&name))?.map(|saved| (name, saved)));
                write(&Commit { checkpoints, ..Commit::default() })?;
            }
        }
        Ok(head)
    }

    fn value<T>(&self, read: Result<Option<T>, StoreError>) -> Result<Option<T>, StoreError> {
        match (read, &self.values) {
            (Err(StoreError::Damaged { .. }), Values::Undamaged) => Ok(None),
            (read, _) => read,
        }
    }
}
