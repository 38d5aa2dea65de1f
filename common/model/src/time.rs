//! Story time and journal order.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

/// One second of story time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Tick {
    pub const MS: u64 = 1000;

    /// The ticks that have passed since `earlier`, or 0 if it is later.
    #[inline]
    pub fn since(self, earlier: Tick) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<u64> for Tick {
    type Output = Tick;

    #[inline]
    fn add(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }
}

/// An entry's place in the journal, from 1. Position 0 is the empty journal.
///
/// Positions count leases too, so they depend on placement. Nothing in a story may depend on them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(pub u64);

/// One attempt at a lockstep tick. A tick that is run again opens at a later position, which
/// tells its messages from those of the attempt that failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Round {
    pub tick: Tick,
    pub position: Position,
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
