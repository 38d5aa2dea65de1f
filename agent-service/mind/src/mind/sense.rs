//! Takes in percepts, which come from the body and are in no journal.

use troupe_logic::{Fact, Term};
use troupe_model::{Percept, Tick};

use super::Mind;
use crate::cycle::stimuli;

/// Past this many, the one that began longest ago is dropped.
const MAX_PERCEPTS: usize = 96;

impl Mind {
    pub fn feel(&mut self, percept: &Percept, now: Tick) {
        let fact = Fact::new("senses", [&self.identity.id, &percept.name, &percept.other].map(Term::from));
        let percepts = &mut self.memory.percepts;
        percepts.retain(|(other, until)| *other != fact && now < *until);
        if percept.ticks > 0 {
            percepts.drain(..percepts.len().saturating_sub(MAX_PERCEPTS - 1));
            percepts.push((fact, now + percept.ticks.into()));
            let stimulus = stimuli::of_percept(&self.identity.context(&self.memory, now), percept);
            self.memory.attention.take_up(stimulus);
        }
        // A way that is blocked is not tried again as if something had only been mislaid.
        if let Some(pending) = self.cycle.pending.as_mut().filter(|_| percept.name == Percept::BLOCKED) {
            pending.before = None;
        }
        self.introspect(now);
        self.wake_now();
    }

    /// Drops every percept, because the bridge has restarted.
    pub fn forget_percepts(&mut self) {
        self.memory.percepts.clear();
    }
}
