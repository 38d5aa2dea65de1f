//! Reads all of a store, going on past whatever is damaged.

use crate::backup::{Source, Values};
use crate::checksum::Chain;
use crate::view::{UNCHAINED, View};
use crate::{Bounds, Commit, Damage, Location, Piece, Reader, Row, Saved, Snapshot, StoreError, sqlite};

/// After this many unreadable entries in a row, the rest of the journal is given up.
const MAX_UNREADABLE: u64 = 20_000;

/// One moment of a store that may be damaged.
pub struct Survey {
    view: Box<dyn View>,
    /// How far the journal should reach. Some of those entries may be damaged.
    pub bounds: Bounds,
    /// False for format 1, in which only damage that breaks a value's form can be found.
    pub has_checksums: bool,
    /// What was found on opening it.
    damage: Vec<Damage>,
}

pub enum Finding {
    Snapshot(Snapshot),
    Row(Row),
    Checkpoint(String, Saved),
    Damage(Damage),
}

impl Survey {
    /// The error is for a store of which nothing can be read.
    pub fn open(at: &Location) -> Result<Self, StoreError> {
        let mut damage = Vec::new();
        let view: Box<dyn View> = match (Reader::open(at).and_then(|reader| reader.0.freeze()), at) {
            (Err(StoreError::Damaged { damage: found, place }), Location::Folder(path)) => {
                let opened = sqlite::Reader::open_damaged(path);
                damage.push(found.clone());
                Box::new(opened.map_err(|_| StoreError::Damaged { place, damage: found })?)
            }
            (opened, _) => opened?,
        };
        let bounds = match view.bounds() {
            Err(StoreError::Damaged { place, damage: found }) => {
                damage.push(found.clone());
                // In PostgreSQL, a query that fails ends the moment.
                guess_bounds(&*view).map_err(|_| StoreError::Damaged { place, damage: found })?
            }
            bounds => bounds?,
        };
        unless_damaged(view.inspect_files(), &mut |found| damage.push(found))?;
        damage.dedup();
        Ok(Self { bounds, has_checksums: view.has_checksums()?, view, damage })
    }

    /// Gives `each` the snapshot, then the rows in order, then the checkpoints, with the damage where it is found.
    pub fn read(&self, each: &mut dyn FnMut(Finding)) -> Result<(), StoreError> {
        self.damage.iter().cloned().map(Finding::Damage).for_each(&mut *each);
        if let Some(snapshot) =
            unless_damaged(self.view.snapshot(self.bounds), &mut |found| each(Finding::Damage(found)))?
        {
            snapshot.into_iter().map(Finding::Snapshot).for_each(&mut *each);
        }
        self.read_rows(each)?;
        let positions =
            unless_damaged(self.view.checkpoint_positions(), &mut |found| each(Finding::Damage(found)))?;
        for (name, _) in positions.unwrap_or_default() {
            match unless_damaged(self.view.checkpoint(&name), &mut |found| each(Finding::Damage(found)))? {
                Some(Some(saved)) => each(Finding::Checkpoint(name, saved)),
                Some(None) => each(Finding::Damage(Damage {
                    piece: Piece::Checkpoint(name),
                    why: "it is missing".into(),
                })),
                None => {}
            }
        }
        Ok(())
    }

    /// Copies a sound run of rows, with the snapshot and checkpoints in `values`, to a store that has no story.
    pub fn copy(&self, bounds: Bounds, values: &Commit, into: &Location) -> Result<(), StoreError> {
        Source { view: &*self.view, bounds, values: Values::Given(values) }.copy_to(into)
    }

    fn read_rows(&self, each: &mut dyn FnMut(Finding)) -> Result<(), StoreError> {
        let Bounds { start, head } = self.bounds;
        let lost = |first, last, why: &str| {
            Finding::Damage(Damage { piece: Piece::Entries { first, last }, why: why.into() })
        };
        let unreadable = |first, last| {
            lost(
                first,
                last,
                if first == last { "it is missing or altered" } else { "they are missing or altered" },
            )
        };
        // The last sound row with its link, and how far the search for the next has gone.
        let (mut sound, mut link, mut after): (u64, Option<Chain>, u64) = (start, None, start);
        while after < head && after - sound < MAX_UNREADABLE {
            let page = unless_damaged(self.view.page(after, u64::MAX), &mut drop)?;
            let (before, length) = (sound, page.as_ref().map_or(1, Vec::len));
            for stored in page.into_iter().flatten() {
                let position = stored.row.position;
                if position <= sound || position > head || !stored.is_intact() {
                    continue;
                } else if position > sound + 1 {
                    each(unreadable(sound + 1, position - 1));
                    link = None;
                }
                let follows = stored.follows(link);
                (sound, link) = (position, stored.chain);
                each(if follows { Finding::Row(stored.row) } else { lost(position, position, UNCHAINED) });
            }
            after = match length {
                0 => head,
                _ if sound > before => sound,
                _ => after + length as u64,
            };
        }
        if sound < head {
            each(unreadable(sound + 1, head));
        }
        Ok(())
    }
}

/// The widest bounds that any of the store's records of them gives.
fn guess_bounds(view: &dyn View) -> Result<Bounds, StoreError> {
    let number = |query: String| {
        let numbers = unless_damaged(view.numbers(&[query]), &mut drop)?;
        Ok::<_, StoreError>(numbers.and_then(|numbers| u64::try_from(numbers[0]?).ok()))
    };
    let first = number(view.row_query("min"))?.map(|first| first.saturating_sub(1));
    let start = number(view.start_query()?.into())?.into_iter().chain(first).min().unwrap_or(0);
    let written = if view.has_checksums()? { number(view.head_query("position"))? } else { None };
    let head = number(view.row_query("max"))?.max(written);
    // With no record of its end, the journal is read for as far as it can be.
    Ok(Bounds { start, head: head.unwrap_or(i64::MAX as u64).max(start) })
}

/// Passes damage to `report` and returns `None`. Any other error is returned.
fn unless_damaged<T>(
    read: Result<T, StoreError>,
    report: &mut dyn FnMut(Damage),
) -> Result<Option<T>, StoreError> {
    match read {
        Err(StoreError::Damaged { damage, .. }) => {
            report(damage);
            Ok(None)
        }
        read => read.map(Some),
    }
}
