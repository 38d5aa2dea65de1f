//! A stored run, as the commands that read one need it.

use std::fmt;
use std::io::Write;

use anyhow::{Context, ensure};
use troupe_model::{Position, Tick};
use troupe_store::Location;
use troupe_world::{Entry, State};
use troupe_world_service::Journal;

pub struct Stored {
    pub location: Location,
    pub journal: Journal,
}

pub type Entries = Box<dyn Iterator<Item = anyhow::Result<Entry>>>;

impl Stored {
    pub fn open(location: Location) -> anyhow::Result<Self> {
        Ok(Self { journal: Journal::open(&location)?, location })
    }

    /// A folder, a backup or a database's URL.
    pub fn named(name: &str) -> anyhow::Result<Self> {
        let stored = Self::open(Location::parse(name, None)?)?;
        ensure!(stored.journal.bounds()?.1 > Position(0), "{stored}: its journal is empty");
        Ok(stored)
    }

    pub fn state(&self) -> anyhow::Result<State> {
        Ok(self.journal.state(true)?)
    }

    /// Every entry from the first.
    pub fn whole(&self) -> anyhow::Result<Entries> {
        ensure!(
            self.journal.bounds()?.0 == Position(0),
            "{self}: its beginning has been trimmed, and this needs the whole story"
        );
        self.after(Position(0))
    }

    /// Those that it still has, with a warning if that is not all.
    pub fn kept(&self) -> anyhow::Result<Entries> {
        let (start, _) = self.journal.bounds()?;
        if start > Position(0) {
            warn(&format!("the journal's first {start} entries have been trimmed"));
        }
        self.after(start)
    }

    pub fn after(&self, position: Position) -> anyhow::Result<Entries> {
        Ok(Box::new(self.journal.after(position)?.map(|entry| Ok(entry?))))
    }

    /// `wanted`, or else the last tick that was played. The error is for one that was not.
    pub fn played(&self, state: &State, wanted: Option<u64>) -> anyhow::Result<Tick> {
        // Lockstep's state is already at the tick to come.
        let last = state
            .tick
            .0
            .checked_sub(state.is_lockstep.into())
            .with_context(|| format!("{self}: no tick has been played"))?;
        let tick = wanted.unwrap_or(last);
        ensure!(tick <= last, "{self} ends at tick {last}, so it has no tick {tick}");
        Ok(Tick(tick))
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.fmt(f)
    }
}

pub fn warn(warning: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {warning}");
}
