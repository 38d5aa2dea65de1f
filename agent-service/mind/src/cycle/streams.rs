//! A mind's random streams. Each faculty has its own, so that what one draws changes no other's choices.
//!
//! Every stream is forked afresh from the mind's root and the tick. So an extra thought, such as one that a new
//! faculty asks for, shifts no later draw, and a checkpoint holds only the root.

use troupe_logic::Name;
use troupe_model::{Dice, Tick};

/// The streams of one decision.
pub(crate) struct Streams(Dice);

/// What a faculty's draws are for.
enum Purpose {
    Propose,
    Noise,
    Step,
}

impl Streams {
    /// `attempt` counts the winners that needed no act, earlier in the same thought.
    pub fn new(root: &Dice, now: Tick, attempt: u64) -> Self {
        Self(root.fork("decision", now.0).fork("attempt", attempt))
    }

    /// For the gauge `chance`, which is the same for every faculty.
    pub fn chance(&self) -> Dice {
        self.0.fork("chance", u64::MAX)
    }

    /// For a faculty's proposals, and their noise.
    pub fn proposing(&self, faculty: &Name) -> Dice {
        self.0.fork(faculty, Purpose::Propose as u64)
    }

    /// For the noise of a faculty's behaviour that is under way.
    pub fn noise(&self, faculty: &Name, behaviour: &Name) -> Dice {
        self.0.fork(faculty, Purpose::Noise as u64).fork(behaviour, 0)
    }

    /// For the steps of the faculty's behaviour that has won.
    pub fn stepping(&self, faculty: &Name) -> Dice {
        self.0.fork(faculty, Purpose::Step as u64)
    }
}

/// For the period of a faculty's drive that is reset at `now`.
pub(crate) fn drive(root: &Dice, faculty: &Name, now: Tick) -> Dice {
    root.fork("drive", now.0).fork(faculty, 0)
}
